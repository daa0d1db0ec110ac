"""SL as JADE reads and writes it: a list of expressions, in which a frame may be wrapped in `action` or the like.

The frame becomes the content. What stands around it goes into the envelope, so that it can be written back.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from semantic._util.parse_errors import ParseError, shown
from semantic.model import Concept, Json, Ontology, ValueType
from semantic.model.content import type_in
from semantic.model.content_terms import concept_named, naming_key, nested_concept

from .envelope import ACTOR, names_in
from .notations import SL, for_message
from .s_expressions import FIPA, Atom, Expression, Group, is_keyword, scan_group, slots, text_of

WRAPPER = "x_sl"
"""The parameter that keeps `done`, or a query's operator and variable."""
REASON = "x_sl_reason"
"""The parameter that keeps the reason after an action that was refused or has failed."""
CONDITION = "condition"
"""The field that holds any other expression after an action."""

_QUERY = re.compile(r"(?:iota|any|all) \?[\w-]+")
_FOR_THE_RECEIVER = frozenset({"request", "request-when", "request-whenever", "cfp", "cancel"})
_GIVES_REASONS = frozenset({"refuse", "failure", "not-understood", "reject-proposal"})
# FIPA's and JADE's own exceptions, whose arguments name the part of a message that is at fault.
_EXCEPTION = re.compile(
    r"(?:unsupported|unexpected|unrecognised|unknown|missing)"
    r"-(?:act|value|function|argument|parameter|parameter-value|ontology|language)"
)


def is_plain_reason(envelope: Mapping[str, Json], expression: Expression) -> bool:
    """Whether it only says why, as `(busy)` and `(failed "no paper")` do, and so holds nothing to translate."""
    if envelope["performative"] not in _GIVES_REASONS:
        return False
    if isinstance(expression, Group) and len(expression.items) == 1:
        return is_plain_reason(envelope, expression.items[0])
    atoms = expression.items if isinstance(expression, Group) else [expression]
    words = [each.text for each in atoms if isinstance(each, Atom) and not each.quoted]
    texts = [each for each in atoms if isinstance(each, Atom) and each.quoted]
    if len(words) + len(texts) < len(atoms) or not all(word[0].isalpha() for word in words):
        return False
    if len(words) <= 1 and len(texts) <= 1:
        return True
    is_sentence = not envelope.get("language") and not texts and not re.search("[0-9]", "".join(words))
    return is_sentence or bool(words and _EXCEPTION.fullmatch(words[0]))


def read_sl(envelope: Mapping[str, Json], content: Group, source: str) -> dict[str, Json]:
    """The parameters of the envelope that hold this content."""
    # People often leave out the outer list.
    expressions = [content] if content.head and len(content.items) > 1 else content.items
    if len(expressions) == 2 and _is_true(expressions[1]):
        expressions = expressions[:1]
    found: dict[str, Json] = {"content": None}
    if len(expressions) in (1, 2):
        found = _unwrapped(envelope, expressions[0], source)
    if len(expressions) != 1:
        if not isinstance(found["content"], dict) or CONDITION in found["content"]:
            return {"content": [SL.read(expression) for expression in expressions]}
        if isinstance(expressions[1], Group) and is_plain_reason(envelope, expressions[1]):
            found[REASON] = text_of(expressions[1], source)
        else:
            found["content"][CONDITION] = SL.read_nested(expressions[1])
    if any(envelope.get(name, value) != value for name, value in found.items() if name != "content"):
        raise ParseError("an :X-sl parameter contradicts the content; leave it out", content.start)
    if ACTOR in found and found[ACTOR] == _implied_actor({**envelope, **found}):
        del found[ACTOR]
    return found


def _is_true(expression: Expression) -> bool:
    match expression:
        case Atom("true", False) | Group([Atom("true", False)]):
            return True
    return False


def _unwrapped(envelope: Mapping[str, Json], expression: Expression, source: str) -> dict[str, Json]:
    if isinstance(expression, Group) and not any(map(is_keyword, expression.items)):
        match expression.head, expression.items[1:]:
            case "action", [actor, value]:
                return {"content": SL.read(value), ACTOR: _actor_name(actor, source)}
            case "result" | "=", [Group(head="action" | "iota" | "any" | "all") as asked, value]:
                _check_repeats_question(envelope, asked, source)
                return {"content": SL.read(value)}
            case "done", [Group(head="action", items=[_, _, _]) as action]:
                return _unwrapped(envelope, action, source) | {WRAPPER: "done"}
            case operator, [Atom(variable), Group() as proposition] if _QUERY.fullmatch(f"{operator} {variable}"):
                return {"content": SL.read(proposition), WRAPPER: f"{operator} {variable}"}
    return {"content": SL.read(expression)}


