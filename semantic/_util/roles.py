"""The roles that a token of the service can have."""

from typing import Literal, TypeAlias

Role: TypeAlias = Literal["agent", "read-only", "reviewer", "admin"]
