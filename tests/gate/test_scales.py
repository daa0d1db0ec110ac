"""Numbers whose units or scales are only hinted at, temperatures, and rules that scale by hand."""

from dataclasses import replace

import pytest

import semantic
from semantic.gate import explain_units
from semantic.model import Temperature

from .pairs import NUMBER, Rejected, array, by_name, gate_for, measured, outcome, record, tool

AMBIGUOUS = Rejected({"/x": "ambiguous-unit"})
MOVE = {"from": "/x", "to": "/x"}


def said(description, kind="number"):
    return {"type": kind, "description": description}


def rows_with(source, target, **changes):
    alignment = by_name(source, target)
    return replace(alignment, mappings=tuple(replace(row, **changes) for row in alignment))


DIFFERENT = [
    ("The fee, in cents.", "The fee, in dollars."),
    ("In the smallest unit of the currency.", "The amount in major units."),
    ("Turnover (EUR thousands)", "Turnover in EUR"),
    ("Opacity from 0 to 1.", "Opacity from 0 to 100."),
    ("Red, 0-255.", "Red, in percent."),
    ("A share in [0, 1].", "A share in basis points."),
    ("A Unix timestamp.", "When it ended, as epoch millis."),
    ("Seconds since 1970.", "Milliseconds since 1970."),
    ("Rating from 1 to 5.", "Rating out of 10."),
    ("From 1 (best) to 6 (worst).", "From 1 (worst) to 6 (best)."),
    ("Zero-based line.", "The line, starting at 1."),
    ("The cap per day.", "The cap per month."),
    ("Cost per 1k tokens.", "Cost per million tokens."),
    ("Price in SEK.", "Price in NOK."),
    ("Energy in mJ.", "Energy in MJ."),
    ("Size in blocks.", "Size in bytes."),
    ("Delay in 100 ms steps.", "Delay in ms."),
    ("Volume in imperial gallons.", "Volume in US gallons."),
    ("Days since 1900.", "Days since 1970."),
    ("The month, 0-11.", "The month, 1-12."),
    ("For example, 0.15 for 15%.", "In percent."),
    ("Size in Mb.", "Size in MB."),
    ("Power in mW.", "Power in MW."),
    ("Lead time in business days.", "Lead time in days."),
    ("Latitude in degrees, multiplied by 1e7.", "Latitude in degrees."),
    ("Latitude in degrees * 1e7.", "Latitude in degrees."),
    ("Dose in mg per kg.", "Dose in mg."),
    ("Temperature, in 0.1 °C.", "Temperature in °C."),
    ("Voltage (0.01 V)", "Voltage (V)"),
    ("Area in ping.", "Area in square metres."),
    ("Price in shillings.", "Price in sterling."),
    ("Quantity in cases.", "Quantity in pallets."),
    ("Altitude in metres above sea level.", "Altitude in metres above ground."),
    ("Heading in degrees from true north.", "Heading in degrees from magnetic north."),
    ("Day of the week, 0 = Sunday.", "Day of the week, where Monday is 0."),
    ("Power in kW, positive when charging.", "Power in kW. Positive means discharging, negative charging."),
    ("Positive for credits, negative for debits.", "Negative for credits, positive for debits."),
]
ALIKE = [
    ("The fee, in cents.", "Amount in minor units."),
    ("Amount in USD cents.", "The fee in cents."),
    ("Price in dollars.", "Price in USD."),
    ("Results per page (1-100).", "Between 1 and 50 results."),
    ("Quality, 1-100.", "Quality, in percent."),
    ("A Unix timestamp.", "Seconds since the epoch."),
    ("The fee, in cents.", "The fee."),
    ("Day of the week, 0 = Sunday.", "Day of the week, where Monday is 1."),
    ("Time spent in processing.", "Time in seconds."),
    ("Timeout in seconds. Defaults to 300 (5 minutes).", "Seconds to wait."),
]


@pytest.mark.parametrize("rules", [None, [MOVE]])
@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_different_hints_are_refused_both_ways_and_the_same_passes(one, other, rules):
    for own, theirs in (one, other), (other, one):
        gate = gate_for(record(["x"], x=said(own)), record(x=said(theirs)), rules)
        assert outcome(gate, {"x": 1}) == AMBIGUOUS
        assert [reason.code for reason in gate.compat()[0].reasons] == ["ambiguous-unit"]
        assert outcome(gate_for(record(x=said(own)), record(x=said(own)), rules), {"x": 1}) == {"x": 1}


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_hints_that_agree_pass(one, other):
    assert outcome(gate_for(record(x=said(one)), record(x=said(other))), {"x": 1}) == {"x": 1}


