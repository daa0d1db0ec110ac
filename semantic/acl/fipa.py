"""FIPA-ACL strings, as JADE reads and writes them."""

from collections.abc import Mapping

from semantic._util.parse_errors import ParseError, shown
from semantic.errors import did_you_mean
from semantic.model import Json, Ontology

from .content_languages import WRAPPER, agent_identifier, with_nested_types, wrapper_of, write_sl
from .envelope import PERFORMATIVES, names_in
from .parameters import (
    STANDARD,
    Written,
    add_parameter,
    language_of,
    one_or_list,
    own_parameter,
    plain_parameters,
    read_content,
    write_content,
    written_own,
    written_standard,
)
from .s_expressions import FIPA, Expression, Group, slots, text_of


def read_fipa(group: Group, source: str) -> dict[str, Json]:
    if group.head not in PERFORMATIVES:
        hint = did_you_mean(group.head, PERFORMATIVES)
        raise ParseError(f"expected a FIPA performative, not {shown(group.head)}{hint}", group.start + 1)
    values: dict[str, Expression] = {}
    for keyword, value in slots(group.items[1:], fold_case=True).items():
        add_parameter(values, _parameter(keyword, value), value)
    message: dict[str, Json] = {"performative": group.head}
    if "sender" in values:
        message["sender"] = _agent(values["sender"], source)
    message |= {name: _agents(values[name], source) for name in ("receiver", "reply_to") if name in values}
    message |= plain_parameters(values, source)
    return message | read_content(message, values["content"], source, FIPA) if "content" in values else message


def _parameter(keyword: str, value: Expression) -> str:
    if keyword[:2].lower() == "x-":
        return own_parameter(keyword[2:])
    if keyword.lower() not in STANDARD:
        hint = did_you_mean(keyword, STANDARD) or "; the names of your own start with X-"
        raise ParseError(f"{shown(':' + keyword)} is not a FIPA parameter{hint}", value.start)
    return STANDARD[keyword.lower()]


def _agents(expression: Expression, source: str) -> str | list[str]:
    if isinstance(expression, Group) and expression.head == "set":
        return one_or_list([_agent(item, source) for item in expression.items[1:]])
    return _agent(expression, source)


def _agent(expression: Expression, source: str) -> str:
    """Only the name: the service delivers by inbox, and has no use for addresses or resolvers."""
    if isinstance(expression, Group) and expression.head == "agent-identifier":
        for keyword, value in slots(expression.items[1:], fold_case=True).items():
            if keyword.lower() == "name":
                return text_of(value, source)
    raise ParseError("expected (agent-identifier :name NAME)", expression.start)


def write_fipa(message: Mapping[str, Json], ontology: Ontology | None) -> str:
    parts = [message["performative"], f":sender {agent_identifier(message['sender'])}"]
    for name in ("receiver", "reply_to"):
        if message.get(name):
            parts.append(f":{name.replace('_', '-')} (set {' '.join(map(agent_identifier, names_in(message[name])))})")
    if message.get("content") is not None:
        written = write_content(message, FIPA, lambda content: _in_sl(message, content, ontology))
        parts.append(f":content {written.text}")
        message = {**message, "language": written.language}
        if language_of(message) == "sl" and isinstance(written.means, dict) and wrapper_of(message):
            del message[WRAPPER]
    parts += written_standard(message, FIPA)
    parts += (f":X-{keyword} {value}" for keyword, value in written_own(message, FIPA))
    return f"({' '.join(parts)})"


def _in_sl(message: Mapping[str, Json], content: dict[str, Json], ontology: Ontology | None) -> Written:
    typed = with_nested_types(content, ontology) if ontology else content
    language = message["language"] if language_of(message) == "sl" else "fipa-sl"
    return Written(language, FIPA.quote(write_sl(message, typed)), typed)
