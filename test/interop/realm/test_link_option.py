"""The link option for a static Realm. On a wheel, only the program's own calls are wrapped."""

import pytest
from realms import static_realms

from interop import records, report

TASKS = 20
LINKED = ["operations.bfd", "operations.lld", "operations.fixed"]


@pytest.mark.parametrize("program", LINKED)
def test_the_program_runs_without_the_library(realm, program):
    done = realm.run(1, program, "-tasks", TASKS)
    assert done.stdout == realm.run(1, "operations.plain", "-tasks", TASKS).stdout != ""
    assert "rscope" not in done.stderr


@pytest.mark.parametrize("start", [(), ("-init",)], ids=["in-steps", "init"])
@pytest.mark.parametrize("program", LINKED)
def test_each_call_is_seen_once(realm, tmp_path, program, start):
    words = ("-tasks", TASKS, "-path", 10_000, *start)
    done = realm.profile(tmp_path, 2, program, *words, flags=("-prof=trace",))
    assert "rscope:" not in done.stderr
    found = report(tmp_path)
    assert found["run"]["complete"]
    assert found["network"]["evidence"] == "send-completed"
    counts = {row["name"]: row["count"] for row in found["ops"]["kinds"]}
    assert [counts[f"task {number}"] for number in (5, 6, 7)] == [2 * TASKS] * 3
    events = [row["event"] for row in records(tmp_path, "trigger")]
    assert len(set(events)) == len(events) > 0


@pytest.mark.skipif(not static_realms(), reason="STATIC_REALM names no static Realm")
def test_a_static_program_without_the_option_is_told_of_it(tmp_path):
    done = static_realms()[0].profile(tmp_path, 1, "work.plain", "-sums", 2)
    assert "sum 3" in done.stdout
    assert "pkg-config --libs rscope-wrap" in done.stderr
