"""Who makes a change to the registry, why, and what they have seen. Every such route learns it here."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic import Field

from semantic import limits
from semantic._util.phrases import ANONYMOUS

from .dependencies import ExpectedRevision, RequestBody, TheCaller

_WHO = {"min_length": 1, "max_length": limits.NAME_LENGTH, "description": "The author of the change, for the history."}
_WHY = {"max_length": limits.REASON_LENGTH, "description": "The reason for the change, for the history."}

Options = dict[str, Any]
"""Keyword arguments for the hub."""
Overwrite = Annotated[bool, Query(description="Apply the change even if it undoes another person's decision.")]
DryRun = Annotated[bool, Query(description="Only reports what would change.")]


class SignedRequest(RequestBody):
    by: Annotated[str, Field(**_WHO)] | None = None
    reason: Annotated[str, Field(**_WHY)] | None = None


Signer = Callable[[str | None, str | None], Options]


async def _signer(
    caller: TheCaller,
    by: Annotated[str, Query(**_WHO)] = ANONYMOUS,
    reason: Annotated[str | None, Query(**_WHY)] = None,
) -> Signer:
    """Gives the name and reason that sign a change: those of the body, else those of the query.

    A token that has a name signs with that, whatever name is given.
    """
    return lambda body_by, body_reason: {"by": caller.name or body_by or by, "reason": body_reason or reason}


TheSigner = Annotated[Signer, Depends(_signer)]


async def _signature(sign: TheSigner) -> Options:
    return sign(None, None)


async def _trusts_names(caller: TheCaller) -> bool:
    """A reviewer signs only for themselves, also in a file. An admin may bring in other people's decisions."""
    return caller.role != "reviewer"


async def _precondition(expected: ExpectedRevision, overwrite: Overwrite = False) -> Options:
    return {"if_revision": expected, "overwrite": overwrite}


Signature = Annotated[Options, Depends(_signature)]
"""For a route whose body is a file, or nothing."""
TrustsNames = Annotated[bool, Depends(_trusts_names)]
Precondition = Annotated[Options, Depends(_precondition)]
