import pytest

from tests.bridges.stream.brokers import Mosquitto, Nats


@pytest.fixture
def mosquitto(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def jetstream(tmp_path):
    with Nats(tmp_path) as broker:
        yield broker


@pytest.fixture(params=["mosquitto", "jetstream"])
def broker(request):
    """Each kind, not yet started."""
    return request.getfixturevalue(request.param)
