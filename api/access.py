"""What each kind of caller may ask for. What an agent then sees is decided in `service/visibility`.

A route that is not named here is the admin's alone, except that read-only tokens and reviewers may read it.
"""

import re

from semantic._util.roles import Role
from semantic.errors import Code, SemanticError
from semantic.responses import Caller

ADMIN = Caller("admin", None)

# Each is a method and a path, in which `*` is one segment, still percent-encoded as the router reads it.
_AS_AN_AGENT = (
    "POST /v1/messages(/validate|/batch)?",
    "GET /v1/agents/*/inbox",
    "DELETE /v1/agents/*/inbox/*",
    "POST /v1/agents/*/inbox/acknowledge",
    "POST /v1/agents/*/leases(/*/(renew|release))?",
    "GET /v1/(conversations/*|tasks/*|costs/*|boards/*/marks|caller)",
    "POST /v1/(tasks|tasks/*/award|find)",
    "(GET|PUT|PATCH|DELETE) /v1/boards/*/marks/*",
)
_READING = ("GET (?!/v1/tokens).+", "POST /v1/(messages/validate|find|alignments/*/(validate|impact))")
_REVIEWING = (
    "(POST|PUT|PATCH|DELETE) /v1/alignments(/.+)?",
    "(PUT|PATCH) /v1/ontologies/*/(units|waivers)",
    "POST /v1/history/*/restore",
)
_ALLOWED: dict[Role, tuple[tuple[str, ...], str]] = {
    "agent": (_AS_AN_AGENT, "an agent's token can only act as that agent"),
    "read-only": (_READING, "a read-only token changes nothing, and lists no tokens"),
    "reviewer": ((*_READING, *_REVIEWING), "a reviewer's token changes only alignments, rules, units and waivers"),
}
_PATTERNS = {role: re.compile("|".join(routes).replace("*", "[^/]+")) for role, (routes, _) in _ALLOWED.items()}


def authorize(caller: Caller, method: str, path: str) -> None:
    """An agent's route must also call `act_as` or `caller_of`, since this does not know whose the request is."""
    if caller.role != "admin" and not _PATTERNS[caller.role].fullmatch(f"{method} {path}"):
        raise SemanticError(Code.FORBIDDEN, f"this needs the admin token; {_ALLOWED[caller.role][1]}")
