from collections.abc import Callable

import pytest
from perfetto_reader import Trace

from interop import Word, export


@pytest.fixture(scope="session")
def load(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Trace]:
    """Exports runs, with any other options, and loads the file."""

    def exported(*words: Word) -> Trace:
        path = tmp_path_factory.mktemp("export") / "run.pftrace"
        return Trace(export("perfetto", path, *words))

    return exported
