"""XSD's datatypes and literals as the model's types and values."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache

from semantic import units
from semantic.errors import SemanticError
from semantic.model import ANY, Bound, Dialect, Kind, Pattern, Scalar, ValueType

from ..narrowing import ANYTHING
from .graph import Literal, Node
from .namespaces import OWL, RDF, RDFS, SCHEMA, TOP_CLASSES, XSD, usual_spelling

FORMAT_DATATYPES = {
    "local-date-time": XSD.dateTime,
    "date-time": XSD.dateTimeStamp,
    "zoned-date": XSD.date,
    "local-time": XSD.time,
    "year": XSD.gYear,
    "year-month": XSD.gYearMonth,
    "duration": XSD.duration,
    "iri-reference": XSD.anyURI,
    "language": XSD.language,
    "hex": XSD.hexBinary,
    "base64": XSD.base64Binary,
}


def _integers(least: int | None, most: int | None) -> ValueType:
    minimum, maximum = (None if end is None else Bound(Fraction(end)) for end in (least, most))
    return ValueType(Kind.INTEGER, minimum=minimum, maximum=maximum)


def _text(format: str | None = None) -> ValueType:
    return ValueType(Kind.TEXT, format=format)


def _narrowed(format: str | None, pattern: str) -> ValueType:
    return ValueType(Kind.TEXT, format=format, patterns=(Pattern(pattern, Dialect.XSD),))


def _shaped(pattern: str) -> ValueType:
    return _narrowed(None, pattern)


_DAY, _MONTH = "(0[1-9]|[12][0-9]|3[01])", "(0[1-9]|1[0-2])"
_ZONE = "(Z|[+-]((0[0-9]|1[0-3]):[0-5][0-9]|14:00))?"
_WIDTHS = {"byte": 8, "short": 16, "int": 32, "long": 64}
_PLAIN_TEXTS = (XSD.string, RDF.langString, RDF.PlainLiteral, RDF.XMLLiteral, RDF.HTML, SCHEMA.Text)
_NUMBERS = (XSD.decimal, XSD.double, XSD.float, OWL.real, OWL.rational, SCHEMA.Number, SCHEMA.Float)
_DATATYPES: dict[str, ValueType] = {
    **dict.fromkeys((*TOP_CLASSES, RDFS.Literal, XSD.anyType, XSD.anySimpleType), ANYTHING),
    RDF.JSON: ANY,
    **dict.fromkeys((XSD.NCName, XSD.ID, XSD.IDREF, XSD.ENTITY), _shaped(r"[\i-[:]][\c-[:]]*")),
    **dict.fromkeys((XSD.QName, XSD.NOTATION), _shaped(r"([\i-[:]][\c-[:]]*:)?[\i-[:]][\c-[:]]*")),
    XSD.Name: _shaped(r"\i\c*"),
    XSD.NMTOKEN: _shaped(r"\c+"),
    XSD.gDay: _shaped(f"---{_DAY}{_ZONE}"),
    XSD.gMonth: _shaped(f"--{_MONTH}{_ZONE}"),
    XSD.gMonthDay: _shaped(
        f"--(02-(0[1-9]|[12][0-9])|(0[469]|11)-(0[1-9]|[12][0-9]|30)|(0[13578]|1[02])-{_DAY}){_ZONE}"
    ),
    **dict.fromkeys((*_PLAIN_TEXTS, XSD.normalizedString, XSD.token), _text()),
    **dict.fromkeys(_NUMBERS, ValueType(Kind.NUMBER)),
    **dict.fromkeys((XSD.boolean, SCHEMA.Boolean), ValueType(Kind.BOOLEAN)),
    **dict.fromkeys((XSD.integer, SCHEMA.Integer), _integers(None, None)),
    **{datatype: _text(format) for format, datatype in FORMAT_DATATYPES.items()},
    **{f"{XSD}{name}": _integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for name, bits in _WIDTHS.items()},
    **{f"{XSD}unsigned{name.title()}": _integers(0, 2**bits - 1) for name, bits in _WIDTHS.items()},
    XSD.duration: _narrowed("duration", "[^W]*"),
    XSD.dayTimeDuration: _narrowed("duration", "[^YMW]*(T.*)?"),
    XSD.yearMonthDuration: _narrowed("duration", "[^DTW]*"),
    XSD.dateTimeStamp: _narrowed("date-time", ".*T..:..:[0-5][^z]*"),
    XSD.nonNegativeInteger: _integers(0, None),
    XSD.positiveInteger: _integers(1, None),
    XSD.nonPositiveInteger: _integers(None, 0),
    XSD.negativeInteger: _integers(None, -1),
    SCHEMA.URL: _text("iri-reference"),
    SCHEMA.Date: _text("zoned-date"),
    SCHEMA.DateTime: _text("local-date-time"),
    SCHEMA.Duration: _text("duration"),
    SCHEMA.Time: _text("local-time"),
}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def datatype(iri: str) -> ValueType | None:
    """None for anything but the datatypes that everyone knows."""
    return _DATATYPES.get(iri) or (_DATATYPES.get(usual_spelling(iri)) if "schema.org" in iri else None)


@lru_cache(maxsize=1024)
def number(node: Node | None) -> Fraction | None:
    """The exact number that a literal spells, whatever its datatype; None if it spells none that is finite."""
    if not isinstance(node, Literal):
        return None
    try:
        if node.datatype == OWL.rational:
            above, _, below = node.text.partition("/")
            return Fraction(int(above), int(below or 1))
        return units.exact(Decimal(node.text))
    except (InvalidOperation, SemanticError, ValueError, ZeroDivisionError):
        return None


def bound_number(node: Node) -> Fraction | None:
    """None also for a year, which is a time."""
    return None if isinstance(node, Literal) and (datatype(node.datatype) or ANYTHING).format else number(node)


def scalar(literal: Literal, kind: Kind | None = None) -> Scalar:
    """The literal as a message would hold it: as its datatype's kind, or `kind`, where it can be read so."""
    kind = kind or (datatype(literal.datatype) or ANYTHING).kind
    if kind is Kind.BOOLEAN:
        return _BOOLEANS.get(literal.text.strip().lower(), literal.text)
    amount = number(literal) if kind in (Kind.INTEGER, Kind.NUMBER) else None
    try:
        return literal.text if amount is None else units.plain(amount)
    except SemanticError:
        return literal.text
