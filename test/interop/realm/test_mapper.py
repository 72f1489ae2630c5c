"""examples/legion_mapper on two ranks, of which the second has busy workers."""

import re

import pytest

TASKS = 80
RESULT = f"sum of squares: {sum(n * n for n in range(TASKS + 1))}\n"
WORDS = ("legion_mapper", "-busy", 1, "-ll:util", 1)


def by_rank(done):
    """Its tasks, their reports, those with our measurement, and the busy time in them."""
    line = r"rank (\d): (\d+) tasks, (\d+) reports, (\d+) measured(?:, workers busy for (\d+) ns)?"
    rows = sorted(re.findall(line, done.stdout))
    return [tuple(int(field) for field in row[1:] if field) for row in rows]


@pytest.fixture(scope="module")
def attached(realm, tmp_path_factory):
    flags = ("-prof=off", "-prof:interval", "50ms")
    return realm.profile(tmp_path_factory.mktemp("logs"), 2, *WORDS, flags=flags)


def test_the_busy_rank_gets_fewer_tasks(attached):
    idle, busy = (row[0] for row in by_rank(attached))
    assert RESULT in attached.stdout
    assert idle + busy == TASKS
    assert busy < 0.4 * TASKS


def test_our_measurement_reaches_report_profiling(attached):
    assert "LEGION WARNING" not in attached.stdout + attached.stderr
    idle, busy = by_rank(attached)
    for tasks, reports, measured, _ in (idle, busy):
        assert tasks == reports == measured > 0
    assert busy[3] > 0


def test_without_the_library_it_takes_the_ranks_in_turn(realm):
    done = realm.run(2, *WORDS)
    assert RESULT in done.stdout
    assert by_rank(done) == [(TASKS // 2, TASKS // 2, 0)] * 2
