"""The gate as a reverse proxy between two vendors' HTTP APIs. It needs no extra."""

from .app import ProxyApp

__all__ = ["ProxyApp"]
