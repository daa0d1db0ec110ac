"""Words that stand where a unit would: the `min` of `cook_min`, the "ether" of "Value in ether".

Alone, such a word says nothing. It is a hint once the other side of a mapping has a rival to it.
"""

import re
from dataclasses import dataclass, replace

from ..unit import Unit
from ..vocabularies import unit_or_none
from .unit_hints import MEASURES, first_sentence, is_plural, is_prose, pattern, readings, topics_of, words_of

_MEASURES = MEASURES | {"temperature", "figure"}
_NAME = r"(?P<name> [^\W\d_][\w-]* (?:\s[^\W\d_]+)?? )"
_END = r"(?= [.!?]?$ | \s?[,;:()] | \.\s | \s(?:of|for|to|from|at|since|per|that|which|with|on|by|if|when|or|and)\b )"
_NO_DETERMINER = r"(?! (?:the|an?|this|that|these|those|its|all|any|each|every|one|your|their|our|which)\b )"
_STATED = pattern(
    rf"""(?: \b (?:expressed|measured|denominated|counted|priced|quoted) \s in \s | \bin\sunits\sof\s
           | \b (?:units?|denomination) \s? [:=] \s? ) {_NO_DETERMINER} {_NAME} {_END}"""
)
_IN = pattern(rf"(?<!-) \bin\s {_NO_DETERMINER} {_NAME} {_END}")
_BRACKET = pattern(r"(?<!\S) [(\[] (?P<name> [^\W\d_]+ ) [)\]]")
_LETTERS = re.compile(r"[^\W\d_]+")
_BEFORE_ANY_UNIT = pattern(r"\bin\s | [(\[,:;]")
_DETERMINERS = ("all", "any", "both", "each", "its", "many", "most", "no", "not", "other", "some", "their", "these")
_ALSO_UNITS = ("all", "top", "try", "one", "are", "as", "us", "min", "second", "turn", "hand", "in", "n/a", "var")
_ONLY_A_VERB = pattern(r"\.\s (?:(?:measured|expressed|given|specified|reported)\s)? $")
_ANY_UNITS = ("units", "steps", "counts")
_SET_APART = re.compile(r"[_\s-]([^\W\d_]+)$")
_PLACE = pattern(
    r"""(?= (?P<lead> (?<!-) \b (?:in|(?<!such\s)as|number\sof) \s | \bunits? \s?[:=]\s? | (?<!\S) [(\[] | ,\s )
            (?P<name> [^\s,;:()\[\]]+? (?:\s[^\s,;:()\[\]]+?){0,2}? )
            (?: [.!?]?$ | \s?[,;:()\[\]] | \.\s | \s(?:of|for|to|from|at|since|as)\b ) )"""
)
# °Bx, Nm³/h, mg%, kWp, degrees Plato, story points. But not and/or, or a path.
_SHAPE_OF_A_UNIT = re.compile(
    r"(?:[^\W\d]{1,4} )?[^\W\d]{1,4}(?:\^?[23])?(?:(?<!and)/(?!or)[^\W\d]{1,4}(?:\^?[23])?)+"
    r"|°[^\W\d]+|[^\W\d]{1,3}%|%[^\W\d_]{2,4}|[kmμ][A-Z][a-z]{1,2}"
    r"|(?i:degrees? \w+|(?:\w+ ){1,2}(?:units|points|counts))"
)


@dataclass(frozen=True, slots=True)
class Candidate:
    written: str
    clue: str
    readings: frozenset[Unit]
    """The units that it may stand for."""
    follows_measure: bool
    """Whether it comes after a word such as "amount" or "length"."""
    is_ordinary: bool = False
    """Whether it is also a common word in fields, as `min` is."""
    weak_lead: str = ""
    """What comes before it, where only its place suggests a unit: it is a plural or an abbreviation, and no more."""

    @property
    def key(self) -> str:
        return _key(self.written)

    @property
    def names_a_unit(self) -> bool:
        return not self.is_ordinary and any(not unit.is_counted or unit.symbol.isupper() for unit in self.readings)

    @property
    def is_of_measure(self) -> bool:
        return self.follows_measure or (self.names_a_unit and len(self.written) > 1)


