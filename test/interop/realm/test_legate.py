"""A Legate script, whose Python loads Realm late and keeps its symbols local."""

import re
from pathlib import Path

import pytest

from interop import ROOT, RSCOPE, report, run

SCRIPT = Path(__file__).parent / "programs/stores.py"


@pytest.fixture
def environment(wheel, tmp_path):
    # Legate asks for MPI's library by the name that only its development package has.
    ldconfig = run("/sbin/ldconfig", "-p").stdout
    (tmp_path / "libmpi.so").symlink_to(re.findall(r"libmpi\.so\.40 .*=> (.*)", ldconfig)[0])
    found = wheel.environment
    libraries = f"{wheel.home}/packages/nvidia/cuda_runtime/lib:{tmp_path}"
    return found | {
        "PATH": f"{wheel.home}/bin:{found['PATH']}",
        "PYTHONPATH": "",
        "LD_LIBRARY_PATH": f"{found['LD_LIBRARY_PATH']}:{libraries}",
        "LEGATE_AUTO_CONFIG": "0",
        "LEGATE_CONFIG": "--cpus 1 --gpus 0 --omps 0 --utility 1 --sysmem 64",
    }


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("driver", ["python", "legate"])
def test_a_script_is_measured_and_unchanged(environment, tmp_path, driver, ranks):
    launch = (ROOT / "scripts/on-loopback", "-n", ranks) if ranks > 1 else ()
    options = ("--ranks-per-node", ranks) if driver == "legate" else ()
    words = (RSCOPE, "run", "-prof:dir", tmp_path / "logs", "--", driver, *options, SCRIPT)
    done = run(*launch, *words, env=environment, cwd=tmp_path)
    assert done.stdout.count(f"sum {2 * 3 * 1024} on {ranks}\n") == ranks
    assert "no Realm started" not in done.stderr
    found = report(tmp_path / "logs")
    assert found["run"]["complete"]
    assert [node["busy_ns"] > 0 for node in found["bgwork"]["nodes"]] == [True] * ranks


def test_legates_own_backtraces_still_work(environment, tmp_path):
    """They come from libdwarf, whose functions have the same names as libdw's."""
    script = """
from legate.core import get_legate_runtime, types
try:
    get_legate_runtime().create_store(types.int64, (4,)).promote(9, 1)
except ValueError as error:
    print(error)
"""
    words = (RSCOPE, "run", "-prof:dir", tmp_path / "logs", "--", "python", "-c", script)
    assert "Stack trace" in run(*words, env=environment, cwd=tmp_path).stdout
