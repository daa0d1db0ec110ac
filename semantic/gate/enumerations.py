"""Which of the receiver's enumerated values a sent one becomes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from semantic.errors import Code, SemanticError
from semantic.model import Choice, Json, Scalar, Status
from semantic.model.wording import show

from .judging import identity_of
from .letter_case import case_may_matter
from .routes import Routes
from .sides import Side

_SEPARATORS = re.compile(r"(?<=[^-_ ])[-_ ]+(?=[^-_ ])")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[-_ ]+(?=\d)")


def loosely(text: str) -> str:
    """Without case and separators. But `1-2` is not `12`, and the `-` of `-1`, `A-` or `-created` is a sign."""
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
        return [] if any(case_may_matter(value, each, self._sides) for each in found) else found


class Enumeration:
    def __init__(self, sender: Side, receiver: Side, routes: Routes) -> None:
        self._receiver, self._routes = receiver, routes
        self._own = {identity_of(choice.value): choice for choice in sender.type.choices or ()}
        self._theirs = {identity_of(choice.value): choice for choice in receiver.type.choices or ()}
        self._spellings = Spellings(self._own, self._theirs)

    def translate(self, value: Json) -> Scalar:
        found = self._candidates(value)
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
            return self._by_spelling(key)
        targets = self._routes.targets(iri)
        refused = {row.target for row in self._routes.rows(iri) if row.status != Status.REVIEW}
        mapped = [choice for choice in self._theirs.values() if choice.iri in targets]
        return mapped or [choice for choice in self._by_spelling(key) if choice.iri not in refused]

    def _by_spelling(self, key: object) -> list[Choice]:
        if key in self._theirs:
            return [self._theirs[key]]
        return [self._theirs[each] for each in self._spellings.of(key)] if isinstance(key, str) else []
