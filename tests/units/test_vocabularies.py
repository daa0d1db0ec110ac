import pytest

from semantic import SemanticError, convert
from semantic.units import fits_quantity_kind, read_unit

QUDT = "http://qudt.org/vocab/unit/"
OM = "http://www.ontology-of-units-of-measure.org/resource/om-2/"
KIND = "http://qudt.org/vocab/quantitykind/"


@pytest.mark.parametrize(
    ("identifier", "symbol"),
    [
        (QUDT + "KiloM-PER-HR", "km/h"),
        (QUDT + "W-PER-M2-K", "W/(m²·K)"),
        (QUDT + "CentiM3", "cm³"),
        (QUDT + "PER-SEC", "1/s"),
        (QUDT + "DEG_C", "°C"),
        (QUDT + "MebiBYTE", "MiB"),
        (QUDT + "KiloV-A_Reactive", "kvar"),
        (QUDT + "MicroFARAD", "µF"),
        (QUDT + "CCY_EUR-PER-KiloGM", "EUR/kg"),
        ("https://qudt.org/vocab/unit/MilliSEC", "ms"),
        ("http://qudt.org/2.1/vocab/unit/FT", "ft"),
        ("http://qudt.org/vocab/currency/USD", "USD"),
        ("http://qudt.org/vocab/unit#MeterPerSecond", "m/s"),
        ("http://qudt.org/vocab/unit#SecondTime", "s"),
        (OM + "metrePerSecond-TimeSquared", "m/s²"),
        (OM + "millisecond-Angle", "marcsec"),
        (OM + "reciprocalDegreeCelsiusDay", "1/(°C·d)"),
        (OM + "gallon-Imperial", "UK_gal"),
        (OM + "gal", "galileo"),
        (OM + "r%C3%B6ntgen", "roentgen"),
        ("http://www.wurvoc.org/vocabularies/om-1.8/square_metre", "m²"),
        ("ucum:mg/dL", "mg/dL"),
        ("ucum:Cel", "°C"),
        ("ucum:KiBy", "KiB"),
        ("ucum:{token}/s", "tokens/s"),
        ("ucum:kg/m.s", "kg·s/m"),
        ("unece:KGM", "kg"),
        ("unece:C62", "1"),
    ],
)
def test_an_identifier_reads_as_its_plain_symbol(identifier, symbol):
    unit = read_unit(identifier)
    assert (unit, unit.symbol) == (read_unit(symbol), symbol)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("ucum:[lb_av]", "kg", 0.45359237),
        ("ucum:10*3/uL", "1/L", 10**9),
        ("ucum:mL/(8.h)", "mL/d", 3),
        ("ucum:mg{creat}", "g", 0.001),
        ("ucum:{rbc}/uL", "1/mL", 1000),
        ("ucum:[IU]/mL", "IU/L", 1000),
        ("ucum:circ", "°", 360),
        ("ucum:a", "months", 12),
        ("years", QUDT + "YR", 1),
    ],
)
def test_vocabularies_convert_to_one_another(source, target, expected):
    assert convert(1, source, target) == expected


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("ucum:{token}", "ucum:{page}"),
        ("ucum:10*3{rbc}", "ucum:10*3{wbc}"),
        ("ucum:[PFU]", "1"),
        ("ucum:B[W]", "W"),
        ("ucum:Ci", "Hz"),
        (QUDT + "MO", QUDT + "YR"),
        (QUDT + "N-M", QUDT + "J"),
    ],
)
def test_vocabularies_keep_kinds_apart(source, target):
    with pytest.raises(SemanticError) as caught:
        convert(1, source, target)
    assert caught.value.code == "unit-mismatch"


@pytest.mark.parametrize(
    "identifier",
    [
        *(QUDT + name for name in ("", "PER", "M-PER", "M--SEC", "Kilo", "km", "CCY_ABC")),
        *(f"ucum:{code}" for code in ("", "KM", "m s", "m//s", "(m", "k[ft_i]", "g/12h", "m{", "0", "µm")),
        OM + "cat",
        "unece:kg",
        "https://example.org/units#m",
    ],
)
def test_a_name_outside_its_vocabulary_is_unknown(identifier):
    with pytest.raises(SemanticError) as caught:
        read_unit(identifier)
    assert caught.value.code == "unknown-unit"


@pytest.mark.parametrize(
    ("unit", "kind", "fits"),
    [
        ("km", KIND + "Length", True),
        ("kg", KIND + "Length", False),
        ("month", OM + "Duration", True),
        ("Δ°F", KIND + "ThermodynamicTemperature", True),
        ("Bq", KIND + "Frequency", False),
        ("J", KIND + "Torque", False),
        ("EUR", KIND + "Currency", True),
        ("tokens", KIND + "Currency", False),
        ("m", KIND + "Unheard", None),
        ("kg", "https://example.org/Length", None),
    ],
)
def test_a_unit_is_judged_against_its_quantity_kind(unit, kind, fits):
    assert fits_quantity_kind(read_unit(unit), kind) is fits
