"""The link option for a static Realm. On a wheel, only the program's own calls are wrapped."""

import pytest
from realms import static_realms

from interop import records, report

TASKS = 20
LINKED = ["operations.bfd", "operations.lld", "operations.fixed", "operations.archived"]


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
    triggers = records(tmp_path, "trigger")
    assert len({row["event"] for row in triggers}) == len(triggers)
    assert any(row["is_merger"] and row["caller"] for row in triggers)


@pytest.mark.skipif(not static_realms(), reason="STATIC_REALM names no static Realm")
@pytest.mark.parametrize(
    ("program", "says"),
    [("work.plain", "pkg-config --libs rscope-wrap"), ("work.hidden", "--exclude-libs")],
)
def test_a_static_program_that_is_out_of_reach_is_told_why(tmp_path, program, says):
    done = static_realms()[0].profile(tmp_path, 1, program, "-sums", 2)
    assert "sum 3" in done.stdout
    assert says in done.stderr
    assert done.stderr.count("rscope:") == 1
