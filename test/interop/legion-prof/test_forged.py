"""The runs that test/interop/forge/main.c describes, whose every figure is known."""

import os
import subprocess

import pytest
from legion import PUBLISHED, program

import interop

MS = 1_000_000
PROCESSOR_SUM = "processor busy (a sum, not one task)"
WORKER_SUM = "worker busy (a sum, not one item)"
CONGESTION = "congestion towards node 2 (not work)"


@pytest.fixture
def traced(load, forged):
    return load(forged / "traced")


def figures(profile):
    """The count, total time and running time of each title, but for the nodes' own boxes."""
    return {
        name: (each.count, each.total_ns / MS, each.running_ns / MS)
        for name, each in profile.statistics.items()
        if name != "(the node)"
    }


def spans(boxes):
    return [(box.node, box.start / MS, box.stop / MS) for box in boxes]


def one(profile, name, **wanted):
    (box,) = profile.boxes(name, **wanted)
    return box


def busy_ms(graph):
    steps = zip(graph, graph[1:], strict=False)
    return sum(share * (stop - start) for (start, share), (stop, _) in steps) / MS


def test_statistics_count_and_time_everything(traced):
    assert figures(traced) == {
        "main": (1, 380, 110),
        "produce": (1, 60, 60),
        "consume": (1, 70, 70),
        "reduce": (1, 60, 60),
        "tick": (20, 40, 40),
        "network": (12, 60, 60),
        "copies": (1, 30, 30),
        "message: halo": (12, 24, 24),
        "region: solve": (3, 160, 160),
        "region: kernel": (1, 20, 20),
        CONGESTION: (1, 100, 100),
        "barrier step: node 2 came last (not work)": (1, 271, 271),
        "barrier step: news from node 0 (not work)": (2, 6, 6),
        "records dropped (not work)": (1, 10, 10),
        # The gap leaves one bin of one worker without all its items.
        WORKER_SUM: (1, 5, 5),
    }


def test_tasks_are_on_their_processors_with_their_waits(traced):
    tasks = [box for box in traced.boxes(panel="cpu") if box.name != "tick"]
    assert [box.name for box in tasks] == ["main", "produce", "consume", "reduce"]
    assert spans(tasks) == [(0, 10, 390), (0, 40, 100), (1, 150, 220), (2, 230, 290)]
    main = tasks[0].stretches
    assert [each["Waiting"] for each in main if "Waiting" in each] == [(30 * MS, 298 * MS)]
    assert [each["Ready"] for each in main if "Ready" in each] == [(298 * MS, 300 * MS)]


def test_copies_and_fills_link_to_their_instances(traced):
    a, b = traced.boxes(panel="system")
    assert spans([a, b]) == [(0, 12, 350), (1, 14, 400)]
    assert a.fields["Size"] == "1.000 MiB"
    copy, fill = one(traced, "Copy"), one(traced, "Fill")
    assert spans([copy, fill]) == [(0, 102, 140), (0, 14, 20)]
    for box, instances in (copy, [a, b]), (fill, [a]):
        assert box.fields["Size"] == "1.000 MiB"
        named = box.fields.get("Instances") or box.fields["Requirements"]  # before 26.03
        links = [each for each in named if not isinstance(each, str)]
        assert [traced.follow(link) for link in links] == instances


def test_the_critical_path_leads_from_the_last_wait_back_to_the_start(traced):
    (wait,) = one(traced, "main").waits
    link = wait["Critical Path"]
    assert link.title.startswith("Barrier Arrival by reduce")
    assert " at 280.000 ms " in link.title
    steps = [traced.follow(link)]
    while "Critical Path" in steps[-1].fields:
        steps.append(traced.follow(steps[-1].fields["Critical Path"]))
    # The user event and the merger lie between consume and the copy.
    assert [box.name for box in steps] == ["reduce", "consume", "Copy", "produce", "Fill", "main"]
    assert traced.follow(steps[0].fields["Creator"]).name == "consume"


