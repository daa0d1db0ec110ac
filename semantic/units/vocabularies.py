"""The names of QUDT and OM, which are composed of parts, and the codes of UN/CEFACT, which are not."""

import re
from functools import cache
from urllib.parse import unquote

from ..errors import Code, SemanticError
from .lexicon import lexicon
from .tables import pairs
from .typed import read_typed
from .unit import Factor, Unit, product

_table = cache(pairs)

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9A-Z])(?=[A-Z][a-z])|[-_]")


def read_qudt(name: str) -> Unit:
    """A name such as KiloW-HR-PER-M2, in which all that follows PER is below the line."""
    if name in _table("qudt"):
        return read_typed(_table("qudt")[name])
    factors, sign = [], 1
    for part in name.replace("V-A_Reactive", "VAR").replace("V-A", "VA").split("-"):
        if part == "PER":
            sign = -1
        elif factor := _qudt_factor(part):
            factors.append((factor[0], sign * factor[1]))
        else:
            raise SemanticError(
                Code.UNKNOWN_UNIT, f"{name!r} is not a QUDT unit that we know; give the unit as plain text"
            )
    if name.endswith("PER"):
        raise SemanticError(Code.UNKNOWN_UNIT, f"{name!r} is not a QUDT unit: nothing follows PER")
    return product(factors)


def _qudt_factor(part: str) -> Factor | None:
    if part.startswith("CCY_"):
        return read_currency(part), 1
    bases = _table("qudt")
    base, power = (part[:-1], int(part[-1])) if part.endswith(tuple("23456789")) else (part, 1)
    if base in bases:
        return read_typed(bases[base]), power
    for word, prefix in lexicon().prefixes.items():
        if base.startswith(word.capitalize()) and (rest := base[len(word) :]) in bases:
            return read_typed(bases[rest]).prefixed(prefix), power
    return None


def read_currency(name: str) -> Unit:
    """QUDT names a currency by its ISO 4217 code, since release 3 with CCY_ before it."""
    if unit := lexicon().currencies.get(name.removeprefix("CCY_")):
        return unit
    raise SemanticError(Code.UNKNOWN_UNIT, f"{name!r} is not a currency; give its ISO 4217 code, such as USD")


def read_spelt_out(name: str) -> Unit:
    """The names of OM and of QUDT 1 are English words run together, such as metrePerSecond-TimeSquared."""
    words = " ".join(_WORD_BREAK.sub(" ", unquote(name)).lower().split())
    return read_typed(_special_words().sub(lambda found: _table("spelt-out")[found[0]], words))


@cache
def _special_words() -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(_table("spelt-out"), key=len, reverse=True)))
    after_a_prefix = "|".join(f"(?<={prefix})" for prefix in lexicon().prefixes)
    return re.compile(rf"(?:\b|{after_a_prefix})(?:{longest_first})\b")


def read_unece(code: str) -> Unit:
    """A common code of Recommendation 20. They only look like symbols: KT is a kit."""
    if code not in _table("unece"):
        detail = f"{code!r} is not a UN/CEFACT code that we know (kg is KGM); give the unit as plain text"
        raise SemanticError(Code.UNKNOWN_UNIT, detail)
    return read_typed(_table("unece")[code])