def _check_repeats_question(envelope: Mapping[str, Json], asked: Group, source: str) -> None:
    """Only the value of an answer is delivered, so the envelope must tell what it answers and who acted."""
    if not (envelope.get("conversation_id") or envelope.get("in_reply_to")):
        detail = "only the value of an answer is delivered; say what it answers with :conversation-id or :in-reply-to"
        raise ParseError(detail, asked.start)
    if asked.head == "action" and len(asked.items) > 1:
        actor = _actor_name(asked.items[1], source)
        if actor != envelope.get("sender", actor):
            detail = f"a result is delivered as the sender's own, and this is of an action of {shown(actor)}"
            raise ParseError(f"{detail}; let that agent send it", asked.start)


def _actor_name(actor: Expression, source: str) -> str:
    is_name = isinstance(actor, Atom) and not actor.text.startswith("?")
    return text_of(actor, source) if is_name else agent_name(actor, source)


def _implied_actor(message: Mapping[str, Json]) -> Json:
    """The actor that the rest of the message implies. None where the frame is written with no action around it."""
    performative, parts = message["performative"], parts_of(message)
    if parts.get(WRAPPER, "done") != "done":
        return None
    if WRAPPER in parts or performative == "agree" or (REASON in parts and performative in ("refuse", "failure")):
        return message.get("sender")
    receivers = names_in(message.get("receiver") or [])
    return receivers[0] if len(receivers) == 1 and (REASON in parts or performative in _FOR_THE_RECEIVER) else None


def parts_of(message: Mapping[str, Json]) -> dict[str, str]:
    """The parameters that SL writes in the content."""
    parts = {name: text for name in (WRAPPER, ACTOR, REASON) if isinstance(text := message.get(name), str) and text}
    if _QUERY.fullmatch(parts.get(WRAPPER, "")):
        return {WRAPPER: parts[WRAPPER]}
    fits = {WRAPPER: parts.get(WRAPPER) == "done", ACTOR: True, REASON: _is_reason(message, parts.get(REASON, ""))}
    return {name: text for name, text in parts.items() if fits[name]}


def _is_reason(message: Mapping[str, Json], text: str) -> bool:
    with suppress(ParseError):
        group = scan_group(text, 0, FIPA)
        return text.startswith("(") and group.end == len(text) and is_plain_reason(message, group)
    return False


def write_sl(message: Mapping[str, Json], content: dict[str, Json]) -> str:
    parts = parts_of(message)
    wrapper, after = parts.get(WRAPPER, ""), parts.get(REASON)
    notation = for_message(SL, message, *wrapper.split()[1:])
    if message["performative"].startswith("request-when") and isinstance(content.get(CONDITION), dict):
        after = notation.write(content[CONDITION])
        content = {name: value for name, value in content.items() if name != CONDITION}
    frame = notation.write(content)
    if actor := parts.get(ACTOR) or _implied_actor(message):
        frame = f"(action {agent_identifier(actor)} {frame})"
    if wrapper:
        frame = f"({wrapper} {frame})"
    return f"({frame} {after})" if after else f"({frame})"


def agent_name(expression: Expression, source: str) -> str:
    """Only the name: the service delivers by inbox, and has no use for addresses or resolvers."""
    if isinstance(expression, Group) and expression.head == "agent-identifier":
        for keyword, value in slots(expression.items[1:], fold_case=True).items():
            if keyword.lower() == "name":
                return text_of(value, source)
    raise ParseError("expected (agent-identifier :name NAME)", expression.start)


def agent_identifier(name: str) -> str:
    return f"(agent-identifier :name {FIPA.word_or_string(name)})"


def with_nested_types(content: dict[str, Json], ontology: Ontology) -> dict[str, Json]:
    """Adds the `@type` that SL wants at the head of each nested object."""
    concept = concept_named(type_in(content), ontology)
    return _typed_fields(content, concept, ontology) if concept else content


def _typed_fields(fields: dict[str, Json], concept: Concept, ontology: Ontology) -> dict[str, Json]:
    types = {field.name: field.value for field in concept.fields}
    return {name: _typed(value, types[name], ontology) if name in types else value for name, value in fields.items()}


def _typed(value: Json, declared: ValueType, ontology: Ontology) -> Json:
    if isinstance(value, list):
        return [_typed(item, declared, ontology) for item in value]
    concept = nested_concept(value, declared, ontology) if isinstance(value, dict) else None
    if concept is None:
        return value
    key = naming_key(value, concept)
    fields = _typed_fields({name: item for name, item in value.items() if name != key}, concept, ontology)
    return {"@type": value.get(key, concept.name), **fields}
