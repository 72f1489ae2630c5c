"""The `realm` fixture: each Realm that there is to test with."""

import pytest
from realms import Realm, Wheel, static_realms, wheels


def name_of(realm: Realm) -> str:
    return realm.version


@pytest.fixture(scope="session", params=[*wheels(), *static_realms()], ids=name_of)
def realm(request: pytest.FixtureRequest) -> Realm:
    return request.param


@pytest.fixture(scope="session", params=wheels(), ids=name_of)
def wheel(request: pytest.FixtureRequest) -> Wheel:
    return request.param
