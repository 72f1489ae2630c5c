"""`make lint` has no Realm, so the programs that need its headers are tidied here."""

from pathlib import Path

import pytest

from interop import ROOT

PROGRAMS = sorted(path.stem for path in (Path(__file__).parent / "programs").glob("*.cc"))
PROGRAMS += sorted(path.parent.name for path in ROOT.glob("examples/*/main.cc"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_clang_tidy_finds_nothing(wheel, program):
    assert wheel.make(f"{program}.tidy").exists()
