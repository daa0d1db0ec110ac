"""Content as its vendor writes it, which may be a list or a single value where the gate needs an object's fields."""

from collections.abc import Callable
from dataclasses import replace

from semantic.errors import Code
from semantic.model import Change, Concept, Json, Verdict
from semantic.model.pointers import format_key


def as_fields(content: Json, concept: Concept) -> Json:
    return {concept.wrapper: content} if _is_wrapped(content, concept) else content


def check_bare(
    check: Callable[[Json], Verdict], content: Json, sent: Concept | None, delivered: Concept | None
) -> Verdict:
    """`check` takes fields. The verdict's content is bare too, and its paths lead into `content`."""
    if sent is None or not (sent.wrapper or (delivered and delivered.wrapper)):
        return check(content)
    if sent.is_schemaless and isinstance(content, dict) and sent.wrapper in content:
        detail = f"rules could not tell the key {sent.wrapper} from the whole content; give this side a schema"
        return Verdict.rejection(Code.UNALIGNED_FIELD, format_key(sent.wrapper), detail)
    verdict = check(as_fields(content, sent))
    prefix = format_key(sent.wrapper) if _is_wrapped(content, sent) else ""
    if verdict.problems or delivered is None:
        problems = (replace(each, path=_below(prefix, each.path)) for each in verdict.problems)
        return Verdict("rejected", problems=problems).through(verdict.via)
    out, their_prefix = verdict.content, ""
    if delivered.wrapper and delivered.wrapper in out:
        if len(out) > 1:
            detail = f"the rules write both the whole content, {delivered.wrapper}, and keys beside it"
            return Verdict.rejection(Code.UNALIGNED_FIELD, "", detail)
        out, their_prefix = out[delivered.wrapper], format_key(delivered.wrapper)
    if not (prefix or their_prefix):
        return verdict

    def unwrapped(change: Change) -> Change:
        delivered_path = change.delivered_path and _below(their_prefix, change.delivered_path)
        return replace(change, path=_below(prefix, change.path), delivered_path=delivered_path)

    return Verdict(verdict.status, out, lambda: [*map(unwrapped, verdict.changes)]).through(verdict.via)


def _is_wrapped(content: Json, concept: Concept) -> bool:
    return bool(concept.wrapper) and not (concept.is_schemaless and isinstance(content, dict))


def _below(prefix: str, path: str) -> str:
    return path.removeprefix(prefix) if f"{path}/".startswith(f"{prefix}/") else path
