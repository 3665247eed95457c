from collections.abc import Iterator

import pytest

import nigari


@pytest.fixture(scope="session")
def engine() -> Iterator[nigari.Engine]:
    with nigari.Engine() as engine:
        yield engine