def test_a_rule_or_a_correction_settles_the_hints():
    sender, receiver = record(x=said("Size in KB.")), record(x=said("Size in bytes."))
    assert outcome(gate_for(sender, receiver, [MOVE | {"from_unit": "KiB"}]), {"x": 2}) == {"x": 2048}
    assert outcome(gate_for(sender, receiver, [MOVE | {"scale": 1000}]), {"x": 2}) == {"x": 2000}
    [problem] = gate_for(sender, receiver).check_content({"type": "act", "x": 2}).problems
    assert "--unit act.x=UNIT" in problem.detail
    for stated, delivered in ("kB", 2000), (None, 2):
        source = semantic.load({"tools": [{"name": "act", "inputSchema": sender}]}, name="a", units={"act.x": stated})
        target = tool("b", receiver)
        assert outcome(semantic.Gate(source, target, by_name(source, target)), {"x": 2}) == {"x": delivered}


def test_hints_reach_items_formats_and_numbers_as_text():
    assert outcome(gate_for(record(x=array(said("In USD cents"))), record(x=array(said("In USD")))), {"x": [1]}) == (
        Rejected({"/x/0": "ambiguous-unit"})
    )
    unix = {"type": "integer", "format": "unix-time"}
    assert outcome(gate_for(record(x=unix), record(x=said("Epoch ms"))), {"x": 1}) == AMBIGUOUS
    gate = gate_for(record(x=said("In cents", "string")), record(x=said("In dollars", "string")))
    assert (outcome(gate, {"x": "250"}), outcome(gate, {"x": "free"})) == (AMBIGUOUS, {"x": "free"})


def test_an_enclosing_object_speaks_for_its_measures_only():
    def parcel(unit, width="width"):
        return record(box=record(count=NUMBER, **{width: NUMBER}) | {"description": f"Measured in {unit}."})

    gate = gate_for(parcel("centimetres"), parcel("inches"))
    assert outcome(gate, {"box": {"width": 1, "count": 2}}) == Rejected({"/box/width": "ambiguous-unit"})
    gate = gate_for(parcel("inches", "width_cm"), record(box=record(width_mm=NUMBER)), renames={"width_cm": "width_mm"})
    assert outcome(gate, {"box": {"width_cm": 1}}) == Rejected({"/box/width_cm": "ambiguous-unit"})
    sender, receiver = (
        record(amount=NUMBER, x=NUMBER) | {"description": f"All amounts are in {unit}."} for unit in ("cents", "USD")
    )
    assert outcome(gate_for(sender, receiver), {"amount": 1, "x": 1}) == Rejected({"/amount": "ambiguous-unit"})


@pytest.mark.parametrize("datatype", ["; rdfs:range <http://www.w3.org/2001/XMLSchema#decimal>", ""])
def test_hints_in_rdf_count_too(datatype):
    def vendor(name, comment):
        text = f"""@prefix : <https://{name}.example/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
            :act a rdfs:Class . :x rdfs:domain :act ; rdfs:comment "{comment}" {datatype} ."""
        return semantic.load(text.encode(), name=name)

    source = vendor("a", "Wait in seconds")
    for comment, wanted in ("Wait in minutes", AMBIGUOUS), ("Seconds to wait", {"x": 1}):
        target = vendor("b", comment)
        assert outcome(semantic.Gate(source, target, by_name(source, target)), {"x": 1}) == wanted


def test_the_same_hint_passes_though_accepted_in_bulk():
    source, target = tool("a", record(x=said("Size in KB"))), tool("b", record(x=said("Size in kilobytes")))
    assert outcome(semantic.Gate(source, target, rows_with(source, target, in_bulk=True)), {"x": 1}) == {"x": 1}


@pytest.mark.parametrize(
    ("name", "description", "delivered"),
    [
        ("sensor_bias", "", 5),
        ("overshoot_limit", "", 5),
        ("x", "How much warmer the room may get.", 5),
        ("x", "Degrees above ambient.", 5),
        ("x", "Supply temperature, accurate to ±0.5.", -12.777777777777779),
        ("oil_change_temp", "", -12.777777777777779),
        ("temp_range", "", None),
        ("x", "Relative to the outdoor air.", None),
    ],
)
def test_a_difference_is_never_converted_as_a_reading(name, description, delivered):
    wanted = {name: delivered} if delivered else Rejected({f"/{name}": "ambiguous-unit"})
    sides = [record(**{name: measured(unit, description=description)}) for unit in ("°F", "°C")]
    assert outcome(gate_for(*sides), {name: 9}) == wanted
    bare = record(**{name: said(description)})
    rule = {"from": f"/{name}", "to": f"/{name}", "from_unit": "°F", "to_unit": "°C"}
    assert outcome(gate_for(bare, bare, [rule]), {name: 9}) == wanted


