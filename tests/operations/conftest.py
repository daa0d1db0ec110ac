import pytest

import semantic
from tests.serving import populate

pytest.register_assert_rewrite("tests.operations.traffic")


@pytest.fixture
def hub(tmp_path):
    """On SQLite, at `tmp_path / "store.db"`, with the vendors and agents of `populate`."""
    with semantic.Hub(tmp_path / "store.db") as hub:
        populate(hub)
        yield hub
