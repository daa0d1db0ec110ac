"""The schema of the first release, from which later revisions start."""

revision = "0001"
down_revision = None


def upgrade() -> None:
    """No store is older than this one: each was made from `tables`, and stamped."""
