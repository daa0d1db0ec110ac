"""Envelopes as FIPA-ACL strings, which JADE reads and writes, and as KQML, whose performatives map to FIPA's."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from semantic._util.parse_errors import ParseError, shown
from semantic.errors import did_you_mean
from semantic.model import Json, Ontology

from .content import Written, read_content, write_content
from .envelope import PERFORMATIVES, names_in
from .languages import language_of
from .notations import LISP, for_message
from .parameters import (
    AGENTS,
    STANDARD,
    add_parameter,
    one_or_list,
    own_parameter,
    plain_parameters,
    written_own,
    written_standard,
)
from .s_expressions import FIPA, KQML, Atom, Expression, Group, is_nil, slots, text_of
from .sl import agent_identifier, agent_name, parts_of, with_nested_types, write_sl

OntologyOf: TypeAlias = Callable[[str], Ontology | None]
"""Gives the ontology that an agent speaks."""


def read_fipa(group: Group, source: str, ontology_of: OntologyOf | None) -> dict[str, Json]:
    if group.head not in PERFORMATIVES:
        hint = did_you_mean(group.head, PERFORMATIVES)
        raise ParseError(f"expected a FIPA performative, not {shown(group.head)}{hint}", group.start + 1)
    values: dict[str, Expression] = {}
    for keyword, value in slots(group.items[1:], fold_case=True).items():
        add_parameter(values, _fipa_parameter(keyword, value), value)
    message: dict[str, Json] = {"performative": group.head}
    if "sender" in values:
        message["sender"] = agent_name(values["sender"], source)
    message |= {name: _fipa_agents(values[name], source) for name in ("receiver", "reply_to") if name in values}
    message |= plain_parameters(values, source)
    if "content" in values:
        message |= read_content(message, values["content"], source, FIPA, _senders_ontology(message, ontology_of))
    return message


def _senders_ontology(message: Mapping[str, Json], ontology_of: OntologyOf | None) -> Ontology | None:
    sender = message.get("sender")
    return ontology_of(sender) if ontology_of and isinstance(sender, str) else None


def _fipa_parameter(keyword: str, value: Expression) -> str:
    if keyword[:2].lower() == "x-":
        return own_parameter(keyword[2:])
    if keyword.lower() not in STANDARD:
        hint = did_you_mean(keyword, STANDARD) or "; the names of your own start with X-"
        raise ParseError(f"{shown(':' + keyword)} is not a FIPA parameter{hint}", value.start)
    return STANDARD[keyword.lower()]


def _fipa_agents(expression: Expression, source: str) -> str | list[str]:
    if isinstance(expression, Group) and expression.head == "set":
        return one_or_list([agent_name(item, source) for item in expression.items[1:]])
    return agent_name(expression, source)


def write_fipa(message: Mapping[str, Json], ontology: Ontology | None) -> str:
    parts = [message["performative"], f":sender {agent_identifier(message['sender'])}"]
    for name in ("receiver", "reply_to"):
        if message.get(name):
            parts.append(f":{name.replace('_', '-')} (set {' '.join(map(agent_identifier, names_in(message[name])))})")
    if message.get("content") is not None:
        written = write_content(message, FIPA, lambda content: _in_sl(message, content, ontology))
        parts.append(f":content {written.text}")
        message = {**message, "language": written.language}
        if language_of(message) == "sl" and isinstance(written.means, dict):
            message |= dict.fromkeys(parts_of(message))
    parts += written_standard(message, FIPA)
    parts += (f":X-{keyword} {value}" for keyword, value in written_own(message, FIPA))
    return f"({' '.join(parts)})"


def _in_sl(message: Mapping[str, Json], content: dict[str, Json], ontology: Ontology | None) -> Written:
    typed = with_nested_types(content, ontology) if ontology else content
    language = message["language"] if language_of(message) == "sl" else "fipa-sl"
    return Written(language, FIPA.quote(write_sl(message, typed)), typed)


ORIGINAL = "x_kqml"
"""The parameter that keeps a KQML performative which can't be recovered from its FIPA counterpart."""

_TO_KQML = {
    "inform": "tell",
    "request": "achieve",
    "query-if": "ask-if",
    "query-ref": "ask-one",
    "disconfirm": "deny",
    "refuse": "sorry",
    "not-understood": "error",
}
# KQML's performatives are an open set, so FIPA's others keep their names.
_TO_FIPA = (
    {name: name for name in PERFORMATIVES}
    | {kqml: fipa for fipa, kqml in _TO_KQML.items()}
    | {"ask-all": "query-ref", "reply": "inform"}
)


def read_kqml(group: Group, source: str, ontology_of: OntologyOf | None) -> dict[str, Json]:
    values: dict[str, Expression] = {}
    for keyword, value in slots(group.items[1:], fold_case=True).items():
        add_parameter(values, STANDARD.get(keyword.lower()) or own_parameter(keyword.lower().removeprefix("x-")), value)
    values = {name: value for name, value in values.items() if name.startswith("x_") or not is_nil(value)}
    message: dict[str, Json] = {"performative": _kqml_performative(group)}
    message |= {name: _kqml_agents(values[name], source) for name in AGENTS if name in values}
    message |= plain_parameters(values, source)
    if group.head in ("ask-all", "reply", "request"):
        message[ORIGINAL] = group.head
    ontology = _senders_ontology(message, ontology_of)
    if ontology and message.get("ontology") == ontology.name.upper():
        message["ontology"] = ontology.name
    if "content" in values:
        message |= read_content(message, values["content"], source, KQML, ontology)
    return message


def _kqml_performative(group: Group) -> str:
    if group.head not in _TO_FIPA:
        hint = did_you_mean(group.head, _TO_FIPA) or f"; use one of FIPA's, or {', '.join(_TO_KQML.values())}"
        raise ParseError(f"the performative {shown(group.head)} has no counterpart in FIPA{hint}", group.start + 1)
    return _TO_FIPA[group.head]


def _kqml_agents(expression: Expression, source: str) -> str | list[str]:
    if isinstance(expression, Atom):
        return expression.text
    if any(isinstance(item, Group) for item in expression.items) or expression.head == "agent-identifier":
        raise ParseError("KQML names an agent by a word; agent-identifier belongs to FIPA-ACL", expression.start)
    return one_or_list([text_of(item, source) for item in expression.items])


def write_kqml(message: Mapping[str, Json]) -> str:
    performative, original = message["performative"], message.get(ORIGINAL)
    parts: list[str] = [_TO_KQML.get(performative) or performative]
    if isinstance(original, str) and _TO_FIPA.get(original) == performative:
        parts, message = [original], {**message, ORIGINAL: None}
    parts += (
        f":{name.replace('_', '-')} {_written_kqml_agents(message[name])}" for name in AGENTS if message.get(name)
    )
    if message.get("content") is not None:
        language = message["language"] if language_of(message) == "lisp" else None
        notation = for_message(LISP, message)
        written = write_content(message, KQML, lambda content: Written(language, notation.write(content), content))
        parts.append(f":content {written.text}")
        message = {**message, "language": written.language}
    parts += written_standard(message, KQML)
    for keyword, value in written_own(message, KQML):
        needs_prefix = keyword.lower() in STANDARD or keyword.lower().startswith("x-") or not keyword
        parts.append(f":{'x-' if needs_prefix else ''}{keyword} {value}")
    return f"({' '.join(parts)})"


def _written_kqml_agents(agents: str | list[str]) -> str:
    names = names_in(agents)
    return KQML.word_or_string(names[0]) if len(names) == 1 else f"({' '.join(map(KQML.quote, names))})"
