"""What attaching costs real Realm, for `make bench`. It adds its figures to bench.json.

Each round runs every job once, so that a change in the machine's speed hits all alike."""

import json
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from realms import Realm, wheels

from interop import BUILD, LIMIT_SECONDS, RSCOPE, Word, report

ROUNDS = 15
# Without this many at either end, the rounds hold the true median 96 times in 100.
OUTLIERS = 3


@dataclass(frozen=True)
class Row:
    key: str
    what: str
    ranks: int
    program: tuple[Word, ...]  # the last word takes the size
    size: int
    flags: tuple[str, ...] = ("-prof",)
    scale: int = 100
    goal: int = 3
    # Two jobs that share a core meet the same machine. Jobs that spin would disturb each other.
    side_by_side: bool = False


TASKS = ("operations", "-empty")
MESSAGES = ("traffic", "-ll:bgwork", 1, "-spawns")
TRACE = ("-prof=trace", "-prof:buffer", "128M")
ROWS = (
    Row("realm_task_default_pct", "added to tasks", 1, TASKS, 3_000_000, side_by_side=True),
    Row("realm_message_default_pct", "added to remote tasks", 2, MESSAGES, 200_000),
    Row("realm_task_trace_added", "a traced task, in empty ones", 1, TASKS, 300_000, TRACE, 1),
)


class Job:
    def __init__(self, realm: Realm, row: Row, size: int, is_profiled: bool) -> None:
        self.directory = tempfile.TemporaryDirectory(dir=BUILD)
        self.logs = Path(self.directory.name) / "logs" if is_profiled else None
        self.errors = Path(self.directory.name) / "errors"
        before: tuple[Word, ...] = ("timeout", LIMIT_SECONDS)
        if row.side_by_side:
            before += ("taskset", "-c", max(os.sched_getaffinity(0)))
        if self.logs:
            before += (RSCOPE, "run", "-prof:dir", self.logs, *row.flags, "--")
        command = realm.command(row.ranks, *row.program, size, before=before)
        with self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                command, env=realm.environment, stdout=subprocess.DEVNULL, stderr=errors
            )

    def finish(self) -> tuple[float, float]:
        """The CPU seconds of all its processes, and how many of them its log calls polling."""
        with self.directory:
            _, self.process.returncode, usage = os.wait4(self.process.pid, 0)
            said = self.errors.read_text()
            found = report(self.logs) if self.logs else None
        # A layer that is off or a record that is dropped would make the figure too low.
        assert self.process.returncode == 0, said
        assert "rscope:" not in said, said
        assert not found or found["audit"]["records_lost"] == 0
        polling_ns = found["bgwork"]["polling_ns"] if found else 0
        return usage.ru_utime + usage.ru_stime, polling_ns / 1e9


def measure(realm: Realm, row: Row, profiled_first: bool) -> tuple[float, float]:
    """The share that is added, and that of polling. Realm's own start and end are not in the base,
    but the profiler's are in what it adds."""
    order = (profiled_first, not profiled_first)
    jobs = (Job(realm, row, row.size, is_profiled) for is_profiled in order)
    costs = [job.finish() for job in (list(jobs) if row.side_by_side else jobs)]
    (plain, _), (profiled, polling) = reversed(costs) if profiled_first else costs
    idle, _ = Job(realm, row, 0, False).finish()
    return (profiled - plain) / (plain - idle), polling / profiled


def show(row: Row, rounds: list[tuple[float, float]]) -> float:
    values = sorted(row.scale * added for added, _ in rounds)
    median, low, high = statistics.median(values), values[OUTLIERS], values[-1 - OUTLIERS]
    verdict = "met" if high <= row.goal else "MISSED" if low > row.goal else "lost in the noise"
    figures = f"{median:6.2f} {'x' if row.scale == 1 else '%'}  ({low:.2f} to {high:.2f})"
    # A hook on a worker can take the place of polls, and so seem to cost nothing.
    polling = statistics.median(share for _, share in rounds)
    print(f"{row.key:26}{row.what:33}{figures}  goal {row.goal}: {verdict}; {polling:.0%} polling")
    return round(median, 3)


def main() -> None:
    realm = wheels()[-1]
    rounds = [[measure(realm, row, turn % 2 == 1) for row in ROWS] for turn in range(ROUNDS)]
    print(f"\nOn the Realm of Legate {realm.version}: medians of {ROUNDS}, with 96% intervals:")
    added = {row.key: show(row, [each[i] for each in rounds]) for i, row in enumerate(ROWS)}
    figures = BUILD / "bench.json"
    earlier = json.loads(figures.read_text()) if figures.exists() else {}
    figures.write_text(json.dumps(earlier | added, indent=2) + "\n")


if __name__ == "__main__":
    main()
