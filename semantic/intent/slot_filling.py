"""Assigns the values in a request to a concept's fields, where that takes no guess."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from semantic.matching.words import Phrase, opposite_words, phrase_key, split_words, stem, words_of
from semantic.model import Field, Json, Kind

from . import english
from .concept_fit import ConceptFit
from .english import bundled_background
from .mentions import Mention, SlotValue, find_mentions, slot_value_of

# A word before a value may stand for a word of its field's name.
_CUES = {
    "from": "source origin start sender since",
    "to": "target destination end recipient until",
    "into": "target destination output",
    "within": "maximum timeout limit radius",
    "most": "maximum limit",
    "under": "maximum limit",
    "below": "maximum limit",
    "least": "minimum",
    "over": "minimum",
    "above": "minimum",
    "by": "deadline due",
    "in": "delay",
    "every": "interval period",
    "called": "name title",
    "named": "name title",
    "titled": "title subject",
    "saying": "text body message content",
}
# These only lead to a value. Any other changes its meaning (`by 5 °C`, `under "tmp"`), and so must be a cue.
_PLAIN_PREPOSITIONS = {
    "url": {"on", "from", "of", "at", "in", "for"},
    "email": {"to", "with", "for"},
    "time": {"at", "on", "for"},
    "number": {"to", "at", "for", "of"},
    "quotation": {"of", "for"},
    "word": {"to", "into", "in", "as", "with", "for", "of", "using"},
}
_CUE_WORDS = 4
_SENTENCE_PART = re.compile(r"[,;.!?]")
_UP_TO = re.compile(r"\bup to\b", re.IGNORECASE)
# Signs such as `<`, `~` and `−` change a value, and so may a dash that stands alone.
_SIGN = re.compile(r"""!=|(?<!\w)-|[^\w\s.,;:!?'"’“”()#=-]""")
# Above what the model alone can say: to it, `German` is nearly `French`.
_EXPLAINED = 0.85


@dataclass(frozen=True, slots=True)
class FilledSlot:
    field: Field
    slot_value: SlotValue
    cues: frozenset[str]


class SlotFilling:
    """The values that a request gives for one concept's fields, and the words and values that fit none."""

    def __init__(self, text: str, fit: ConceptFit) -> None:
        self._text, self._fit = text, fit
        self._fields = fit.entry.concept.fields
        self._named = {stem(word) for name in fit.entry.names for word in name}
        self.placed: list[FilledSlot] = []
        mentions = find_mentions(text)
        self._mentions = sorted([*mentions, *self._choices(_blanked(text, mentions))], key=lambda each: each.start)
        end, waiting = 0, []
        for mention in self._mentions:
            # A unit that an earlier number took is no value of its own.
            if mention.start >= end:
                before = text[end : mention.start]
                slot_value = self._place(mention, before)
                waiting += [] if slot_value else [(mention, before)]
                end = (slot_value or mention).end
        # In `move "a" to "b"`, one field is left for "a" once "b" has its place.
        self.unplaced = [text[each.start : each.end] for each, before in waiting if not self._place(each, before)]

    @property
    def values(self) -> dict[str, Json]:
        given: dict[Field, list[Json]] = {}
        for each in self.placed:
            given.setdefault(each.field, []).append(each.slot_value.value)
        return {own.name: found if own.value.demands_array or found[1:] else found[0] for own, found in given.items()}

    @property
    def missing(self) -> list[Field]:
        return [own for own in self._fields if own.required and own.name not in self.values]

    @property
    def unread(self) -> list[str]:
        """The words and signs that neither ask for the concept nor lead to a value, and so would be lost."""
        rest = _blanked(self._text, [*self._mentions, *(each.slot_value for each in self.placed)])
        cues = {cue for each in self.placed for cue in each.cues}
        empty = {root for own in self._fields if own.name not in self.values for root in _names(own)} - self._named

        is_at_once = not english.AT_ONCE.isdisjoint(words_of(english.with_now(self._fit.entry.description)))

        def is_lost(word: str) -> bool:
            if word in english.AT_ONCE and is_at_once:
                return False
            if word in english.VAGUE_TIMES or word in english.SELECTORS or word.isdigit():
                return True
            return word not in english.FUNCTION_WORDS and (stem(word) in empty or not self._asks(word))

        words = [word for word in words_of(english.with_now(rest)) if word not in cues and is_lost(word)]
        return list(dict.fromkeys([*words, *self._references(rest), *_SIGN.findall(rest)]))

    def _references(self, rest: str) -> Iterator[str]:
        """Small words that stand for a value which the request does not give: `with him`, `my issues`, `that door`."""
        has_room = any(own.name not in self.values and own.value.element.kind is Kind.TEXT for own in self._fields)
        words = words_of(rest)
        for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
            if word in english.PERSONS and before in english.PREPOSITIONS - {"for"}:
                yield f"{before} {word}"
            elif has_room and (word in english.POSSESSIVES or (word in english.DEMONSTRATIVES and not self.placed)):
                yield word
            elif before in ("a", "an") and after == "of" and english.is_carrier(word):
                yield f"{before} {word} of"

    def _asks(self, word: str) -> bool:
        request = self._fit.request
        # The verb was checked when the concept was accepted, and `this voicemail` only points at what is handed over.
        is_handed = request.object[-1:] == (word,) and word in request.handed
        if word not in request.words or word in request.verb or is_handed:
            return True
        return self._fit.explains_thing((word,)) >= _EXPLAINED

    def _choices(self, text: str) -> Iterator[Mention]:
        """Values of the concept's enumerations, unless they are the request's own words: `it` is not Italian."""
        choices = (choice.value for own in self._fields for choice in own.value.element.choices or ())
        found = set()
        for words in {words for choice in choices if isinstance(choice, str) and (words := split_words(choice))}:
            if not all(word in english.FUNCTION_WORDS or stem(word) in self._named for word in words):
                form = r"[\s_-]*".join(map(re.escape, words))
                found |= {each.span() for each in re.finditer(rf"(?<!\w){form}(?!\w)", text, re.IGNORECASE)}
        longest_first = sorted(found, key=lambda span: (span[0], -span[1]))
        yield from (Mention("word", text[start:end], start, end) for start, end in longest_first if start)

    def _place(self, mention: Mention, before: str) -> SlotValue | None:
        """Gives a value to the one field that can be meant, if there is one."""
        near = words_of(_UP_TO.sub("under", _SENTENCE_PART.split(before)[-1]))[-_CUE_WORDS:]
        options = [
            FilledSlot(own, slot_value, self._cues(own, near, mention, slot_value))
            for own in self._fields
            if (slot_value := slot_value_of(mention, self._text, own))
        ]
        meant = self._meant([each for each in options if self._agrees(each, near, mention)], mention)
        if len(meant) == 1 and self._is_free(meant[0].field):
            self.placed += meant
            return meant[0].slot_value
        return None

    def _agrees(self, option: FilledSlot, near: Phrase, mention: Mention) -> bool:
        """Whether the words before a value allow it for this field: `from French` gives no target language."""
        last = _last_preposition(near)
        if not last:
            return True
        phrase = (last, *takewhile(lambda word: word != last, reversed(near)))
        is_plain = last in _PLAIN_PREPOSITIONS[mention.kind] or last in self._fit.entry.own_names[0]
        is_opposed = opposite_words(last.replace("into", "to"), " ".join(words_of(option.field.name)))
        return (is_plain or not option.cues.isdisjoint(phrase)) and not is_opposed

    def _meant(self, options: list[FilledSlot], mention: Mention) -> list[FilledSlot]:
        if most := max((len(each.cues) for each in options), default=0):
            return [each for each in options if len(each.cues) == most]
        # With no word that points to a field, only one that lists the value, or must be filled, can be meant.
        if mention.kind == "word":
            return options
        wanting = (each for each in options if each.field.required and self._is_free(each.field))
        return [each for each in wanting if not self._counted(mention, each.slot_value)]

    def _counted(self, mention: Mention, slot_value: SlotValue) -> Phrase:
        """The word for what a bare number counts, as in `3 copies`."""
        if mention.kind != "number" or slot_value.end > mention.end:
            return ()
        return english.content_words(words_of(_SENTENCE_PART.split(self._text[slot_value.end :], maxsplit=1)[0])[:1])

    def _is_free(self, own: Field) -> bool:
        return own.value.kind is Kind.LIST or all(each.field != own for each in self.placed)

    def _cues(self, own: Field, near: Phrase, mention: Mention, slot_value: SlotValue) -> frozenset[str]:
        """The words beside a value that point to this field."""
        names, last = _names(own), _last_preposition(near)
        # The concept's own words point to a field only right before the value: `issue 3`, but not `3 issues`.
        beside = [*english.content_words(near), *self._counted(mention, slot_value)]
        words = {last, *near[-1:], *(word for word in beside if stem(word) not in self._named)}
        return frozenset(word for word in words if names & {*map(stem, [word, *_CUES.get(word, "").split()])})


def _last_preposition(words: Phrase) -> str:
    return next((word for word in reversed(words) if word in english.PREPOSITIONS), "")


def _names(own: Field) -> set[str]:
    """The stems of a field's name and of its one-word synonyms."""
    synonyms = {phrase[0] for phrase in bundled_background().synonyms(phrase_key(own.name)) if len(phrase) == 1}
    return {*map(stem, words_of(own.name)), *synonyms}


def _blanked(text: str, parts: Iterable[Mention | SlotValue]) -> str:
    characters = list(text)
    for part in parts:
        characters[part.start : part.end] = " " * (part.end - part.start)
    return "".join(characters)
