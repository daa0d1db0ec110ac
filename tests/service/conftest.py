import pytest

import semantic
from tests.service.markets import open_market


@pytest.fixture
def empty_hub(store):
    with semantic.Hub(store) as hub:
        yield hub


@pytest.fixture
def market(empty_hub):
    return open_market(empty_hub)
