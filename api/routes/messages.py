"""Validation and dispatch. `DirectRouter` calls these routes, so they read the request themselves."""

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from semantic import limits
from semantic._util.http_responses import JsonResponse, encode_json
from semantic._util.json_codec import read_json, write_json
from semantic.acl.wire import WireFormat
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Receipt, VerdictJson
from semantic.service.constants import without_constants
from semantic.service.messaging.checker import CheckedMessage
from semantic.service.messaging.dispatch import check_batch_size

from .. import openapi, openapi_examples
from ..dependencies import act_as, agent_router, caller_of, state_of

router = agent_router("messages")

_FORMATS: dict[str, WireFormat] = {"application/fipa-acl": "fipa", "application/kqml": "kqml"}
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_OPTIONS = (
    openapi.parameter("partial", "query", "boolean", "Deliver to the receivers for whom the message passes."),
    openapi.parameter("observe", "query", "boolean", "Only records the verdict, ignoring protocols and keys."),
    openapi.parameter("Idempotency-Key", "header", "string", "A repeat with this key gets the first answer."),
)
_BATCH = {
    "schema": openapi.reference(openapi.Batch),
    "example": {"messages": [openapi_examples.MESSAGE, openapi_examples.WRONG_MESSAGE]},
}


@router.post(
    "/messages/validate",
    response_model=VerdictJson,
    openapi_extra=openapi.body(openapi.MESSAGE),
    summary="Check a message without sending it",
)
async def validate(request: Request) -> Response:
    """The verdict that dispatch would give now, whatever it is. Changes nothing."""
    state = state_of(request)
    # So that a sender may try the very request that it would dispatch.
    _flags(request)
    checked = await _checked(request)
    receipt = await state.async_hub.validate(checked)
    state.metrics.count_verdict("validate", receipt)
    return _answer(request, receipt, 200)


@router.post(
    "/messages",
    status_code=202,
    response_model=VerdictJson,
    response_description="Stored for its receivers.",
    responses={200: {"model": VerdictJson, "description": "Observed."}, **openapi.REJECTED},
    openapi_extra=openapi.body(openapi.MESSAGE, *_OPTIONS),
    summary="Send a message",
)
async def dispatch(request: Request) -> Response:
    """Validates the message, translates it for each receiver, and stores it before answering.

    A repeat with the same `Idempotency-Key` gets the first response, or the 202 of a replay that has delivered it.
    A corrected message may reuse a rejected one's key, and replaces it. Keys last for the retention period.
    """
    state, (partial, observe) = state_of(request), _flags(request)
    receipt = await state.async_hub.dispatch(await _checked(request), _key_of(request), partial, observe)
    state.metrics.count_verdict("observe" if observe else "dispatch", receipt)
    return _answer(request, receipt, 200 if observe else 202 if receipt.id else 422)


@router.post(
    "/messages/batch",
    response_model=openapi.listing("verdicts", VerdictJson),
    openapi_extra=openapi.body({"application/json": _BATCH}, *_OPTIONS),
    summary="Send a batch",
)
async def dispatch_batch(request: Request) -> Response:
    """Dispatches messages in order, in one transaction. Each has its own verdict, with an `id` if it was stored.

    An idempotency key applies to each message by its position. A full inbox is the problem `inbox-full`.
    """
    state, (partial, observe) = state_of(request), _flags(request)
    messages = await state.async_hub.call_in_turn(("parse", caller_of(request)), _read_batch, await _body_of(request))
    for message in messages:
        _check_sender(request, message)
    state.rates.spend_more(request.scope, max(0, len(messages) - 1))
    receipts = await state.async_hub.dispatch_batch(messages, _key_of(request), partial, observe)
    for receipt in receipts:
        state.metrics.count_verdict("observe" if observe else "dispatch", receipt)
    return await state.async_hub.call(lambda: JsonResponse({"verdicts": [_as_shown(request, r) for r in receipts]}))


def format_of(request: Request, body: bytes) -> WireFormat | None:
    """None leaves it to the text."""
    if body.startswith(b"{"):
        return "json"
    return _FORMATS.get(request.headers.get("content-type", "").partition(";")[0].strip().lower())


async def _checked(request: Request) -> CheckedMessage:
    body = await _body_of(request)
    checked = await state_of(request).async_hub.check(body, format_of(request, body), caller_of(request))
    _check_sender(request, checked.message)
    return checked


async def _body_of(request: Request) -> bytes:
    """`Request.body` runs an asynchronous generator, which costs as much as parsing a message."""
    chunks = []
    while (message := await request.receive())["type"] == "http.request":
        chunks.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(chunks)
    raise ClientDisconnect


def _answer(request: Request, receipt: Receipt, status: int) -> Response:
    if receipt.written and caller_of(request) is None:
        return Response(encode_json(receipt.written), status, media_type=JsonResponse.media_type)
    return JsonResponse(_as_shown(request, receipt), status)


def _as_shown(request: Request, receipt: Receipt) -> VerdictJson:
    return receipt.to_json() if caller_of(request) is None else without_constants(receipt.to_json())


def _check_sender(request: Request, message: Json) -> None:
    # A message without a sender is malformed, and its verdict will say so.
    if isinstance(message, dict) and isinstance(message.get("sender"), str):
        act_as(request, message["sender"])


def _flags(request: Request) -> tuple[bool, bool]:
    flags = {"partial": False, "observe": False}
    for name, value in request.query_params.multi_items() if request.scope["query_string"] else ():
        # A misspelt `observe` must not deliver.
        if name not in flags or value.lower() not in _FLAGS:
            raise SemanticError(Code.BAD_REQUEST, "the query may hold partial and observe, each true or false")
        flags[name] = _FLAGS[value.lower()]
    return flags["partial"], flags["observe"]


def _key_of(request: Request) -> str | None:
    return request.headers.get("idempotency-key")


def _read_batch(body: bytes) -> list[Json]:
    batch = read_json(body)
    messages = batch.get("messages") if isinstance(batch, dict) else batch
    if not isinstance(messages, list):
        raise SemanticError(Code.BAD_REQUEST, 'a batch is {"messages": [...]}')
    check_batch_size(messages)
    if len(body) > limits.MESSAGE_BYTES and any(len(write_json(m).encode()) > limits.MESSAGE_BYTES for m in messages):
        raise SemanticError(Code.TOO_LARGE, f"a message may hold at most {limits.MESSAGE_BYTES >> 20} MiB")
    return messages
