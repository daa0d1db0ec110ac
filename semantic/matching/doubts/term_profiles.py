"""The words of a term's names and description, and which of them another term never uses."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from semantic.model import MINTED, Concept, Kind, UnitBasis
from semantic.units import Unit, read_unit

from ..background import Background, is_action_verb
from ..names import head
from ..term_index import TermEntry, TermIndex, Via, description_of
from ..value_agreement import are_convertible, read_if_unit, unit_of
from ..words import STOP_WORDS, Phrase, phrase_key, read_rows, stem, words_of

Keys = frozenset[Hashable]
"""Stems, and the senses that runs of them have in the background ontology."""

PLAIN_WORDS = frozenset(stem(word) for (word,) in read_rows("plain-words.txt"))
# These fetch one thing and change nothing, so vendors use them for each other.
READING_VERBS = frozenset(phrase_key("get fetch retrieve obtain read show view display describe lookup"))
_CREATING = ("new", "open")
"""What a description may say for `create`, as in "opens a new ticket"."""

_UPPER_BOUNDS = frozenset(phrase_key("maximum limit"))
_LIST_ITEMS = frozenset(phrase_key("item entry record result element"))
_PROSE = frozenset(
    phrase_key("title headline subject caption summary description comment note remark label reason explanation")
)
_BREVITY = ("short", "brief", "concise", "line")
_LINK_FORMATS = ("uri", "uri-reference", "iri", "iri-reference")
_LINK_WORDS = ("address", "link", "url", "fetch", "download")
_QUANTITY_WORDS = {
    "s": "time duration length long take spend spent",
    "m": "size long",
    "kg": "mass weight heavy",
    "L": "amount volume",
    "K": "temperature hot warm",
    "m/s": "speed pace fast",
}
"""By a unit of each dimension, the words that say no more than that a value has this dimension."""

_TOKEN = regex.compile(r"(?<![\w.])-?\d+(?:\.\d+)?|\w+(?:['’]\w+)?|[,;:/()=%°.]")
# Phrases that say nothing. An example is kept, since it may be all that shows a notation.
# The `a` of "copy a to b" is no article.
_FILLER = regex.compile(
    r"\b(?:number of(?= )|how long|e\.g\.|i\.e\.|an?(?= (?!(?:to|into|from|and|or|with|by|is|over) ))|the)(?!\w)",
    regex.IGNORECASE,
)
_IDIOMS = regex.compile(
    r"""
      \b(?P<maximum>at\ most|up\ to|no\ more\ than|upper\ (?:limit|bound)|limit\ on|cap\ on|^(?:the\ )?most)\b
    | \b(?P<maximum>(?:longest|warmest|hottest|fastest|heaviest|widest|farthest)(?=\ that)|top(?=\ speed))\b
    | \b(?P<minimum>(?:shortest|coldest|slowest|lightest|narrowest)(?=\ that))\b
    | \b(?P<reason>why)\b
    | \b(?P<minimum>at\ least|no\ (?:less|fewer)\ than|lower\ (?:limit|bound))\b
    | \b(?P<width>how\ wide)\b
    | \b(?P<height>how\ (?:high|tall))\b
    | \b(?P<depth>how\ deep)\b
    | \b(?P<distance>how\ far)\b
    | \b(?P<weight>how\ heavy|weighs?)\b
    | \b(?P<after>later\ than)\b
    | \b(?P<before>earlier\ than|prior\ to)\b
    | (?P<not>n['’]t|(?<=\bcan)not)\b
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_SENTENCE_END = regex.compile(r"(?<=\w{2}[.!?])\s|\n\n")
_USUAL = 3
"""A usual word is in at least this many of a vendor's operations, and in at least one in this many."""
_LONGEST_RUN = 3
_LONGEST_UNIT = 4
_LONGEST_TEXT = 1500
_MANUAL = 200
"""Of a concept's description that is longer, only the first sentence is read."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word, a figure or a mark of punctuation."""

    written: str
    stem: str
    keys: Keys
    is_content: bool
    """False for punctuation, stop words and plain words."""

    @property
    def is_figure(self) -> bool:
        return self.stem[-1].isdigit()


class TermProfile:
    """One term's words and what follows from them, computed on first use."""

    def __init__(self, profiles: "TermProfiles", at: int) -> None:
        self.profiles, self._at = profiles, at
        self.entry: TermEntry = profiles.side.entries[at]
        term = self.entry.term
        self.text = description_of(term)[:_LONGEST_TEXT]
        if self.entry.is_concept and len(self.text) > _MANUAL:
            self.text = _SENTENCE_END.split(self.text, 1)[0]
        self.is_operation = (
            isinstance(term, Concept) and not term.nested and (term.iri.startswith(MINTED) or bool(term.fields))
        )
        values = [field.value.element for field in self.entry.uses]
        self.holds_numbers = any(value.is_numeric for value in values)
        self.holds_flags = any(value.kind is Kind.BOOLEAN for value in values)

    @cached_property
    def unit(self) -> Unit | None:
        """The unit by which the gate would convert it."""
        units = {unit_of(use) if use.unit and use.unit.basis != UnitBasis.HINTED else None for use in self.entry.uses}
        return units.pop() if len(units) == 1 else None

    @cached_property
    def implied(self) -> frozenset[str]:
        """Words that only repeat what its unit says."""
        fitting = (words for unit, words in _QUANTITY_WORDS.items() if self.is_in(read_unit(unit)))
        return frozenset(phrase_key(next(fitting, "")))

    def is_in(self, dimension: Unit) -> bool:
        return self.unit is not None and are_convertible(self.unit, dimension)

    @cached_property
    def holds_prose(self) -> bool:
        """Whether it holds text for people, which has no scale or notation."""
        name = self.entry.names[0]
        texts = [use.value.element.kind is Kind.TEXT for use in self.entry.uses]
        return bool(texts) and all(texts) and name.stems[head(name)] in _PROSE

    @cached_property
    def siblings(self) -> list["TermProfile"]:
        """The other fields of the concepts that use it."""
        side = self.profiles.side
        fields = {at for owner in self.entry.used_by for at in side.neighbours(Via.FIELDS, owner)}
        return [self.profiles[at] for at in sorted(fields - {self._at})]

    def shared_definitions(self, other: "TermProfile") -> Keys:
        """The words in which the background ontology defines what both are named."""
        background = self.profiles.background
        ours, theirs = (
            {sense for name in each.entry.names for sense in background.senses(name.stems)} for each in (self, other)
        )
        words = (word for sense in ours & theirs for word in self.profiles.read(background.definition(sense)))
        return frozenset(word.stem for word in words)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return self.profiles.read(self.text)

    @cached_property
    def words_but_unit(self) -> tuple[Word, ...]:
        return self.profiles.read(_without(self.unit, self.text)) if self.unit else self.words

    @cached_property
    def named(self) -> Keys:
        phrases = [name.stems for name in self.entry.names]
        return frozenset(key for phrase in phrases for keys in self.profiles.keys_of(phrase) for key in keys)

    @cached_property
    def mentioned(self) -> Keys:
        """The keys of its names, description and listed values, and of a concept's required fields."""
        listed = [str(choice.value) for use in self.entry.uses for choice in (use.value.element.choices or ())[:50]]
        if isinstance(self.entry.term, Concept):
            listed += [field.name for field in self.entry.term.fields if field.required]
            listed += _CREATING if self.entry.names[0].stems[0] == stem("create") else ()
        listed += _BREVITY if self.holds_prose else ()
        listed += _LINK_WORDS if any(use.value.element.format in _LINK_FORMATS for use in self.entry.uses) else ()
        return self.named.union(self.implied, *(word.keys for word in self.words), *map(phrase_key, listed))

    @cached_property
    def owner_names(self) -> Keys:
        return frozenset().union(*(each.named for each in self._owners))

    @cached_property
    def mentioned_by_owners(self) -> Keys:
        return self.owner_names.union(*(word.keys for each in self._owners for word in each.words))

    @cached_property
    def owner_verbs(self) -> frozenset[str]:
        """What its operations do, by their names."""
        firsts = (each.entry.names[0] for each in self._owners if each.is_operation)
        return frozenset(name.stems[0] for name in firsts if len(name.stems) > 1 and is_action_verb(name.words[0]))

    @cached_property
    def only_reads(self) -> bool:
        return self.is_operation and any(name.stems[0] in READING_VERBS for name in self.entry.names)

    def is_usual(self, word: Word) -> bool:
        """Whether the vendor says it of many operations, as one says `repository` and another `project`."""
        return self.is_operation and word.stem in self.profiles.usual_words and word != self.words[0]

    @property
    def _owners(self) -> list["TermProfile"]:
        side = self.profiles.side
        above = side.context(self._at) + side.neighbours(Via.HOLDERS, self._at)[:3]
        return [self.profiles[at] for at in above]


class TermProfiles(dict[int, TermProfile]):
    """The profiles of one side's terms, by position."""

    def __init__(self, side: TermIndex, background: Background) -> None:
        super().__init__()
        self.side, self.background = side, background
        self._read: dict[str, tuple[Word, ...]] = {}

    def __missing__(self, at: int) -> TermProfile:
        return self.setdefault(at, TermProfile(self, at))

    @cached_property
    def usual_words(self) -> frozenset[str]:
        operations = [each for at in self.side.concepts.tolist() if (each := self[at]).is_operation and each.text]
        counts = Counter(word for each in operations for word in set(phrase_key(each.text)))
        return frozenset(word for word, count in counts.items() if count >= max(_USUAL, len(operations) / _USUAL))

    @cached_property
    def brand(self) -> frozenset[str]:
        """A word that begins the names of most concepts, as a vendor's name may, and so sets none apart."""
        names = [self.side.entries[at].names[0] for at in self.side.concepts.tolist()]
        counts = Counter(name.words[0] for name in names if len(name.words) > 1)
        usual = (word for word, count in counts.items() if count >= max(_USUAL, len(names) / 2))
        return frozenset(stem(word) for word in usual if not is_action_verb(word))

    def read(self, text: str) -> tuple[Word, ...]:
        if text not in self._read:
            plain = _FILLER.sub(" ", _IDIOMS.sub(lambda idiom: f" {idiom.lastgroup}", text)).rstrip(". ")
            parts = [part for token in _TOKEN.findall(plain) for part in _parts(token)]
            keys = self.keys_of(tuple(stemmed for _, stemmed, _ in parts))
            self._read[text] = tuple(
                Word(written, stemmed, own, is_content)
                for (written, stemmed, is_content), own in zip(parts, keys, strict=True)
            )
        return self._read[text]

    def keys_of(self, stems: Phrase) -> list[Keys]:
        """For each stem: itself, and the senses of the runs that it is in."""
        keys: list[set[Hashable]] = [{each, *_equivalents(each)} for each in stems]
        for start in range(len(stems)):
            for end in range(start + 1, min(start + _LONGEST_RUN, len(stems)) + 1):
                if senses := self.background.senses(stems[start:end]):
                    for own in keys[start:end]:
                        own.update(senses)
        return [frozenset(own) for own in keys]


def _equivalents(stemmed: str) -> Iterator[Hashable]:
    yield from (group for group in (READING_VERBS, _UPPER_BOUNDS, _LIST_ITEMS) if stemmed in group)
    if stemmed.endswith("eri"):  # The stemmer keeps `delivery` apart from `deliver`.
        yield stem(stemmed.removesuffix("i"))


def unexplained(words: Iterable[Word], known: Keys) -> list[Word]:
    return [word for word in words if word.is_content and known.isdisjoint(word.keys)]


def quoted(words: Sequence[str], most: int = 5) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(f"“{word[:40]}”" for word in distinct[:most]) + (" and more" if len(distinct) > most else "")


@lru_cache(maxsize=2**15)
def _parts(token: str) -> tuple[tuple[str, str, bool], ...]:
    """A token's words: each as written, its stem, and whether it is a content word."""
    if not any(map(str.isalpha, token)):
        return ((token, token, token[-1].isdigit() or token == "%"),)
    if token in ("a", "A"):
        return ((token, "a", True),)
    words = words_of(token)
    return tuple((token, stem(word), word not in STOP_WORDS and stem(word) not in PLAIN_WORDS) for word in words)


def _without(unit: Unit, text: str) -> str:
    """The text less the words that name this very unit. After `per` they name another."""
    for start, end in _runs(text):
        if not text[:start].rstrip().endswith(("per", "/")) and read_if_unit(text[start:end]) == unit:
            return text[:start] + _without(unit, text[end:])
    return text


def _runs(text: str) -> Iterator[tuple[int, int]]:
    spans = [match.span() for match in regex.finditer(r"[^\s,;:().]+", text)]
    for at, (start, _) in enumerate(spans):
        yield from ((start, end) for _, end in reversed(spans[at : at + _LONGEST_UNIT]))
