import pytest

import semantic
from tests.serving import populate, serving


@pytest.fixture
def hub(store):
    """Another process's view of the service's store, holding the vendors and agents of `populate`."""
    with semantic.Hub(store, matching={"model": None}) as hub:
        populate(hub)
        yield hub


@pytest.fixture
def http(hub, store):
    with serving(store) as client:
        yield client


@pytest.fixture
def alignment(hub):
    """The path of the alignment between acme and globex."""
    return f"/v1/alignments/{hub.alignments.all()[0].id}"
