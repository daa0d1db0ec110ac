"""Translates enumerated values: by mapping, or by spelling where case and separators carry no meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache

from semantic.errors import Code, SemanticError
from semantic.model import Choice, Json, Scalar, Status
from semantic.model.content import identity_of
from semantic.model.quantities import lists_units
from semantic.model.wording import listing, show, show_choice
from semantic.units import Unit, plain, read_unit, readings

from .code_labels import Labels, codes_of
from .field_spec import FieldSpec
from .lookup import MappingLookup

_SEPARATORS = re.compile(r"(?<=[^-_ ])[-_ ]+(?=[^-_ ])")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[-_ ]+(?=\d)")


def loosely(text: str) -> str:
    """Without case and separators. But `1-2` is not `12`, and the `-` of `-1`, `A-` or `-created` is a sign.

    >>> loosely("IN_PROGRESS") == loosely("inProgress"), loosely("1-2") == loosely("12")
    (True, False)
    """
    parts = _BETWEEN_DIGITS.split(text.strip().strip("_"))
    return "-".join(_SEPARATORS.sub("", part) for part in parts).casefold()


class Spellings:
    """Finds the receiver's values that are one of the sender's, spelt another way."""

    def __init__(self, own: Iterable[object], theirs: Iterable[object]) -> None:
        self._sides = [[value for value in side if isinstance(value, str)] for side in (own, theirs)]
        self._own = Counter(map(loosely, self._sides[0]))
        self._theirs: dict[str, list[str]] = defaultdict(list)
        for value in self._sides[1]:
            self._theirs[loosely(value)].append(value)

    def of(self, value: str) -> list[str]:
        # Where the sender itself tells `m` from `M`, the spelling carries meaning.
        found = self._theirs.get(loosely(value), []) if self._own[loosely(value)] <= 1 else []
        return [] if any(self._may_differ(value, each) for each in found) else found

    def _may_differ(self, one: str, other: str) -> bool:
        return _sign_may_matter(one, other, self._sides) or _case_may_matter(one, other, self._sides, self._is_recased)

    @cached_property
    def _is_recased(self) -> bool:
        """Whether one side is the other in upper or lower case throughout, which some harmless word shows."""
        pairs = [(own, theirs) for own in self._sides[0] for theirs in self._theirs.get(loosely(own), ())]
        is_uniform = any(
            all(recase(value) == value for value in side)
            for side in zip(*pairs, strict=True)
            for recase in (str.upper, str.lower)
        )
        runs = (run for pair in pairs for run in _recased_runs(*pair))
        return is_uniform and any(not (_are_different_symbols(*run) or _are_formulas(*run)) for run in runs)


class Enumeration:
    def __init__(self, sender: FieldSpec, receiver: FieldSpec, lookup: MappingLookup) -> None:
        self._receiver, self._routes = receiver, lookup
        codes = codes_of(sender), codes_of(receiver)
        self._own, self._theirs = ({identity_of(choice.value): choice for choice in side} for side in codes)
        self._lists_units = lists_units(receiver.type)
        is_labelled = not self._lists_units and all(any(choice.labels for choice in side) for side in codes)
        self.labels = Labels((sender, receiver), codes, lambda *words: Spellings(*words).of) if is_labelled else None
        self._spellings = Spellings(self._own, self._theirs)

    def is_labelled(self, value: Json) -> bool:
        own = self._own.get(identity_of(value))
        return bool(own and own.labels)

    def translate(self, value: Json) -> Scalar:
        found = self._candidates(value)
        if len(found) != 1 and self._lists_units:
            detail = (
                f"{show(value)} is a unit, and {self._receiver} is {self._receiver.expects}; "
                "drop it by a rule, and give the numbers that it measures from_unit and to_unit"
            )
            raise SemanticError(Code.UNIT_MISMATCH, detail)
        if len(found) != 1 and self.labels:
            sent = show_choice(self._own[identity_of(value)]) if self.is_labelled(value) else show(value)
            detail = (
                f"{sent} has no single counterpart by its label: {self._receiver} has "
                f"{listing(map(show_choice, self._theirs.values()))}; add a rule with a values table"
            )
            raise SemanticError(Code.UNALIGNED_VALUE, detail)
        if len(found) != 1:
            detail = (
                f"{show(value)} has no single counterpart: {self._receiver} is {self._receiver.expects}; "
                "send a value that both sides have, or add a rule with a values table"
            )
            raise SemanticError(Code.UNALIGNED_VALUE, detail)
        return found[0].value

    def _candidates(self, value: Json) -> list[Choice]:
        key = identity_of(value)
        iri = self._own[key].iri if key in self._own else None
        if not iri:
            return self._by_concept(key) or self._by_label(value)
        targets = self._routes.individuals_for(iri)
        refused = {row.target for row in self._routes.rows(iri) if row.status != Status.REVIEW}
        mapped = [choice for choice in self._theirs.values() if choice.iri in targets]
        return mapped or [choice for choice in self._by_label(value) if choice.iri not in refused]

    def _by_concept(self, key: object) -> list[Choice]:
        """A discriminator's value follows the mapping of its concept, where that has no other value."""
        concept = self._own[key].concept if key in self._own and len(self._own) == len(self._theirs) == 1 else None
        targets = self._routes.targets(concept) if concept else ()
        return [choice for choice in self._theirs.values() if choice.concept in targets]

    def _by_label(self, value: Json) -> list[Choice]:
        key = identity_of(value)
        spelt = self._by_spelling(key)
        if self._receiver.type.choices is None and key not in self._theirs:
            spelt = [Choice(plain(value) if isinstance(value, Fraction) else value)]
        return self.labels.candidates(self._own.get(key), spelt) if self.labels else spelt

    def _by_spelling(self, key: object) -> list[Choice]:
        if key in self._theirs:
            return [self._theirs[key]]
        return [self._theirs[each] for each in self._spellings.of(key)] if isinstance(key, str) else []


