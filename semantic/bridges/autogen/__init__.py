"""The gate as an intervention handler in an AutoGen runtime."""

from .. import require_extra

require_extra("autogen", "autogen_core")

from .intervention import (  # noqa: E402
    RejectedError,
    Vocabulary,
    connect,
)

__all__ = ["RejectedError", "Vocabulary", "connect"]