def test_a_generation_links_to_its_last_arrival(traced):
    generation = one(traced, "barrier step: node 2 came last (not work)")
    news = traced.boxes("barrier step: news from node 0 (not work)")
    assert spans([generation, *news]) == [(0, 25, 296), (1, 296, 299), (2, 296, 299)]
    for box in generation, *news:
        assert traced.follow(box.fields["Critical Path"]).name == "reduce"


def test_a_message_has_its_latency_and_its_sender(traced):
    halo = traced.boxes("message: halo", node=1, panel="io")[0]
    assert spans([halo]) == [(1, 51, 53)]
    assert halo.fields["Message Latency"] == (48 * MS, 51 * MS)
    assert traced.follow(halo.fields["Critical Path"]).node == 0


def test_the_graphs_count_each_busy_moment_once(traced):
    assert busy_ms(traced.graph(0, "cpu")) == pytest.approx(170, abs=2)
    assert busy_ms(traced.graph(0, "io")) == pytest.approx(50, abs=2)
    assert busy_ms(traced.graph(1, "procset")) == pytest.approx(100, abs=2)


def test_an_episode_shows_its_figures(traced):
    episode = one(traced, CONGESTION)
    assert spans([episode]) == [(1, 160, 260)]
    assert sorted(episode.fields["Provenance"]) == [
        "largest backlog: 8.00 KiB",
        "longest delay: 80.0 ms",
        "mostly: halo",
    ]


def test_each_node_shows_the_metadata(traced):
    nodes = traced.boxes("(the node)")
    for box, host in zip(nodes, ["even", "odd", "even"], strict=True):
        wanted = {"case: forged", "size: 1024", "fom: 2.5", f"this node's host: {host}"}
        assert wanted <= set(box.fields["Provenance"])


def test_a_killed_run_shows_what_was_unfinished(load, forged):
    killed = load(forged / "killed")
    unfinished = {name: each for name, each in figures(killed).items() if "unfinished" in name}
    assert unfinished == {
        "main (unfinished)": (1, 190, 20),
        "consume (unfinished)": (1, 50, 50),
        f"{CONGESTION} (unfinished)": (1, 40, 40),
    }
    assert spans(killed.boxes(panel="system")) == [(0, 12, 200), (1, 14, 200)]


@pytest.mark.parametrize("words", [("partial",), ("traced", "--nodes", "0,2")], ids=" ".join)
def test_a_missing_node_is_named_by_the_links_to_it(load, forged, words):
    part = load(forged / words[0], *words[1:])
    assert {box.node for box in part.boxes()} == {0, 2}
    assert figures(part)["tick"] == (10, 20, 20)
    assert "consume" not in figures(part)
    assert spans(part.boxes("Copy")) == [(0, 102, 140)]
    halo = part.boxes("message: halo", node=2)[0]
    assert halo.fields["Critical Path"].startswith("Unknown creator on node 1.")


@pytest.mark.parametrize(("node", "task"), [(0, "produce"), (1, "consume"), (2, "reduce")])
def test_each_node_loads_alone(load, forged, node, task):
    alone = load(forged / "traced", "--nodes", node)
    assert one(alone, task).node == node
    assert len(alone.boxes("message: halo")) == 4


def test_a_window_cuts_boxes_and_keeps_their_times(load, forged):
    window = load(forged / "traced", "--from", "120ms", "--until", "200ms")
    assert spans(window.boxes(panel="cpu")) == [(0, 120, 200), (1, 150, 200)]
    assert figures(window)["main"] == (1, 80, 0)
    copy = window.follow(one(window, "consume").fields["Critical Path"])
    assert spans([copy]) == [(0, 120, 140)]


@pytest.mark.parametrize("start", range(0, 400, 35))
def test_any_window_loads(load, forged, start):
    window = load(forged / "traced", "--from", f"{start}ms", "--until", f"{start + 15}ms")
    assert len(window.boxes("main")) == 1
    assert all(
        start * MS <= box.start <= box.stop <= (start + 15) * MS + 1 for box in window.boxes()
    )


