from collections.abc import Callable
from functools import cache

import pytest
from legion import READERS, Profile

import interop


@pytest.fixture(scope="session", params=READERS)
def reader(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="session")
def load(reader: str, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Profile]:
    """Takes the runs, and any other options of the export."""

    @cache
    def profile(*words: interop.Word) -> Profile:
        return Profile(reader, tmp_path_factory.mktemp("profile"), *words)

    return profile
