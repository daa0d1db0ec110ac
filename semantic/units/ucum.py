"""Case-sensitive UCUM codes, worked out from the definitions that the ucumvert package ships."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from xml.etree import ElementTree

from ..errors import Code, SemanticError
from .unit import ANNOTATION, LEVEL, TORQUE, Factor, Unit, product
from .unit_names import unit_names, word_key
from .unit_parser import read_typed
from .unit_tables import folder_of, pairs

_NAMESPACE = "{http://unitsofmeasure.org/ucum-essence}"
_COMPONENT = re.compile(
    r"""(?: (?P<symbol> 10[*^] | (?: \[[^\[\]]*\] | [^\[\]{}()./+\-0-9] )+ ) (?P<power> [-+]?[0-9]{1,2} )?
          | (?P<number> [1-9][0-9]* ) )?
        (?: \{ (?P<annotation> [^{}]* ) \} )?""",
    re.VERBOSE,
)
_ANNOTATION = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True, slots=True)
class _Definitions:
    prefixes: dict[str, Fraction]
    atoms: dict[str, ElementTree.Element]
    ours: dict[str, str]


def read_ucum(code: str) -> Unit:
    if not re.fullmatch("[!-~]+", code):
        raise _invalid(code)
    factors, end = _term(code, 0)
    if end < len(code):
        raise _invalid(code)
    return product(factors)


def _term(code: str, at: int) -> tuple[list[Factor], int]:
    """`.` and `/` bind alike and from the left, so `/` divides by one component only."""
    factors: list[Factor] = []
    operator = "."
    if code.startswith("/", at):
        operator, at = "/", at + 1
    while True:
        component, at = _component(code, at)
        factors += [(unit, -power if operator == "/" else power) for unit, power in component]
        if not code.startswith((".", "/"), at):
            return factors, at
        operator, at = code[at], at + 1


def _component(code: str, at: int) -> tuple[list[Factor], int]:
    if code.startswith("(", at):
        factors, at = _term(code, at + 1)
        if not code.startswith(")", at):
            raise _invalid(code)
        annotation = _ANNOTATION.match(code, at + 1)
        return ([*factors, (_annotation(annotation[1]), 1)], annotation.end()) if annotation else (factors, at + 1)
    found = _COMPONENT.match(code, at)
    if not found or not found[0]:
        raise _invalid(code)
    factors = [(Unit(found["number"], Fraction(found["number"])), 1)] if found["number"] else []
    if found["symbol"]:
        unit = _simple_unit(found["symbol"])
        if unit is None:
            raise _invalid(code)
        factors = [(unit, int(found["power"] or 1))]
    if found["annotation"] is not None:
        annotate = _annotated_one if found["symbol"] in (None, "10*", "10^") else _annotation
        is_below = annotate is _annotation and (found["power"] or "").startswith("-")
        factors.append((annotate(found["annotation"]), -1 if is_below else 1))
    return factors, found.end()


def _annotated_one(annotation: str) -> Unit:
    """To UCUM `{token}` and `{page}` are both 1, but they are how it writes counts of different things."""
    thing = word_key(annotation)
    known = unit_names().words.get(thing)
    if isinstance(known, Unit) and known.is_counted:
        return known
    return _annotation(thing)


def _annotation(text: str) -> Unit:
    """UCUM ignores it, but mg{Fe} is not mg{FeSO4}. Either converts to a unit that has none."""
    return Unit(f"{{{text}}}", kinds=frozenset({(ANNOTATION, f"{{{text}}}")}))


def _simple_unit(symbol: str) -> Unit | None:
    table = _definitions()
    if symbol in table.atoms:
        return _atom(symbol)
    for prefix, scale in table.prefixes.items():
        atom = table.atoms.get(symbol.removeprefix(prefix))
        if atom is not None and atom.get("isMetric", "yes") == "yes":
            return _atom(symbol.removeprefix(prefix)).prefixed(Unit("µ" if prefix == "u" else prefix, scale))
    return None


@cache
def _atom(code: str) -> Unit:
    table = _definitions()
    if code in table.ours:
        return read_typed(table.ours[code])
    atom = table.atoms[code]
    if "yes" in (atom.get("isArbitrary"), atom.get("isSpecial")):
        # It converts to nothing but its own multiples.
        return Unit(code, dimensions=((f"ucum:{code}", 1),), kinds=frozenset([LEVEL] if code[:2] == "B[" else []))
    value = _value(atom)
    defined = read_ucum(value["Unit"])
    # Only a code's own words can make a torque or a ratio of masses, not those of its definition.
    kinds = frozenset(kind for kind in defined.kinds if kind != TORQUE and kind[0] not in ("ratio", ANNOTATION))
    return replace(defined, symbol=code, scale=defined.scale * Fraction(value["value"]), kinds=kinds)


@cache
def _definitions() -> _Definitions:
    root = ElementTree.parse(folder_of("ucumvert") / "vendor" / "ucum-essence.xml").getroot()
    prefixes = {prefix.attrib["Code"]: Fraction(_value(prefix)["value"]) for prefix in root.iter(f"{_NAMESPACE}prefix")}
    atoms = {atom.attrib["Code"]: atom for tag in ("base-unit", "unit") for atom in root.iter(_NAMESPACE + tag)}
    return _Definitions(prefixes, atoms, pairs("ucum"))


def _value(element: ElementTree.Element) -> dict[str, str]:
    return next(element.iter(f"{_NAMESPACE}value")).attrib


def _invalid(code: str) -> SemanticError:
    detail = f"{code!r} is not a UCUM code; they are case-sensitive, and look like mg/dL, kBy, Cel or [ft_i]"
    return SemanticError(Code.UNKNOWN_UNIT, detail)
