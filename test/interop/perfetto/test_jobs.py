"""Real jobs: what Perfetto gives back, against what `rscope dump` finds in their logs."""

import os
import signal
import subprocess
import time
from collections import Counter

import pytest

from interop import BUILD, LIMIT_SECONDS, RSCOPE, records, run_job

NODES = 3
STEPS = 30
TASK, COPY, FILL = 1, 2, 3
ON_LOOPBACK = {**os.environ, "UCX_NET_DEVICES": "lo"}


def end_of(operation):
    """A copy lasts until its target has it."""
    return operation["ended" if operation["op_type"] == TASK else "time_ns"]


def shape(found):
    return found.category, found.name, found.track, found.end - found.start


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    words = ("--size", 96, "--steps", STEPS, "-prof=trace", "-prof:meta", "mesh.kind[0]=a,b")
    return run_job(tmp_path_factory.mktemp("stencil"), NODES, "examples/stencil", *words)


@pytest.fixture(scope="module")
def stencil(load, logs):
    return load(logs)


def test_every_operation_is_there_from_its_start_to_its_end(logs, stencil):
    found = {}
    for part in stencil.all("task") + stencil.all("copy") + stencil.all("fill"):
        finish = part.args["finish"]
        start = found[finish][2] if finish in found else part.start
        found[finish] = (part.node, part.name, start, part.end)
    logged = [r for r in records(logs, "operation") if r["op_type"] in (TASK, COPY, FILL)]
    assert len(logged) > NODES * STEPS
    assert found == {r["finish"]: (r["node"], r["kind"], r["started"], end_of(r)) for r in logged}
    assert len(stencil.all("wait")) == len(records(logs, "wait"))


def test_every_message_is_an_arrow_from_its_sender(logs, stencil):
    logged = Counter((r["source"], r["node"], r["kind"]) for r in records(logs, "message"))
    handlers = stencil.all("handler")
    assert len(handlers) > NODES * STEPS
    assert Counter((h.cause("send").node, h.node, h.name) for h in handlers) == logged
    assert {h.parent.category for h in handlers if h.parent} == {"work"}


def test_every_generation_goes_from_its_last_arrival_to_all_nodes(logs, stencil):
    last = {r["generation"]: r["last_node"] for r in records(logs, "generation")}
    completions = stencil.all("completion", "residual completes")
    assert {c.args["generation"]: c.cause("arrival").node for c in completions} == last
    heard = Counter(notice.cause("completion") for notice in stencil.all("notice"))
    assert heard == dict.fromkeys(completions, NODES - 1)
    assert len(completions) == STEPS


def test_a_task_resumes_behind_the_news_on_its_own_node(stencil):
    woken = [t for t in stencil.all("task") if any(c.category == "notice" for c in t.causes)]
    assert woken
    assert all(task.cause("notice").node == task.node for task in woken)


def test_perfetto_changes_the_punctuation_of_a_key(stencil):
    assert stencil.metadata["mesh_kind_0_"] == stencil.attributes["mesh.kind[0]"] == "a,b"


def test_a_window_holds_just_what_overlaps_it(load, logs, stencil):
    steps = stencil.all("completion")
    start, end = steps[STEPS // 3].start, steps[2 * STEPS // 3].start
    window = load(logs, "--from", f"{start}ns", "--until", f"{end}ns", "--nodes", "0,1")
    assert window.bounds == (start, end)

    def cut(trace):
        return Counter(
            (s.category, s.name, s.node, s.track, max(s.start, start), min(s.end, end))
            for s in trace.slices
            if s.category in ("task", "wait", "copy", "work", "handler")
            and s.node in (0, 1)
            and s.start < end
            and s.end > start
        )

    assert cut(window) == cut(stencil) != Counter()


def test_two_programs_share_one_trace(load, logs, stencil, tmp_path):
    later = run_job(tmp_path, 2, "examples/stencil", "--size", 64, "--steps", 5, "-prof=trace")
    both = load(logs, later)
    assert sorted(both.nodes) == list(range(NODES + 2))
    assert both.nodes[NODES].startswith(f"node {NODES}: stencil on ")
    first = [s for s in both.slices if s.node is not None and s.node < NODES]
    assert Counter(map(shape, first)) == Counter(
        shape(s) for s in stencil.slices if s.node is not None
    )
    assert sum(len(s.causes) for s in first) == sum(len(s.causes) for s in stencil.slices)
    second = [s for s in both.all("task") + both.all("handler") if s.node >= NODES]
    assert min(s.start for s in second) > max(s.end for s in first)
    assert {cause.node for s in second for cause in s.causes} == {NODES, NODES + 1}


def test_a_killed_job_keeps_what_it_had_flushed(load, tmp_path):
    tasks = 200
    logs = tmp_path / "logs"

    def is_flushed():
        dumped = subprocess.run([RSCOPE, "dump", logs, "--json"], capture_output=True, text=True)
        return dumped.stdout.count('"record":"operation"') == tasks

    command = [BUILD / "test/mortal", "kill", str(tasks), "-prof=trace", "-prof:dir", logs]
    deadline = time.monotonic() + LIMIT_SECONDS
    with subprocess.Popen(command, cwd=tmp_path, env=ON_LOOPBACK) as job:
        try:
            while job.poll() is None and time.monotonic() < deadline and not is_flushed():
                time.sleep(0.1)
        finally:
            job.kill()
    assert job.returncode == -signal.SIGKILL
    assert len(load(logs).all("task", "tick")) == tasks
