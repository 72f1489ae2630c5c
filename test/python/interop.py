"""What the interop suites share. scripts/python-tools loads it into pytest, with its fixtures.

A suite's `run` exports BUILD, the build directory."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
RSCOPE = BUILD / "bin/rscope"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "realmscope"
LIMIT_SECONDS = 300

Word = str | int | float | Path


def run(*words: Word, **options: Any) -> subprocess.CompletedProcess[str]:
    """Fails the test, showing what the command said, unless it succeeds."""
    command = ["timeout", "--kill-after=10", str(LIMIT_SECONDS), *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def rscope(*words: Word) -> subprocess.CompletedProcess[str]:
    return run(RSCOPE, *words)


def report(*words: Word) -> Any:
    return json.loads(rscope("report", *words, "--json").stdout)


def records(logs: Path, sort: str) -> list[dict[str, Any]]:
    lines = map(json.loads, rscope("dump", logs, "--json").stdout.splitlines())
    return [line | line["fields"] for line in lines if line["record"] == sort]


def export(form: str, output: Path, *words: Word) -> Path:
    """The words are the runs, and any other options."""
    rscope("export", *words, "--to", form, "-o", output, "--force")
    return output


def job_command(logs: Path, nodes: int, program: str, *words: Word) -> list[str]:
    """For a job on the loopback interface. The program's path is from the build directory."""
    launch = [ROOT / "scripts/on-loopback", "-n", nodes, BUILD / program]
    return [str(word) for word in (*launch, *words, "-prof:dir", logs)]


def run_job(logs: Path, nodes: int, program: str, *words: Word) -> Path:
    run(*job_command(logs, nodes, program, *words))
    return logs


@pytest.fixture(scope="session")
def forged(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A directory of the runs that test/interop/forge writes, each under its name."""
    runs = tmp_path_factory.mktemp("forged")
    run(BUILD / "test/forge-exports", runs)
    return runs