_LETTERS = re.compile(r"[^\W\d_]+")
_FLAG = re.compile(r"(?:^-|%)[A-Za-z]\b")
_BITS_OR_BYTES = re.compile(r"(?:[kmgtp]i?)?b(?:ps)?", re.IGNORECASE)
_LONGEST_SYMBOL = 4
# Beside one of these, a lone `m` is a period or a multiple, and no size of clothing.
_PERIODS_AND_MULTIPLES = frozenset("hdwyk")


_NUMBER_AFTER_WORD = re.compile(r"(?P<word>[^\W\d_]+)(?P<joint>[-+_ ]*)(?P<number>\d[\d.:]*)")
# What a signed number is counted from.
_ORIGINS = re.compile(
    r"utc?|gmt|[ecmp][sd]t|ces?t|tz|zone|offset|delta|shift|now|today|day|week|month|year|ev|gain|temp|head|[a-z]",
    re.IGNORECASE,
)
_FORMULA = re.compile(
    "(?:(?:A[cglmrstu]|B[aehikr]?|C[adeflmnorsu]?|D[bsy]|E[rsu]|F[elmr]?|G[ade]|H[efgos]?|I[nr]?|Kr?|L[airuv]|M[cdgnot]"
    "|N[abdehiop]?|O[gs]?|P[abdmortu]?|R[abefghnu]|S[bcegimnr]?|T[abcehilms]|U|V|W|Xe|Yb?|Z[nr]))+"
)


def _sign_may_matter(one: str, other: str, enumerations: Sequence[Sequence[str]]) -> bool:
    """Whether a `-` before a number, which only one spelling has, may be a minus: `UTC-5`, but not `utf-8`."""
    for pair in zip(_NUMBER_AFTER_WORD.finditer(one), _NUMBER_AFTER_WORD.finditer(other), strict=False):
        if (pair[0]["joint"][-1:] == "-") != (pair[1]["joint"][-1:] == "-"):
            side = 0 if pair[0]["joint"].endswith("-") else 1
            if _may_be_signed(pair[side], enumerations[side]):
                return True
    return False