@pytest.mark.parametrize("rules", [None, b"[{from: act, to: act, rules: [{from: /drift, to: /drift}]}]"])
@pytest.mark.parametrize(("temperature", "celsius"), [(None, 20), ("difference", 20), ("reading", 20 / 9)])
def test_a_person_s_word_on_a_temperature_holds_both_ways(temperature, celsius, rules):
    source, target = tool("a", record(drift=measured("°F"))), tool("b", record(drift=measured("°C")))
    alignment = rows_with(source, target, temperature=temperature and Temperature(temperature))
    rules = rules and semantic.load_rules(rules)
    assert outcome(semantic.Gate(source, target, alignment, rules), {"drift": 36}) == {"drift": celsius}
    back = outcome(semantic.Gate(target, source, alignment, rules), {"drift": celsius})
    assert back["drift"] == pytest.approx(36)


def test_an_explanation_says_what_the_gate_does():
    def explained(own, theirs, **changes):
        sides = tool("a", record(tolerance=record(x=own))), tool("b", record(tolerance=record(x=theirs)))
        fields = [next(f for c in side.concepts.values() for f in c.fields if f.name == "x") for side in sides]
        row = semantic.Mapping(fields[0].iri, fields[1].iri, **changes)
        return explain_units(sides[0], fields[0], sides[1], fields[1], row)

    assert explained(said("In km"), measured("m")).lines == [
        "the sender's x is in km, inferred from the phrase “In km”",
        "the receiver's x is in m, as declared",
        "km → m, × 1000",
    ]
    assert explained(NUMBER, NUMBER).lines == []
    assert explained(said("In cents"), said("In USD")).refusal == "ambiguous-unit"
    assumed = explained(measured("°F"), measured("°C"))
    assert (assumed.temperature, assumed.lines[-1]) == ("difference", "Δ°F → Δ°C, × 5/9")
    corrected = explained(measured("°C"), measured("°F"), temperature=Temperature.READING)
    assert (corrected.temperature, corrected.lines[-1]) == ("reading", "°C → °F, × 1.8 + 32")


def test_a_rule_that_scales_never_stacks_on_a_conversion_by_accident(tmp_path):
    source, target = tool("a", record(["x"], x=measured("s"))), tool("b", record(x=said("In milliseconds")))
    file = tmp_path / "rules.yaml"
    file.write_text("- from: act\n  to: act\n  rules:\n    - {from: /x, to: /x, scale: 1000}\n")
    gate = semantic.Gate(source, target, by_name(source, target), semantic.load_rules(file))
    [problem] = gate.check_content({"type": "act", "x": 5}).problems
    assert f"{file}:4" in problem.detail
    assert gate.compat()[0].passes == "never"
    meant = gate_for(record(x=measured("s")), record(x=measured("ms")), [MOVE | {"scale": 2, "from_unit": "s"}])
    assert outcome(meant, {"x": 5}) == {"x": 10000}
    assert outcome(gate_for(*[record(x=measured("s"))] * 2, [MOVE | {"scale": 2}]), {"x": "1 min"}) == {"x": 120}


@pytest.mark.parametrize("key", ["x-unit-of-measure", "unit_of_measurement", "measurementUnit", "x-unit-symbol"])
def test_other_spellings_of_the_unit_keyword_convert(key):
    gate = gate_for(record(x=NUMBER | {key: "kg"}), record(x=NUMBER | {key: "g"}))
    assert outcome(gate, {"x": 2}) == {"x": 2000}


def test_a_unit_that_is_not_text_is_never_ignored():
    gate = gate_for(*(record(x=NUMBER | {"x-unit": {"symbol": unit}}) for unit in ("lb", "kg")))
    assert outcome(gate, {"x": 2}) == Rejected({"/x": "unknown-unit"})


def defined_as(name):
    return record(x={"$ref": f"#/$defs/{name}"}) | {"$defs": {name: NUMBER}}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (defined_as("Pounds"), defined_as("Kilograms")),
        (defined_as("DurationMs"), record(x=said("In seconds."))),
        (record(x=NUMBER | {"x-currency": "USD"}), record(x=NUMBER | {"x-currency": "EUR"})),
    ],
)
def test_a_definitions_name_and_a_currency_keyword_are_hints(one, other):
    assert outcome(gate_for(one, other), {"x": 1}) == AMBIGUOUS
    assert outcome(gate_for(one, one), {"x": 1}) == {"x": 1}


