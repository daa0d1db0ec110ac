"""The gate as an intervention handler in an AutoGen runtime."""

from semantic._util.installation import require_extra

require_extra("autogen", "autogen_core", "the autogen bridge")

from .intervention import (  # noqa: E402
    RejectedError,
    Vocabulary,
    connect,
)

__all__ = ["RejectedError", "Vocabulary", "connect"]