@dataclass(frozen=True, slots=True)
class PossibleUnits:
    """Those of one field."""

    name: tuple[str, ...] = ()
    subject: frozenset[str] = frozenset()
    """The words for what the field is."""
    suffix: Candidate | None = None
    phrase: Candidate | None = None

    @property
    def clue(self) -> str:
        found = (each for each in (self.suffix, self.phrase) if each and (each.readings or not each.is_ordinary))
        return " and ".join(each.clue for each in found)

    def of_measures(self) -> "PossibleUnits":
        suffix, phrase = (each if each and each.is_of_measure else None for each in (self.suffix, self.phrase))
        return replace(self, suffix=suffix, phrase=phrase)

    def are_rivalled_by(self, other: "PossibleUnits", units: tuple[Unit, ...], *, gives_size: bool) -> bool:
        """`units` are those that the other side hints at, and `gives_size` says whether it hints at any or a factor."""
        theirs = [each for each in (other.suffix, other.phrase) if each]
        rivals = {*units, *(unit for each in theirs for unit in each.readings)}
        for own in filter(None, (self.suffix, self.phrase)):
            if namesakes := [each for each in theirs if each.key == own.key]:
                if all(_case_tells_apart(own, each) for each in namesakes):
                    return True
            elif own.readings & rivals:
                continue
            elif any(unit.measures_like(rival) for unit in own.readings for rival in rivals):
                return True
            elif not (own.is_ordinary or own.key in other.subject):
                has_rival = self._suffix_has_rival if own is self.suffix else self._phrase_has_rival
                if has_rival(own, other, gives_size):
                    return True
        return False

    def _phrase_has_rival(self, own: Candidate, other: "PossibleUnits", gives_size: bool) -> bool:
        suffix, phrase = other.suffix, other.phrase
        if own.weak_lead:
            # "Number of hits" is no rival to "Number of results", as "Loudness (sones)" is to "Loudness (phons)".
            is_parallel = phrase and phrase.weak_lead == own.weak_lead != "number of" and self.subject == other.subject
            return gives_size or bool(is_parallel and self._is_news(phrase))
        return (
            gives_size
            or (self._is_news(phrase) and bool(phrase and (own.names_a_unit or not phrase.weak_lead)))
            or bool(suffix and suffix.follows_measure and self._is_news(suffix))
        )

    def _suffix_has_rival(self, own: Candidate, other: "PossibleUnits", gives_size: bool) -> bool:
        theirs, stem = other.suffix, self.name[:-1]
        if not (theirs and self._is_news(theirs)):
            has_unit = gives_size or bool(other.phrase and other.phrase.names_a_unit)
            # The other side's suffix is no candidate where it has a digit, as in `area_m2`.
            has_same_stem = other.name == stem or (not theirs and own.follows_measure and other.name[:-1] == stem)
            return has_unit and has_same_stem and bool(own.follows_measure or own.readings or is_plural(own.written))
        is_known = gives_size or theirs.names_a_unit
        if other.name[:-1] == stem:
            return own.follows_measure or bool(own.readings and theirs.readings) or is_known
        return is_known and own.follows_measure and (theirs.follows_measure or gives_size or own.names_a_unit)

    def _is_news(self, theirs: Candidate | None) -> bool:
        return bool(theirs and not theirs.is_ordinary and theirs.key not in self.subject)


def candidates_in(name: str, text: str) -> PossibleUnits:
    suffix, stem = _suffix(name)
    about = _LETTERS.findall(_BEFORE_ANY_UNIT.split(first_sentence(text), maxsplit=1)[0])
    words = (*stem, suffix.written.lower()) if suffix else tuple(stem)
    return PossibleUnits(words, frozenset(map(_key, (*stem, *about))), suffix, _phrase(text, words) or _by_place(text))


