"""Background workers: busy against polling, by work item."""

import pytest

from interop import report

SUMS = 40
SUM_US = 5000
PLANTED_NS = SUMS * SUM_US * 1000


def kind(domain, name):
    return next(row for row in domain["kinds"] if row["name"] == name)


@pytest.mark.parametrize("ranks", [1, 3])
def test_planted_time_is_busy_time_of_its_item(realm, tmp_path, ranks):
    done = realm.profile(tmp_path, ranks, "work", "-sums", SUMS, "-us", SUM_US)
    assert done.stdout.count(f"sum {SUMS + 1}\n") == ranks
    assert "rscope:" not in done.stderr
    found = report(tmp_path)
    assert (found["run"]["nodes"], found["run"]["complete"]) == (ranks, True)
    workers = found["bgwork"]
    assert workers["threads"] == 2 * ranks
    reductions = kind(workers, "memreduce channel")
    assert reductions["count"] >= ranks * SUMS
    assert reductions["busy_ns"] == pytest.approx(ranks * PLANTED_NS, rel=0.1)
    parts = ("busy_ns", "polling_ns", "asleep_ns", "descheduled_ns")
    assert sum(workers[part] for part in parts) == workers["wall_ns"]


def test_idle_workers_without_a_network_sleep(realm, tmp_path):
    realm.profile(tmp_path, 1, "work", "-idle", 1000, "-ll:bgwork", 3)
    workers = report(tmp_path)["bgwork"]
    assert workers["threads"] == 3
    assert workers["asleep_ns"] > 0.8 * workers["wall_ns"]


def test_an_idle_network_polls_and_is_not_busy(realm, tmp_path):
    realm.profile(tmp_path, 2, "work", "-idle", 1000)
    workers = report(tmp_path)["bgwork"]
    assert workers["busy_ns"] < 0.05 * workers["polling_ns"]
    assert kind(workers, "ucp-poll")["empty_polls"] > 1000


def test_processors_that_do_background_work_are_counted(realm, tmp_path):
    helping = ("-ll:bgwork", 0, "-ll:util", 1, "-ll:util_bgwork", 1000)
    realm.profile(tmp_path, 1, "work", "-sums", SUMS, "-us", SUM_US, "-idle", 300, *helping)
    workers = report(tmp_path)["bgwork"]
    assert kind(workers, "memreduce channel")["busy_ns"] == pytest.approx(PLANTED_NS, rel=0.1)
    assert workers["polling_ns"] < 0.1 * workers["wall_ns"]
