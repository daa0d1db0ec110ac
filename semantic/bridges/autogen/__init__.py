"""The gate as an intervention handler in an AutoGen runtime."""

from .. import _require_extra

_require_extra("autogen", "autogen_core")

from .handler import RejectedError, connect  # noqa: E402
from .vocabulary import Vocabulary  # noqa: E402

__all__ = ["RejectedError", "Vocabulary", "connect"]
