import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.serving", "tests.stores"]

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    """No test may touch the user's own store, or inherit a token."""
    monkeypatch.setenv("SEMANTIC_STORE", str(tmp_path / "default-store.db"))
    monkeypatch.delenv("SEMANTIC_TOKEN", raising=False)