def _may_be_signed(found: re.Match[str], values: Sequence[str]) -> bool:
    word, joint, number = found.groups()
    if len(joint) > 1 or ":" in number or re.match(r"0\.|0\d{3}$", number):
        return True
    # Beside `floor2` or `floor+2`, the `-` of `floor-1` is no separator.
    siblings = (each for value in values for each in _NUMBER_AFTER_WORD.finditer(value) if each["word"] == word)
    is_small = len(number.split(".")[0]) <= 2
    return any(each["joint"] != joint for each in siblings) or bool(is_small and _ORIGINS.fullmatch(word))


def _case_may_matter(one: str, other: str, enumerations: Sequence[Sequence[str]], is_recased: bool) -> bool:
    """Whether letter case may be the meaning of two like spellings: `1m` and `1M`, `Mb` and `MB`, `-v` and `-V`."""
    if _FLAG.findall(one) != _FLAG.findall(other):
        return True
    for pair in _recased_runs(one, other):
        if _are_formulas(*pair) and not is_recased:
            return True
        if _are_different_symbols(*pair):
            has_inner_capital = any(not (run.isupper() or run.islower() or run.istitle()) for run in pair)
            follows_number = re.search(rf"\d[\s_-]?{re.escape(pair[0])}(?![^\W\d_])", one)
            among_units = any(_are_units(values, pair[0]) for values in enumerations)
            if has_inner_capital or follows_number or among_units or not is_recased:
                return True
    return False


def _recased_runs(one: str, other: str) -> list[tuple[str, str]]:
    runs = zip(_LETTERS.findall(one), _LETTERS.findall(other), strict=False)
    return [(a, b) for a, b in runs if a != b and a.lower() == b.lower()]


def _are_formulas(one: str, other: str) -> bool:
    """As `Co`, cobalt, and `CO`, carbon monoxide."""
    return bool(_FORMULA.fullmatch(one) and _FORMULA.fullmatch(other))


@lru_cache(maxsize=1024)
def _are_different_symbols(one: str, other: str) -> bool:
    if len(one) > _LONGEST_SYMBOL or {one, other} == {"pm", "PM"}:  # The afternoon; a petametre is `Pm`.
        return False
    if _BITS_OR_BYTES.fullmatch(one) and ("b" in one) != ("b" in other):
        return True
    units = _unit(one), _unit(other)
    if units[0] and units[0] == units[1]:
        return False
    # Milli and mega, pico and peta; also minute and month.
    if one[0] != other[0] and one[0] in "mMpP":
        return one.lower() == "m" or (
            any(_is_unit(run[1:]) for run in (one, other)) and any(map(_is_unit, (one, other)))
        )
    return all(units) and len(one) > 1 and not (one.isupper() or other.isupper())


def _are_units(values: Sequence[str], symbol: str) -> bool:
    if len(symbol) == 1:
        return any(value.lower() in _PERIODS_AND_MULTIPLES or value.lower().endswith(("ms", "kb")) for value in values)
    # `gb` beside `mb` is a size, and beside `us` a country. A mixed case, as in `Mb`, is itself a sign of a unit.
    own = readings(symbol)
    alike = {
        value.lower()
        for value in values
        if any(
            unit.measures_like(each) for run in _LETTERS.findall(value)[:1] for unit in readings(run) for each in own
        )
    }
    is_plain = symbol.islower() or symbol.isupper()
    return 2 * sum(map(_is_unit, values)) > len(values) and (len(alike) > 1 or not is_plain)


@lru_cache(maxsize=4096)
def _is_unit(text: str) -> bool:
    """Also one that is ambiguous."""
    try:
        return bool(text and read_unit(text))
    except SemanticError as error:
        return error.code == Code.AMBIGUOUS_UNIT


def _unit(text: str) -> Unit | None:
    try:
        return read_unit(text)
    except SemanticError:
        return None
