import pytest

import semantic
from tests.service.markets import open_market
from tests.serving import populate


@pytest.fixture
def hub(store):
    """On each kind of store, with the vendors and agents of `populate`."""
    with semantic.Hub(store, matching={"model": None}) as hub:
        populate(hub)
        yield hub


@pytest.fixture
def empty_hub(store):
    with semantic.Hub(store) as hub:
        yield hub


@pytest.fixture
def market(empty_hub):
    return open_market(empty_hub)
