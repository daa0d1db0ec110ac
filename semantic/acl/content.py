"""The content of a message, read from its text by the language that it names or looks like, and written back."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from semantic._util.json_codec import parse_json, write_json
from semantic._util.parse_errors import ParseError, shown
from semantic.errors import Code, SemanticError
from semantic.model import Json, Ontology

from .java_numbers import read_java_numbers
from .languages import language_of, packing_of
from .lisp_words import settle_words
from .notations import LISP, VARIABLES, EncodeError, variables_in
from .s_expressions import FIPA, KQML, Atom, Expression, Group, Syntax, scan_group, text_of
from .sl import WRAPPER, is_plain_reason, read_sl

# How content that names no language begins, where it is more than text.
_LIKE_JSON = re.compile(r'\s*+(?:[\[\s]*+\{\s*"|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?\s*\Z)')
_LIKE_SL = re.compile(r"\s*\(\s*(?:\(\s*[A-Za-z=]|[A-Za-z][\w-]*\s+:\w)")
_LIKE_SLOTS = re.compile(r"\(\S+\s+:\w|\(\(")


def read_content(
    envelope: Mapping[str, Json], expression: Expression, source: str, syntax: Syntax, ontology: Ontology | None = None
) -> dict[str, Json]:
    """`content`, and any parameter that goes with it. `ontology` is the sender's."""
    text, language = text_of(expression, source), language_of(envelope)
    if isinstance(expression, Group):
        in_sl = language == "sl" or (syntax is FIPA and language != "lisp")
        found = _from_group(envelope, expression, source, ontology, in_sl=in_sl)
    elif syntax is KQML and _is_t(expression) and language in ("", "lisp"):
        found = {"content": True}
    else:
        try:
            found = _from_text(envelope, text, ontology, in_kqml=syntax is KQML)
        except ParseError as error:
            raise type(error)(_placed(error), expression.start) from None
    if found and language and isinstance(found["content"], str):
        # What the language held was text, which must not be read a second time.
        found["language"] = "text"
    return found or {"content": text}


def read_declared(message: Mapping[str, Json], ontology: Ontology | None) -> dict[str, Json] | None:
    """What an envelope's text holds in the language that it names, as `read_content` gives it. None for free text.

    Raises where the text is more than free text, and can't be read.
    """
    text, language = message["content"], language_of(message)
    if packing := packing_of(message):
        detail = f"content in the encoding {shown(packing)} can't be checked; send it decoded, or as a concept's field"
        raise SemanticError(Code.AMBIGUOUS_CONTENT, detail)
    if language == "other":
        detail = (
            f"content in the language {shown(message['language'])} can't be checked; "
            "send it as JSON, SL or KIF, or name the language text if it is free text"
        )
        raise SemanticError(Code.AMBIGUOUS_CONTENT, detail)
    try:
        return _from_text(message, text, ontology) if language else None
    except ParseError as error:
        raise SemanticError(error.code, f"{_placed(error)}; free text takes the language text") from None


def is_free_text(message: Mapping[str, Json]) -> bool:
    with suppress(SemanticError):
        return isinstance(message.get("content"), str) and read_declared(message, None) is None
    return False


def _placed(error: ParseError) -> str:
    return f"in the content, at character {error.offset + 1}: {error.detail}"


def _is_t(atom: Atom) -> bool:
    return not atom.quoted and atom.text.lower() == "t"


def _from_text(
    envelope: Mapping[str, Json], text: str, ontology: Ontology | None, *, in_kqml: bool = False
) -> dict[str, Json] | None:
    """None for text that holds no more than text."""
    language = language_of(envelope)
    if language in ("prose", "other") or packing_of(envelope):
        return None
    if language == "json" or _LIKE_JSON.match(text):
        return {"content": parse_json(text)}
    if not (text.lstrip().startswith("(") if language else _LIKE_SL.match(text)):
        if language and (inner := _LIKE_SLOTS.search(text)):
            raise ParseError("other text comes before the expression", inner.start())
        return None
    start = text.index("(")
    in_lisp = language == "lisp" or (in_kqml and not language and not text[start + 1 :].lstrip().startswith("("))
    group = scan_group(text, start, KQML if in_lisp else FIPA)
    if text[group.end :].strip():
        raise ParseError("more text follows the expression", group.end)
    return _from_group(envelope, group, text, ontology, in_sl=not in_lisp)


def _from_group(
    envelope: Mapping[str, Json], group: Group, source: str, ontology: Ontology | None, *, in_sl: bool
) -> dict[str, Json] | None:
    if is_plain_reason(envelope, group):
        return None
    found = read_sl(envelope, group, source) if in_sl else {"content": LISP.read(group)}
    bound = found.get(WRAPPER, "").split()
    if free := [name for name in variables_in(found["content"], group.start) if name not in bound]:
        found[VARIABLES] = " ".join(free)
    return found | (
        read_java_numbers(found["content"]) if in_sl else {"content": settle_words(found["content"], ontology)}
    )


@dataclass(frozen=True, slots=True)
class Written:
    language: str | None
    text: str
    """The value of `:content`, quotes and all."""
    means: Json


def write_content(
    message: Mapping[str, Json], syntax: Syntax, write_object: Callable[[dict[str, Json]], Written]
) -> Written:
    """In the format's own notation where that reads back the same, else as JSON."""
    content, language, in_json = message["content"], message.get("language"), language_of(message) == "json"
    with suppress(EncodeError, ParseError, RecursionError):
        written = None
        if isinstance(content, dict) and not in_json:
            written = write_object(content)
        # JADE would miscount the only form of other text that ends in a backslash.
        elif isinstance(content, str) and (content.isascii() or not content.endswith("\\")):
            found = _from_text(message, content, None) if language else None
            written = Written(language, syntax.quote(content), found["content"] if found else content)
        if written and _reads_back(message, written, syntax):
            return written
    return Written(language if in_json else "json", syntax.quote(write_json(content)), content)


def _reads_back(message: Mapping[str, Json], written: Written, syntax: Syntax) -> bool:
    source, meant = f"({written.text})", written.means
    if isinstance(meant, dict) and "type" not in meant:
        meant = {"type" if name == "@type" else name: value for name, value in meant.items()}
    envelope = {**message, "language": written.language}
    return bool(read_content(envelope, scan_group(source, 0, syntax).items[0], source, syntax)["content"] == meant)
