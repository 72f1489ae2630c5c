"""What attaching costs real Realm, for `make bench`. It adds its figures to bench.json.

Each round runs every job once, so that a change in the machine's speed hits all alike."""

import json
import resource
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from realms import Realm, wheels

from interop import BUILD, Word, report

ROUNDS = 15
# Without this many at either end, the rounds hold the true median 96 times in 100.
OUTLIERS = 3


@dataclass(frozen=True)
class Program:
    ranks: int
    words: tuple[Word, ...]  # the last takes the size
    size: int


TASKS = Program(1, ("operations", "-empty"), 500_000)
MESSAGES = Program(2, ("traffic", "-ll:bgwork", 1, "-spawns"), 200_000)


@dataclass(frozen=True)
class Row:
    key: str
    what: str
    program: Program
    flags: tuple[str, ...]
    scale: int
    goal: int


TRACE = ("-prof=trace", "-prof:buffer", "128M")
ROWS = (
    Row("realm_task_default_pct", "added to empty tasks by -prof", TASKS, ("-prof",), 100, 3),
    Row("realm_message_default_pct", "added to remote ones", MESSAGES, ("-prof",), 100, 3),
    Row("realm_task_trace_added", "a traced task, in empty ones", TASKS, TRACE, 1, 3),
)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(realm: Realm, program: Program, size: int, flags: tuple[str, ...] = ()) -> float:
    with tempfile.TemporaryDirectory(dir=BUILD) as logs:
        before = cpu_of_children()
        if flags:
            done = realm.profile(Path(logs), program.ranks, *program.words, size, flags=flags)
        else:
            done = realm.run(program.ranks, *program.words, size)
        seconds = cpu_of_children() - before
        # A layer that is off or a record that is dropped would make the figure too low.
        assert "rscope:" not in done.stderr, done.stderr
        assert not flags or report(logs)["audit"]["records_lost"] == 0
    return seconds


def added_share(realm: Realm, row: Row, profiled_first: bool) -> float:
    """Realm's own start and end are not in the base, but the profiler's are in what it adds."""
    order = (row.flags, ()) if profiled_first else ((), row.flags)
    seconds = {flags: cpu_seconds(realm, row.program, row.program.size, flags) for flags in order}
    return (seconds[row.flags] - seconds[()]) / (seconds[()] - cpu_seconds(realm, row.program, 0))


def polling_share(realm: Realm, program: Program) -> float:
    """Of the CPU time. A hook on a worker can take the place of polls, and so add nothing."""
    with tempfile.TemporaryDirectory(dir=BUILD) as logs:
        before = cpu_of_children()
        realm.profile(Path(logs), program.ranks, *program.words, program.size)
        seconds = cpu_of_children() - before
        return float(report(logs)["bgwork"]["polling_ns"]) / 1e9 / seconds


def show(row: Row, shares: list[float]) -> float:
    values = sorted(row.scale * share for share in shares)
    median, low, high = statistics.median(values), values[OUTLIERS], values[-1 - OUTLIERS]
    verdict = "met" if high <= row.goal else "MISSED" if low > row.goal else "lost in the noise"
    unit = "x" if row.scale == 1 else "%"
    figures = f"{median:6.2f} {unit}  ({low:.2f} to {high:.2f})"
    print(f"{row.key:26}{row.what:33}{figures}  goal {row.goal}: {verdict}")
    return round(median, 3)


def main() -> None:
    realm = wheels()[-1]
    for row in ROWS:
        realm.make(str(row.program.words[0]))
    rounds = [[added_share(realm, row, turn % 2 == 1) for row in ROWS] for turn in range(ROUNDS)]
    print(f"\nOn the Realm of Legate {realm.version}: medians of {ROUNDS}, with 96% intervals:")
    added = {row.key: show(row, [each[i] for each in rounds]) for i, row in enumerate(ROWS)}
    print(f"{polling_share(realm, MESSAGES):.0%} of the remote tasks' CPU time is Realm's polling")
    figures = BUILD / "bench.json"
    earlier = json.loads(figures.read_text()) if figures.exists() else {}
    figures.write_text(json.dumps(earlier | added, indent=2) + "\n")


if __name__ == "__main__":
    main()
