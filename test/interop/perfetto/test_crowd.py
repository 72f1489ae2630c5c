"""The ties and overlaps of forge_crowd.c, which Perfetto would pair wrongly without a word."""

import os

import pytest
from perfetto_reader import Trace

from interop import BUILD, rscope, run

MANY = 600
COPIES = 1100
MOST_LANES = 1024
IN_A_ROW = [(1000 + 10 * i, 1010 + 10 * i) for i in range(MANY)]


def spans(slices):
    return sorted((found.start, found.end) for found in slices)


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("crowd")
    run(BUILD / "test/forge-crowd", env={**os.environ, "FORGED_RUNS": str(directory)})
    return directory / "logs"


@pytest.fixture(scope="module")
def crowd(load, logs):
    return load(logs)


def test_tasks_whose_waits_cross_keep_their_own_stretches(crowd):
    stretches = {}
    for task in crowd.all("task"):
        stretches.setdefault(task.args["finish"], []).append((task.start, task.end))
    first, second, *others = stretches.values()
    assert first == [(100, 200), (500, 600)]
    assert second == [(200, 300), (600, 1000)]
    assert others == [[span] for span in IN_A_ROW]
    assert spans(crowd.all("wait")) == [(200, 500), (300, 600)]


def test_many_arrows_leave_one_moment_and_one_task(crowd):
    followers = [task for task in crowd.all("task") if task.start >= 1000]
    assert len({task.cause("launch") for task in followers}) == MANY
    (creator,) = {task.cause("launch").parent for task in followers}
    assert (creator.start, creator.end) == (600, 1000)
    assert {task.cause("task") for task in followers} == {creator}


def test_handlers_that_fill_their_work_items_are_inside_them(crowd):
    assert spans(crowd.all("work")) == spans(crowd.all("handler")) == IN_A_ROW
    for handler in crowd.all("handler"):
        work = handler.parent
        assert (work.category, work.start, work.parent) == ("work", handler.start, None)
        assert handler.cause("send").start == handler.start


def test_regions_that_overlap_keep_their_ends(crowd):
    def of_thread(number):
        return spans(r for r in crowd.all("region") if r.track == f"regions of thread {number}")

    starts = [1000 + i * 13 % 500 for i in range(MANY)]
    assert of_thread(1) == sorted((start, start + i * 37 % 200) for i, start in enumerate(starts))
    assert of_thread(2) == [(1000, 2000)] * MANY


def test_slices_beyond_a_tracks_height_are_counted(logs, tmp_path):
    path = tmp_path / "crowd.pftrace"
    said = rscope("export", logs, "--to", "perfetto", "-o", path).stderr
    assert f"left out {COPIES - MOST_LANES} slices" in said
    assert spans(Trace(path).all("copy")) == [(10000 + i, 20000 + i) for i in range(MOST_LANES)]
