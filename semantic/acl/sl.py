"""SL content as JADE writes it: a list of expressions, in which a frame is wrapped to say what is meant by it."""

import re
from collections.abc import Mapping

from semantic.model import Json

from .envelope import receivers_of
from .expressions import FIPA, Atom, Expression, Group, is_keyword
from .frames import SL

WRAPPER = "x_sl"
"""The parameter that keeps `done`, or a query's operator and variable, beside the content."""
CONDITION = "condition"
"""The field that holds the expression after an action."""

_QUERY = re.compile(r"(?:iota|any|all) \?[\w-]+")
_ABOUT_ACTIONS = frozenset({"request", "request-when", "request-whenever", "cfp", "agree", "cancel"})


def read_sl(content: Group) -> dict[str, Json]:
    """The parameters of the envelope that hold this content."""
    # People often leave out the outer list.
    expressions = [content] if content.head and len(content.items) > 1 else content.items
    if len(expressions) == 2 and _is_true(expressions[1]):
        expressions = expressions[:1]
    if len(expressions) == 1:
        return _unwrapped(expressions[0])
    first = _unwrapped(expressions[0]) if len(expressions) == 2 else {"content": None}
    if isinstance(first["content"], dict) and CONDITION not in first["content"]:
        first["content"][CONDITION] = SL.read_nested(expressions[1])
        return first
    return {"content": [SL.read(expression) for expression in expressions]}


def _is_true(expression: Expression) -> bool:
    match expression:
        case Atom("true", False) | Group([Atom("true", False)]):
            return True
    return False


def _unwrapped(expression: Expression) -> dict[str, Json]:
    if isinstance(expression, Group) and not any(map(is_keyword, expression.items)):
        match expression.head, expression.items[1:]:
            case "action", [_, value]:
                return {"content": SL.read(value)}
            # The first argument only repeats what was asked.
            case "result" | "=", [Group(head="action" | "iota" | "any" | "all"), value]:
                return {"content": SL.read(value)}
            case "done", [Group(head="action") as action]:
                return _unwrapped(action) | {WRAPPER: "done"}
            case operator, [Atom(variable), Group() as proposition] if _QUERY.fullmatch(f"{operator} {variable}"):
                return {"content": SL.read(proposition), WRAPPER: f"{operator} {variable}"}
    return {"content": SL.read(expression)}


def write_sl(message: Mapping[str, Json], content: dict[str, Json]) -> str:
    performative, wrapper = message["performative"], wrapper_of(message)
    condition = ""
    if performative.startswith("request-when") and isinstance(content.get(CONDITION), dict):
        condition = " " + SL.write(content[CONDITION])
        content = {name: value for name, value in content.items() if name != CONDITION}
    frame = SL.write(content)
    if wrapper == "done":
        frame = f"(done (action {agent_identifier(message['sender'])} {frame}))"
    elif wrapper:
        frame = f"({wrapper} {frame})"
    elif performative in _ABOUT_ACTIONS:
        actor = message["sender"] if performative == "agree" else receivers_of(message)[0]
        frame = f"(action {agent_identifier(actor)} {frame})"
    return f"({frame}{condition})"


def wrapper_of(message: Mapping[str, Json]) -> str | None:
    wrapper = message.get(WRAPPER)
    return wrapper if isinstance(wrapper, str) and (wrapper == "done" or _QUERY.fullmatch(wrapper)) else None


def agent_identifier(name: str) -> str:
    return f"(agent-identifier :name {FIPA.word_or_string(name)})"
