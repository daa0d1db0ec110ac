import pytest

from tests.serving import serving


@pytest.fixture
def http(hub, store):
    with serving(store) as client:
        yield client


@pytest.fixture
def alignment(hub):
    """The path of the alignment between acme and globex."""
    return f"/v1/alignments/{hub.alignments.all()[0].id}"
