import pytest

import semantic
from tests.serving import populate


@pytest.fixture
def hub(store):
    """On each kind of store, with the vendors and agents of `populate`."""
    with semantic.Hub(store, matching={"model": None}) as hub:
        populate(hub)
        yield hub
