"""Signs in two flags' words that they have opposite senses, so that true in one must become false in the other."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .words import opposite_words, phrase_key, split_words, stem

_NEGATIVE = frozenset(
    phrase_key("no not non never none without dont cannot except off")
    + phrase_key("disable deactivate inactive disallow deny forbid prohibit prevent block ban refuse reject")
    + phrase_key("exclude omit skip ignore bypass avoid suppress hide hidden conceal silent silence quiet mute")
    + phrase_key("unsubscribe optout insecure anonymous private optional closed locked readonly")
    + phrase_key("pause suspend stop archive dry sandbox test draft manual fail")
)
# As in `nocache` and `unlisted`, but for the common words that only begin so.
_NEGATIVE_PREFIX = re.compile(
    r"(?:no(?!t[aei]|de|rm|rth|is|min)|un(?!i[tqvfoc]|der|til)|dis(?!p[la]|co[uv]|t[ar]|k))..."
)
_CONTRACTION = re.compile(r"n['’]t\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.;]\s")
_FILLERS = frozenset(phrase_key("is") + phrase_key("has") + phrase_key("should flag"))


class FlagWords(NamedTuple):
    name: str
    description: str
    holders: str = ""
    """The names of the objects around it."""
    default: str | None = None

    @property
    def path(self) -> str:
        return f"{self.holders} {self.name}"

    @property
    def opening(self) -> str:
        return _SENTENCE_END.split(self.description)[0]


def sign_of_opposite_sense(one: FlagWords, other: FlagWords) -> str | None:
    """It errs towards finding one, since nothing in a message shows that a flag was turned round."""
    sign = next(_signs(one, other), None)
    return sign and f"{one.name} and {other.name} may mean the opposite of each other: {sign}"


def _signs(one: FlagWords, other: FlagWords) -> Iterator[str]:
    yield from _negated_once("name", one.path, other.path)
    if opposites := opposite_words(one.name, other.name):
        yield f"“{opposites[0]}” and “{opposites[1]}” are opposites"
    if set(phrase_key(one.name)) - _FILLERS == set(phrase_key(other.name)) - _FILLERS:
        # Between equal names, a later remark is no sign, nor is a word that repeats the name.
        yield from _negated_once("description", f"{one.path} {one.opening}", f"{other.path} {other.opening}")
        return
    yield from _negated_once("description", one.opening, other.opening)
    yield from _negated_once("description", one.description, other.description)
    if opposites := opposite_words(one.opening, other.opening):
        yield f"one description says “{opposites[0]}”, and the other “{opposites[1]}”"
    if {one.default, other.default} == {"true", "false"}:
        yield "their defaults differ"


def _negated_once(what: str, one: str, other: str) -> Iterator[str]:
    own, theirs = _negative_words(one), _negative_words(other)
    for each in sorted(own.keys() ^ theirs.keys()):
        yield f"only one {what} says “{(own | theirs)[each]}”"


def _negative_words(text: str) -> dict[str, str]:
    """By their stems."""
    words = split_words(_CONTRACTION.sub(" not", text))
    return {stem(each): each for each in words if stem(each) in _NEGATIVE or _NEGATIVE_PREFIX.match(each)}
