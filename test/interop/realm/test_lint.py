"""`make lint` has no Realm, so the programs that need its headers are tidied here."""

from pathlib import Path

import pytest

PROGRAMS = sorted(path.stem for path in (Path(__file__).parent / "programs").glob("*.cc"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_clang_tidy_finds_nothing(realm, program):
    assert realm.make(f"{program}.tidy").exists()
