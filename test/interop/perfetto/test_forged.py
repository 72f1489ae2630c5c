"""The runs that test/interop/forge/main.c describes, whose figures are known."""

import pytest

MS = 1_000_000
MIB = 1 << 20


def span(found):
    return found.start / MS, found.end / MS


def spans(slices):
    return [span(found) for found in slices]


def place(found):
    return found.node, found.track, *span(found)


def series(trace, node, name):
    return [(time / MS, round(value, 3)) for time, value in trace.counters[node, name]]


@pytest.fixture(scope="module")
def traced(load, forged):
    return load(forged / "traced")


def test_each_node_is_a_process(traced):
    assert traced.nodes == {0: "node 0 on even", 1: "node 1 on odd", 2: "node 2 on even"}
    assert traced.bounds == (0, 400 * MS)


def test_tasks_are_on_their_threads(traced):
    assert place(traced.one("task", "produce")) == (0, "cpu 0", 40, 100)
    assert place(traced.one("task", "consume")) == (1, "cpu 0", 150, 220)
    assert place(traced.one("task", "reduce")) == (2, "cpu 0", 230, 290)
    assert traced.one("task", "produce").args["queued_ns"] == 20 * MS
    assert spans(traced.all("task", "tick", 1)) == [(20 + 5 * i, 22 + 5 * i) for i in range(10)]
    assert all(task.parent is None for task in traced.all("task"))


def test_a_wait_splits_its_task(traced):
    before, after = traced.all("task", "main")
    assert (span(before), span(after)) == ((10, 30), (300, 390))
    assert [(part.args["part"], part.args["parts"]) for part in (before, after)] == [(1, 2), (2, 2)]
    assert after.cause("task") is before
    wait = traced.one("wait", "main waits")
    assert place(wait) == (0, "cpu 0: waits", 30, 300)
    assert wait.args["finish"] == before.args["finish"]
    assert wait.args["event"] == traced.one("generation").args["event"]


def test_copies_fills_and_instances(traced):
    copy, fill = traced.one("copy"), traced.one("fill")
    assert place(copy) == (0, "copies and fills", 102, 140)
    assert place(fill) == (0, "copies and fills", 14, 20)
    assert copy.args["bytes"] == fill.args["bytes"] == MIB
    assert copy.args["source_memory"] == fill.args["target_memory"] == "system"
    assert "source_memory" not in fill.args
    freed, kept = traced.all("instance")
    assert place(freed) == (0, "instances in system", 12, 350)
    assert place(kept) == (1, "instances in system", 14, 400)
    assert (freed.args["bytes"], "never_freed" in freed.args) == (MIB, False)
    assert kept.args["never_freed"]


def test_handlers_are_inside_work_items_and_point_back_to_their_senders(traced):
    assert place(traced.one("work", "copies")) == (0, "worker 0", 110, 140)
    for node in range(3):
        handlers = traced.all("handler", "halo", node)
        assert spans(handlers) == [(51 + 100 * i, 53 + 100 * i) for i in range(4)]
        assert [handler.parent for handler in handlers] == traced.all("work", "network", node)
        for handler in handlers:
            sent = handler.start / MS - 3
            assert place(handler.cause("send")) == ((node - 1) % 3, "messages sent", sent, sent)
            assert handler.args == {"source": (node - 1) % 3, "bytes": 4096}


def test_launches_point_from_inside_their_creators(traced):
    launch = traced.one("task", "consume").cause("launch")
    assert (launch.name, *place(launch)) == ("launch consume", 0, "cpu 0", 19, 19)
    assert launch.parent.name == "main"
    assert traced.one("task", "reduce").cause("launch").parent is traced.one("task", "consume")
    assert [span(i.cause("launch")) for i in traced.all("instance")] == [(11, 11), (12, 12)]
    assert not any(tick.causes for tick in traced.all("task", "tick"))


def test_arrows_follow_the_critical_path(traced):
    step = traced.all("task", "main")[-1]
    path = []
    for category in ("completion", "arrival", "arrive", None, "task", "copy", "task", "fill"):
        step = step.cause(category) if category else step.parent
        path.append((step.name, step.node, step.start / MS))
    assert path == [
        ("step completes", 0, 296),
        ("last arrival at step", 2, 280),
        ("arrive at step", 2, 280),
        ("reduce", 2, 230),
        ("consume", 1, 150),
        ("copy", 0, 102),
        ("produce", 0, 40),
        ("fill", 0, 14),
    ]


def test_a_generation_and_its_news(traced):
    generation = traced.one("generation", "step")
    assert place(generation) == (0, "barrier generations", 25, 296)
    assert (generation.args["generation"], generation.args["last_node"]) == (1, 2)
    notices = traced.all("notice", "news of step")
    assert [place(notice) for notice in notices] == [(n, "barrier news", 299, 299) for n in (1, 2)]
    assert all(notice.causes == [traced.one("completion")] for notice in notices)


def test_regions_episodes_and_gaps(traced):
    kernel = traced.one("region", "kernel")
    assert place(kernel) == (0, "regions of thread 1000", 50, 70)
    assert (kernel.parent.name, span(kernel.parent)) == ("solve", (45, 95))
    episode = traced.one("congestion", "congested by halo")
    assert place(episode) == (1, "congestion towards node 2", 160, 260)
    assert episode.args == {"peak_age_ns": 80 * MS, "peak_backlog_bytes": 8192}
    gap = traced.one("gap")
    assert (place(gap), gap.args) == ((2, "worker 0: dropped detail", 360, 370), {"records": 7})