def _suffix(name: str) -> tuple[Candidate | None, list[str]]:
    """With the words before it. Only a suffix that is set apart, as in `energy_mJ`, keeps its case."""
    apart = None if name.isupper() else _SET_APART.search(name)
    if apart and (len(words_of(apart[1])) == 1 or readings(apart[1])):
        stem, written = words_of(name[: apart.start()]), apart[1]
    else:
        *stem, written = [word.lower() for word in words_of(name)] or [""]
    stem = [word.lower() for word in stem]
    if not (stem and written.isalpha()):
        return None, [*stem, written.lower()]
    # `total_seats` says what is counted.
    is_measure = bool(topics_of([word for word in stem if word not in ("in", "total")][-1:]) & _MEASURES)
    is_measure |= (
        len(stem) > 1 and stem[-1] == "in" and not is_plural(stem[-2]) and bool(is_plural(written) or readings(written))
    )
    is_measure |= stem[-1] in ("qty", "quantity") and is_plural(written)
    is_ordinary = len(written) == 1 or (_is_ordinary(written.lower()) and written.lower() not in _ANY_UNITS)
    return Candidate(written, f"the suffix {written}", readings(written), is_measure, is_ordinary), stem


def _phrase(text: str, name_words: tuple[str, ...]) -> Candidate | None:
    if stated := _STATED.search(text):
        return Candidate(stated["name"], f"the phrase “{stated[0]}”", readings(stated["name"]), True)
    sentence = first_sentence(text)
    for found in (*_IN.finditer(sentence), *_BRACKET.finditer(sentence)):
        written, before = found["name"], _LETTERS.findall(sentence[: found.start()].lower())
        topics = topics_of([*name_words[-1:], *before, *(word.removesuffix("s") for word in before)])
        is_measure, last = bool(topics & _MEASURES), written.split()[-1].lower()
        # "Items in cart" and "Issue in GitHub" say where something is, but "Quantity in pallets" does not.
        is_name = not (written.islower() or written.isupper())
        is_place = is_plural("".join(before[-1:])) or (not is_plural(last) and (is_name or "count" in topics))
        may_be_unit = is_measure or (found.re is _IN and not is_place)
        if may_be_unit and not _is_ordinary(last) and "position" not in topics_of(before[-1:] + before[:2]):
            return Candidate(written, f"the phrase “{found[0]}”", readings(written), is_measure)
    return None


def _by_place(text: str) -> Candidate | None:
    """Whatever the field is about: a unit, what is shaped like one, or else a plural or an abbreviation."""
    found, opening = [], len(first_sentence(text))
    for place in _PLACE.finditer(text):
        lead, written = place["lead"].strip().lower(), place["name"]
        first, last = written.split()[0].lower(), written.split()[-1]
        # Later sentences are about much else, unless they begin with the unit.
        if first[0].isdigit() or (place.start() > opening and not _ONLY_A_VERB.search(text, 0, place.start())):
            continue
        known = frozenset(filter(None, [unit_or_none(written)])) or readings(written)
        is_word = len(written) == 1 or written.lower() in _ALSO_UNITS
        clue = f"the words “{written}”"
        if not is_word and (any(not unit.is_counted for unit in known) or _SHAPE_OF_A_UNIT.fullmatch(written)):
            return Candidate(written, clue, known, False)
        is_abbreviation = last.isupper() and last.isalpha() and 1 < len(last) < 5
        is_noun_phrase = not (is_prose(first) or first in _DETERMINERS) and last.isalpha()
        if is_noun_phrase and (known or is_plural(last) or is_abbreviation) and not is_word:
            found.append(Candidate(written, clue, known, False, weak_lead=lead))
    return found[0] if found else None


def _is_ordinary(word: str) -> bool:
    # A word of some topic says what the field is about. Units, such as `bytes`, have topics too.
    topics = topics_of([word, word.removesuffix("s")])
    if "packaging" in topics_of([word]):
        return False
    is_plain = topics or is_prose(word) or word.endswith(("able", "ible", "ive"))
    return bool(topics & {"ordinary", "statistic", "count"} or (is_plain and not readings(word)))


def _case_tells_apart(one: Candidate, other: Candidate) -> bool:
    """As `mJ` and `MJ`, or `b` and `B`."""
    are_cased = not (one.written.islower() or other.written.islower())
    return one.readings != other.readings and any(
        are_cased or (own != theirs and own.measures_like(theirs)) for own in one.readings for theirs in other.readings
    )


def _key(word: str) -> str:
    word = word.lower()
    return word.removesuffix("s") if is_plural(word) else word