NORTH_FIRST = array(NUMBER, description="A latitude, longitude pair.")
EAST_FIRST = array(NUMBER, description="A longitude, latitude pair.")


@pytest.mark.parametrize(
    ("one", "other", "value"),
    [
        (said("The day, as DD/MM/YYYY.", "string"), said("The day (mm/dd/yyyy)", "string"), "03/04/2030"),
        (said("As lat,lng.", "string"), said("As {longitude},{latitude}.", "string"), "1,2"),
        (NORTH_FIRST, EAST_FIRST, [1, 2]),
    ],
)
def test_parts_in_another_order_are_refused(one, other, value):
    gate = gate_for(record(["x"], x=one), record(x=other))
    assert (outcome(gate, {"x": value}), gate.compat()[0].passes) == (Rejected({"/x": "unaligned-value"}), "never")
    assert outcome(gate_for(record(x=one), record(x=one)), {"x": value}) == {"x": value}


NULL = {"type": "null"}
HOLDERS = {
    "nullable": (lambda one: {"anyOf": [one, NULL]}, lambda value: value),
    "one or a list": (lambda one: {"oneOf": [one, {"type": "array", "items": one}]}, lambda value: value),
    "list": (lambda one: {"type": "array", "items": one}, lambda value: [value]),
    "tuple": (lambda one: {"type": "array", "prefixItems": [one], "items": False}, lambda value: [value]),
    "map": (lambda one: {"type": "object", "additionalProperties": one}, lambda value: {"a": value}),
    "other keys": (
        lambda one: {"type": "object", "properties": {"id": {}}, "additionalProperties": one},
        lambda value: {"a": value},
    ),
    "patterns": (lambda one: {"type": "object", "patternProperties": {"^a": one}}, lambda value: {"a": value}),
    "described at length": (
        lambda one: {"type": "array", "items": {"anyOf": [one, NULL]}, "description": "Much is said here. " * 20},
        lambda value: [value],
    ),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    ("one", "other", "value"),
    [
        (said("As DD/MM/YYYY.", "string"), said("As MM/DD/YYYY.", "string"), "03/04/2030"),
        (said("As DD/MM/YYYY or YYYY-MM-DD.", "string"), said("As MM/DD/YYYY.", "string"), "03/04/2030"),
        (said("As DD/MM/YYYY.", "string"), {"description": "As MM/DD/YYYY."}, "03/04/2030"),
        ({"description": "As DD/MM/YYYY."}, {"description": "As MM/DD/YYYY."}, "03/04/2030"),
        (said("As lat,lng.", "string"), said("As lng,lat.", "string"), "1,2"),
        (said("Amount in cents.", "string"), said("Amount in dollars.", "string"), "100"),
        (said("Height above sea level."), said("Height above the ground."), 5),
        (said("From 0 to 1."), said("From 0 to 100."), 1),
    ],
)
def test_words_on_items_values_and_options_count_as_a_fields_own(holder, one, other, value):
    schema, content = HOLDERS[holder]
    sent = {"x": content(value)}
    assert isinstance(outcome(gate_for(record(x=schema(one)), record(x=schema(other))), sent), Rejected)
    assert outcome(gate_for(record(x=schema(one)), record(x=schema(one))), sent) == sent


def test_rules_settle_the_order_of_parts():
    days = (record(x=said(layout, "string")) for layout in ("DD/MM/YYYY", "MM/DD/YYYY"))
    gate = gate_for(*days, [MOVE | {"from_format": "%d/%m/%Y", "to_format": "%m/%d/%Y"}])
    assert outcome(gate, {"x": "03/04/2030"}) == {"x": "04/03/2030"}
    swap = [{"from": "/x/0", "to": "/x/1"}, {"from": "/x/1", "to": "/x/0"}]
    gate = gate_for(record(x=NORTH_FIRST), record(x=EAST_FIRST), swap)
    assert outcome(gate, {"x": [1, 2]}) == {"x": [2, 1]}


@pytest.mark.parametrize(
    ("one", "other"), [("area_ping", "area_m2"), ("qty_cases", "qty_pallets"), ("alt_m_agl", "alt_m_msl")]
)
def test_rival_words_at_the_end_of_two_names_are_refused(one, other):
    gate = gate_for(record(**{one: NUMBER}), record(**{other: NUMBER}), renames={one: other})
    assert outcome(gate, {one: 1}) == Rejected({f"/{one}": "ambiguous-unit"})