def test_counters(traced):
    assert series(traced, 1, "residual") == [(100, 1000), (200, 100), (300, 10), (400, 1)]
    busy = [(0, 80), (100, 0), (200, 0), (300, 90), (400, 0)]
    assert series(traced, 0, "cpu 0: mean busy") == busy
    assert traced.area(2, "worker 0: mean polling") == pytest.approx(100 * 40 * MS)
    assert traced.area(0, "processors busy") == pytest.approx(100 * 170 * MS)
    assert traced.area(0, "sent") == pytest.approx(4 * 4096 * 1000 * MS)
    assert (traced.units["residual"], traced.units["in use: system"]) == ("count", "bytes")


def test_metadata_keeps_its_types(traced):
    assert traced.metadata.items() >= {"case": "forged", "size": 1024, "fom": 2.5}.items()
    assert (traced.metadata["jobsize"], traced.metadata["launchdate"]) == (3, 1790000000)
    assert traced.attributes.keys() == traced.metadata.keys()
    assert traced.attributes.items() >= {"case": "forged", "size": 1024, "fom": "2.5"}.items()


def test_a_window_cuts_slices_and_invents_no_moments(load, forged):
    trace = load(forged / "traced", "--from", "52ms", "--until", "210ms")
    assert trace.bounds == (52 * MS, 210 * MS)
    assert span(trace.one("task", "produce")) == (52, 100)
    assert "queued_ns" not in trace.one("task", "produce").args
    assert span(trace.one("task", "consume")) == (150, 210)
    assert trace.one("task", "consume").causes == [trace.one("copy")]
    assert (trace.all("task", "main"), span(trace.one("wait"))) == ([], (52, 210))
    cut, whole = trace.all("handler", node=0)
    assert (span(cut), span(cut.parent), cut.causes) == ((52, 53), (52, 55), [])
    assert span(whole.cause("send")) == (148, 148)
    assert trace.one("region", "kernel").parent is trace.one("region", "solve", 0)
    assert not [s for s in trace.slices if s.start == s.end and s.start in trace.bounds]


@pytest.mark.parametrize("words", [("traced", "--nodes", "0,2"), ("partial",)])
def test_some_nodes_keep_the_arrows_between_them(load, forged, words):
    trace = load(forged / words[0], *words[1:])
    assert set(trace.nodes) == {0, 2}
    assert {found.node for found in trace.slices} == {None, 0, 2}
    assert [handler.cause("send").node for handler in trace.all("handler", node=0)] == [2] * 4
    assert [handler.causes for handler in trace.all("handler", node=2)] == [[]] * 4
    assert trace.one("task", "reduce").causes == []
    assert trace.one("completion").cause("arrival").node == 2


def test_a_killed_run_marks_what_had_not_finished(load, forged):
    trace = load(forged / "killed")
    unfinished = {(s.name, *span(s)) for s in trace.slices if "unfinished" in s.args}
    assert unfinished == {
        ("main", 10, 30),
        ("main waits", 30, 200),
        ("consume", 150, 200),
        ("congested by halo", 160, 200),
    }


@pytest.mark.parametrize(("level", "bins"), [("binned", 4), ("summary", 1)])
def test_coarse_levels_give_means_and_no_items(load, forged, level, bins):
    trace = load(forged / level)
    categories = {found.category for found in trace.slices}
    assert categories == ({"run", "congestion"} if level == "binned" else {"run"})
    assert len(trace.counters[0, "cpu 0: mean busy"]) == bins + 1
    assert trace.area(0, "cpu 0: mean busy") == pytest.approx(100 * 170 * MS)
    assert trace.area(0, "worker 0: mean busy") == pytest.approx(100 * 50 * MS)


def test_a_sample_says_what_it_stands_for(load, forged):
    trace = load(forged / "sampled")
    ticks = trace.all("task", "tick", 1)
    assert [(t.track, t.args["stands_for"]) for t in ticks] == [("cpu 0 (sampled)", 5)] * 2
    send = trace.one("handler", node=0).cause("send")
    assert (send.track, send.args) == ("messages sent (sampled)", {"stands_for": 4})


def test_awkward_names_survive(load, forged):
    trace = load(forged / "odd-names")
    kept = ["a,b", 'say "hi" it\'s', "key=value", "caller => callee", "two\nlines", "back\\slash"]
    kept += ["path/to/it", "\u8ba1\u7b97 \u062d\u0633\u0627\u0628"]
    for category in ("task", "work", "handler", "region", "generation"):
        *names, malformed, long, empty = (found.name for found in trace.all(category, node=0))
        assert names == kept
        assert (malformed, long) == ("bad\ufffd\ufffd bytes", "very long " * 100)
        assert empty == ("barrier" if category == "generation" else "")
    assert {found.track for found in trace.all("task") + trace.all("work")} == set(kept[:2])
    for name in kept:
        assert trace.counters[1, name][0][1] == 7
        assert trace.metadata[name] == trace.attributes[name] == name