def test_two_runs_keep_their_own_nodes_and_links(load, forged, tmp_path):
    other = interop.run_job(tmp_path / "logs", 2, "examples/stencil", "--steps", 3, "-prof=trace")
    both = load(other, forged / "traced")
    assert sorted(box.node for box in both.boxes("sweep")) == [0, 0, 0, 1, 1, 1]
    (wait,) = one(both, "main", node=2).waits
    assert both.follow(wait["Critical Path"]) == one(both, "reduce", node=4)
    assert both.follow(one(both, "consume").fields["Critical Path"]).row.startswith("Node 2")


@pytest.mark.parametrize(("level", "boxes_a_worker"), [("binned", 4), ("summary", 1)])
def test_coarse_levels_show_sums_and_say_so(load, forged, tmp_path, level, boxes_a_worker):
    coarse = load(forged / level)
    assert {box.name for box in coarse.boxes(panel="cpu")} == {PROCESSOR_SUM}
    assert figures(coarse)[PROCESSOR_SUM][1] == 110 + 60 + 70 + 60 + 40
    assert figures(coarse)[WORKER_SUM] == (3 * boxes_a_worker, 90, 90)
    assert busy_ms(coarse.graph(0, "cpu")) == pytest.approx(170, abs=2)
    assert len(coarse.boxes(CONGESTION)) == (level == "binned")
    said = interop.rscope("export", forged / level, "--to", "legion-prof", "-o", tmp_path / "out")
    assert "-prof=trace" in said.stderr


def test_a_sample_is_labelled_and_has_the_sums_beside_it(load, forged):
    sampled = load(forged / "sampled")
    assert figures(sampled)["tick (sample of 1 in 5)"] == (4, 8, 8)
    assert figures(sampled)["message: halo (sample of 1 in 4)"] == (3, 6, 6)
    assert figures(sampled)[PROCESSOR_SUM][1] == 340
    assert {box.panel for box in sampled.boxes(PROCESSOR_SUM)} == {"procgroup"}
    assert one(sampled, "produce").panel == "cpu"


def test_names_survive_or_change_as_documented(load, forged):
    odd = load(forged / "odd-names")
    names = [box.name for box in odd.boxes(node=1, panel="cpu")]
    assert names[:8] == [
        "a,b",
        'say "hi" it\'s',
        "key=value",
        "caller => callee",
        "two?lines",
        "back\\slash",
        "path/to/it",
        "\u8ba1\u7b97 \u062d\u0633\u0627\u0628",
    ]
    assert len(names) == 11
    for name in names:
        assert len(odd.boxes(name, panel="io")) == len(odd.boxes(f"message: {name}")) == 2
        assert figures(odd)[f"region: {name}"] == (2, 4, 4)
    assert "a,b: a,b" in odd.boxes("(the node)")[0].fields["Provenance"]


def test_the_default_is_the_reader_on_the_path(reader, forged, tmp_path):
    environment = {**os.environ, "PATH": f"{program(reader).parent}:{os.environ['PATH']}"}
    export = "export", forged / "traced", "--to", "legion-prof", "-o", tmp_path / "out"
    said = interop.run(interop.RSCOPE, *export, env=environment)
    assert f"({reader})" in said.stderr
    hint = said.stdout.splitlines()[-1].split(": ")[1]
    counted = interop.run("sh", "-c", hint.replace(" view ", " statistics "), env=environment)
    assert "Task tick Variant tick\n          Invocations: 20\n" in counted.stdout


def test_the_readers_here_are_those_that_rscope_knows(forged):
    refusal = subprocess.run(
        [interop.RSCOPE, "export", forged / "traced", "--to", "legion-prof", "--reader", "none"],
        capture_output=True,
        text=True,
        cwd=forged,
    )
    releases = ", ".join(f"{crate[2:4]}.{crate[4:6]}" for crate in PUBLISHED)
    assert f"one of {releases}, not" in refusal.stderr
