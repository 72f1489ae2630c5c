import os
from pathlib import Path

import pytest

from interop import BUILD, run


@pytest.fixture(scope="session")
def planted(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A directory of the runs that forge_profiles.c writes, each under its name."""
    runs = tmp_path_factory.mktemp("planted")
    run(BUILD / "test/forge-profiles", env=os.environ | {"FORGED_RUNS": str(runs)})
    return runs
