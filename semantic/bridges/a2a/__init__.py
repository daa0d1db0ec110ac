"""The gate as a proxy agent in front of an A2A agent."""

from semantic._util.installation import require_extra

require_extra("a2a", "a2a", "the a2a bridge")

from .message_parts import EXTENSION  # noqa: E402
from .proxy_agent import create_app  # noqa: E402
from .upstream import Upstream  # noqa: E402

__all__ = ["EXTENSION", "Upstream", "create_app"]
