"""The gate as an MCP proxy. Its interface is the command `semantic mcp`; the modules in here are internal."""

from semantic._util.installation import require_extra

# Only version 2 of the SDK has this module, and version 1 would fail obscurely.
require_extra("mcp", "mcp_types", "the mcp bridge")
