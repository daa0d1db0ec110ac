"""What the `language` and `encoding` of a message, or a media type, say of its text."""

import codecs
import re
from collections.abc import Mapping
from typing import Literal, TypeAlias

from semantic.model import Json

Language: TypeAlias = Literal["", "json", "sl", "lisp", "prose", "other"]

# ISO 639-1, but for the codes that also name a formal language, such as `sl` and `ts`.
_CODES = """af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu ha he hi hr hu hy id is it ja ka
    kk km kn ko la lb lo lt lv mk mn mr ms mt my nb ne nl nn no pa pl pt ro ru si sk so sq sr sv sw ta te th tl tr uk ur
    uz vi yo zh zu eng deu ger fra fre spa ita por nld rus zho jpn kor ara hin"""
_NAMES = """arabic bengali bulgarian catalan chinese croatian czech danish deutsch dutch english español finnish
    français french german greek hebrew hindi hungarian indonesian italian japanese korean mandarin norwegian persian
    polish portuguese português romanian russian serbian slovak slovenian spanish swahili swedish tamil thai turkish
    ukrainian urdu vietnamese"""
_NATURAL = re.compile(rf"(?:{'|'.join(_CODES.split())})(?:[-_](?:[a-z]{{2}}|[0-9]{{3}}|han[st]|latn|cyrl))*")
_PROSE = {*_NAMES.split(), "text", "txt", "plain", "string", "natural", "markdown", "text/plain", "text/markdown"}
_PROSE |= {"plaintext", "freetext", "naturallanguage", "plainenglish"}
_JSON = re.compile(r".*json(?:-?ld)?")
_SL = re.compile(r"(?:fipa[-_ ]?)?sl[012]?")
_DATA_TYPE = re.compile(
    r"(?:application|text)/(?!xhtml)(?:.*(?:json|xml|yaml|toml)(?:-seq|l)?|turtle|n3|n-triples|trig)"
)
_PLAIN_ENCODINGS = ("string", "text", "plain", "none", "identity", "fipa.acl.rep.string.std")


def language_of(message: Mapping[str, Json]) -> Language:
    """Empty where the message names none. `prose` is plain text or a natural language."""
    name = _bare(message.get("language") or "")
    if not name:
        return ""
    if _JSON.fullmatch(name):
        return "json"
    if _SL.fullmatch(name):
        return "sl"
    if name in ("kif", "fipa-kif", "kqml", "lisp"):
        return "lisp"
    return "prose" if re.sub("[-_ ]", "", name) in _PROSE or _NATURAL.fullmatch(name) else "other"


def holds_data(media_type: str) -> bool:
    """Whether it is a format for records, such as JSON, XML or YAML.

    >>> holds_data("application/ld+json; charset=utf-8"), holds_data("image/svg+xml")
    (True, False)
    """
    return _DATA_TYPE.fullmatch(_bare(media_type)) is not None


def packing_of(message: Mapping[str, Json]) -> str | None:
    """The encoding that the message names, such as Base64, where that is more than a character set."""
    named = (value for name, value in message.items() if name.lower() in ("encoding", "x_jade_encoding"))
    return next((name for name in named if isinstance(name, str) and not _is_character_set(name)), None)


def _is_character_set(name: str) -> bool:
    try:
        return name.lower() in _PLAIN_ENCODINGS or codecs.lookup(name)._is_text_encoding
    except (LookupError, ValueError):
        return False


def _bare(name: str) -> str:
    return name.partition(";")[0].strip().lower()
