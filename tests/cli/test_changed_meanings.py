"""A schema that is replaced in place stops the messages that it would have misread, and no others."""

import json
from pathlib import Path

import pytest

import semantic
from semantic.model import Status
from semantic.pair_files.archives import read_archive, write_archive
from semantic.resolver import LiveOntology, PairFiles, PairResolver, Workspace

MANIFEST = "source: app.json\ntarget: {schema: fleet.json, units: {load: kg}}\n"
RULES = """\
- from: trip
  to: ride
  rules:
    - {from: /start, to: /at, from_format: epoch-s, to_format: iso8601}
    - {from: /class, to: /tier, values: {1: basic, 2: plus}}
    - {from: /charge, to: /battery, scale: 2}
    - {from: /wait, to: /delay}
    - {from: /note, drop: true}
- {from: stop, to: halt}
"""
REPLY_RULES = "- {from: ride_result, to: trip_result, rules: [{from: /eta, to: /minutes, scale: 60}]}\n"
ROWS = "subject_id\tpredicate_id\tobject_id\n" + "".join(
    f"urn:semantic:app#trip.{ours}\tskos:exactMatch\turn:semantic:fleet#ride.{theirs}\n"
    for ours, theirs in (("length", "distance"), ("weight", "load"), ("name", "rider"))
)
CALL = {"start": 86_400, "class": 1, "charge": 3, "wait": 1, "note": "", "length": 2, "weight": 5, "name": "Ann"}
CONFIRM = ("review", "--pair", ".", "--confirm-rules")


def number(unit=None, **keywords):
    return {"type": "number", **({"x-unit": unit} if unit else {}), **keywords}


def codes(*titles):
    return {"oneOf": [{"const": code, "title": title} for code, title in enumerate(titles, 1)]}


FIELDS = {
    "app": {
        "start": {"type": "integer", "description": "Unix time in seconds."},
        "class": codes("Basic", "Plus"),
        "charge": number(),
        "wait": number("min"),
        "note": {"type": "string"},
        "length": number("km"),
        "weight": number("kg"),
        "name": {"type": "string"},
    },
    "fleet": {
        "at": {"type": "string", "format": "date-time"},
        "tier": {"enum": ["basic", "plus"]},
        "battery": number(),
        "delay": number("s"),
        "distance": number("m"),
        "load": number(),
        "rider": {"type": "string"},
    },
}
NAMES = {"app": ("trip", "stop", "minutes"), "fleet": ("ride", "halt", "eta")}


def publish(vendor, reply=None, **changed):
    call, other, answer = NAMES[vendor]
    schemas = {"inputSchema": FIELDS[vendor] | changed, "outputSchema": {answer: reply or number()}}
    tools = [{"name": call} | {key: {"properties": each} for key, each in schemas.items()}]
    Path(f"{vendor}.json").write_text(json.dumps({"tools": [*tools, {"name": other, "inputSchema": {}}]}))


def in_milliseconds():
    publish("app", start={"type": "integer", "description": "Unix time in milliseconds."})


def verdict():
    return semantic.load_pair(".").translate(CALL, "trip")


@pytest.fixture
def by_hand(run):
    files = {"pair.yaml": MANIFEST, "rules.yaml": RULES, "reply-rules.yaml": REPLY_RULES, "alignment.sssom.tsv": ROWS}
    for name, text in files.items():
        Path(name).write_text(text)
    publish("app")
    publish("fleet")


@pytest.fixture
def recorded(run, by_hand):
    assert run(*CONFIRM).status == 0
    assert verdict().content["at"] == "1970-01-02T00:00:00Z"


@pytest.mark.parametrize(
    ("vendor", "changed", "words"),
    [
        ("app", {"start": {"type": "integer", "description": "Unix time in ms."}}, "“Unix time in ms.”"),
        ("app", {"start": FIELDS["app"]["start"] | {"title": "Local time"}}, "label: none → “Local time”"),
        ("app", {"class": codes("Plus", "Basic")}, "value 1: “Basic” → “Plus”"),
        ("app", {"charge": number("Wh")}, "unit: none → “Wh”"),
        ("fleet", {"battery": number(description="What is used up.")}, "fleet's ride.battery changed"),
    ],
)
def test_a_rule_waits_when_its_field_means_something_else(recorded, vendor, changed, words):
    publish(vendor, **changed)
    [problem] = verdict().problems
    assert words in problem.detail
    assert "semantic review --pair . --confirm-rules" in problem.detail
    assert semantic.load_pair(".").translate({}, "stop").status != "rejected"
    publish(vendor)
    assert verdict().status == "translated"


def join(run, ours, theirs, rule):
    """Writes a folder with one field on each side and one rule, and records it."""
    offer("app", ours)
    offer("fleet", theirs)
    Path("pair.yaml").write_text("source: app.json\ntarget: fleet.json\n")
    Path("rules.yaml").write_text(json.dumps([{"from": "op", "to": "op", "rules": [rule]}]))
    assert run(*CONFIRM).status == 0


def offer(vendor, schema):
    tool = {"name": "op", "inputSchema": {"properties": {"x": schema}}}
    Path(f"{vendor}.json").write_text(json.dumps({"tools": [tool]}))


@pytest.mark.parametrize(
    "holding",
    [
        lambda day: {"anyOf": [day, {"type": "null"}]},
        lambda day: {"oneOf": [day, {"type": "array", "items": day}]},
        lambda day: {"type": "array", "items": day},
        lambda day: {"type": "object", "additionalProperties": day},
        lambda day: {"type": "object", "properties": {"id": {}}, "additionalProperties": day},
    ],
)
def test_a_rule_waits_when_the_words_on_items_values_or_options_change(run, holding):
    before, after = (holding({"type": "string", "description": each}) for each in ("DD/MM/YYYY", "MM/DD/YYYY"))
    join(run, before, {}, {"from": "/x", "to": "/x"})
    offer("app", after)
    [cause] = semantic.load_pair(".").waiting_rules
    assert "“DD/MM/YYYY” → “MM/DD/YYYY”" in cause


def options(timeout, **others):
    return {"type": "object", "properties": {"timeout": timeout, "retries": number(**others)}}


def listed(item):
    return {"type": "array", "items": item}


TEXT, MOVE = {"type": "string"}, {"from": "/x", "to": "/x"}


@pytest.mark.parametrize(
    ("holding", "rule"),
    [
        (lambda inner: inner, {"to": "/x", "value": {"timeout": 30}}),
        (lambda inner: inner, MOVE | {"values": {"slow": {"timeout": 30}}}),
        (listed, {"to": "/x", "value": [{}, {"timeout": 30}]}),
        (lambda inner: {"anyOf": [inner, TEXT]}, {"to": "/x", "value": {"timeout": 30}}),
        (lambda inner: {"type": "object", "additionalProperties": inner}, {"to": "/x", "value": {"a": {"timeout": 3}}}),
        (
            lambda inner: {"type": "object", "properties": {"name": TEXT, "how": inner}},
            {"from": "/x", "to": "/x/name", "beside": {"how": {"timeout": 30}}},
        ),
    ],
)
def test_a_constant_waits_when_a_field_that_it_fills_changes(run, holding, rule):
    join(run, TEXT, holding(options(number("s"))), rule)
    offer("fleet", holding(options(number("s"), description="Not filled.")))
    assert not semantic.load_pair(".").waiting_rules
    Path("old.json").write_bytes(Path("fleet.json").read_bytes())
    offer("fleet", holding(options(number("ms"))))
    [problem] = semantic.load_pair(".").translate({"x": "slow"}).problems
    assert "timeout changed (unit: “s” → “ms”)" in problem.detail
    assert run("diff", "old.json", "fleet.json", "--pair", ".").status == 1


@pytest.mark.parametrize(
    ("vendor", "other", "rule", "waits"),
    [
        ("app", TEXT, MOVE | {"encode": "json"}, True),
        ("app", {"type": "object"}, MOVE, True),
        ("app", {}, MOVE, True),
        ("fleet", TEXT, MOVE | {"decode": "json"}, True),
        ("app", {}, {"from": "/x", "drop": True}, False),
        ("app", listed(options(number())), MOVE, False),  # Each field then has a mapping of its own.
    ],
)
def test_a_rule_waits_when_a_field_changes_in_an_object_that_it_carries_whole(run, vendor, other, rule, waits):
    before, after = (listed(options(number(description=each))) for each in ("To connect.", "To finish."))
    join(run, *((before, other) if vendor == "app" else (other, before)), rule)
    offer(vendor, after)
    assert any("timeout changed" in each for each in semantic.load_pair(".").waiting_rules) == waits


def test_a_mapping_into_a_free_form_field_waits_when_a_field_inside_changes(run, by_hand):
    publish("app", name=options(number(description="To connect.")))
    publish("fleet", rider={"type": "object"})
    assert run(*CONFIRM).status == 0
    call = CALL | {"name": {"timeout": 3}}
    assert semantic.load_pair(".").translate(call, "trip").content["rider"] == {"timeout": 3}
    publish("app", name=options(number(description="To finish.")))
    [problem] = semantic.load_pair(".").translate(call, "trip").problems
    assert (problem.path, "changed after it was decided" in problem.detail) == ("/name", True)


def test_a_reply_rule_waits_too(recorded):
    publish("fleet", reply=number(description="In days."))
    pair = semantic.load_pair(".")
    assert "ride_result.eta changed" in pair.translate_reply({"eta": 1}, "trip").problems[0].detail
    assert pair.translate(CALL, "trip").status == "translated"


@pytest.mark.parametrize(
    ("vendor", "changed", "path"),
    [
        ("fleet", {"load": number("g")}, "/weight"),
        ("fleet", {"rider": {"type": "string", "title": "The driver"}}, "/name"),
        ("app", {"name": {"type": "string", "description": "Of the town."}}, "/name"),
    ],
)
def test_a_mapping_goes_back_to_review_and_stays_there(run, recorded, vendor, changed, path):
    publish(vendor, **changed)
    for _ in range(2):
        [problem] = verdict().problems
        assert (problem.path, "changed after it was decided" in problem.detail) == (path, True)
        assert "1 mapping" in run(*CONFIRM).err
    pair = semantic.load_pair(".")
    decided = [row.decided(Status.ACCEPTED, "ann") for row in pair.alignment if row.is_reopened]
    semantic.save_alignment(pair.alignment.merged(decided), "alignment.sssom.tsv")
    assert verdict().status == "translated"


@pytest.mark.parametrize(
    ("vendor", "changed", "delivered"),
    [
        ("app", {"seats": number()}, {}),
        ("app", {"note": {"type": "string", "description": "Anything."}}, {}),
        ("app", {"start": {"type": "integer", "minimum": 0, "description": "Unix time\n in seconds"}}, {}),
        ("app", {"class": codes("Basic", "Plus", "Van")}, {}),
        ("fleet", {"load": number("kg")}, {}),
        ("fleet", {"distance": number("cm"), "delay": number("ms")}, {"distance": 200_000, "delay": 60_000}),
    ],
)
def test_a_change_that_misreads_nothing_stops_nothing(recorded, vendor, changed, delivered):
    before = verdict().content
    publish(vendor, **changed)
    assert verdict().content == before | delivered


def test_a_persons_own_correction_stops_nothing(recorded):
    correction = "corrections: [{target: '$..battery', update: {description: Half percents.}}], units"
    Path("pair.yaml").write_text(MANIFEST.replace("units", correction))
    assert verdict().status == "translated"


def test_only_confirming_ends_the_wait(run, recorded):
    in_milliseconds()
    Path("rules.yaml").write_text(RULES.replace("epoch-s", "epoch-ms"))
    semantic.load_pair(".").save(".")
    semantic.load_pair(".").save("copy")
    for command in (("review", "--pair", ".", "--likely", "--lexical"), ("test", ".")):
        assert "are suspended" in run(*command).err
    assert run("init", "--pair", ".", "--operation", "stop", "--lexical").status == 0
    assert verdict().status == "rejected"
    assert semantic.load_pair("copy").waiting_rules
    assert semantic.Pair.of(read_archive(write_archive(semantic.load_pair(".").contents()))).waiting_rules
    adopted = run("adopt", "--pair", ".")
    assert (adopted.status, "in the store they would apply unchecked" in adopted.err) == (2, True)
    assert run(*CONFIRM, "--operation", "stop").status == 2
    assert "line 1: trip → ride" in run(*CONFIRM).out
    assert verdict().content["at"] == "1970-01-01T00:01:26.4Z"


@pytest.mark.parametrize("command", ["init", "review"])
def test_the_commands_that_write_a_folder_record_it(run, by_hand, command):
    assert verdict().status == "translated"
    assert "--confirm-rules" in run("test", ".").err
    assert run(command, "--pair", ".", "--lexical", *["--likely"] * (command == "review")).status == 0
    assert "--confirm-rules" not in run("test", ".").err
    in_milliseconds()
    assert verdict().status == "rejected"


def test_translating_with_an_unrecorded_folder_says_once_how_to_record_it(run, by_hand):
    Path("calls.jsonl").write_text(f"{json.dumps(CALL)}\n" * 2)
    validate = ("validate", "calls.jsonl", "--pair", ".", "--concept", "trip", "--json")
    result = run(*validate)
    assert (result.status, len(result.lines), result.err.count("semantic review --pair . --confirm-rules")) == (0, 2, 1)
    assert run(*CONFIRM).status == 0
    assert "--confirm-rules" not in run(*validate).err


def test_diff_says_which_rules_would_wait(run, recorded):
    Path("old.json").write_bytes(Path("app.json").read_bytes())
    in_milliseconds()
    result = run("diff", "old.json", "app.json", "--pair", ".", "--json")
    assert {each["operation"]: "are suspended" in str(each["reasons"]) for each in result.lines} == {
        "trip": True,
        "stop": False,
    }


def test_a_running_server_that_differs_from_the_folder_is_held_back_too(recorded):
    files = PairFiles.load(folder=".")
    publish("fleet", battery=number(description="What is used up."))
    live = LiveOntology(semantic.load("fleet.json", units={"load": "kg"}))
    pair = PairResolver(Workspace(None, semantic.cli.output, {}), None, live, files).resolve()
    assert "ride.battery changed" in pair.translate(CALL, "trip").problems[0].detail


@pytest.mark.parametrize("text", ["", "[]", "<<<<<<< HEAD\n{}", '{"source": {"digest": "", "terms": {"a": 1}}}'])
def test_a_damaged_record_is_refused(recorded, text):
    Path("meanings.json").write_text(text)
    with pytest.raises(semantic.SemanticError, match=r"meanings\.json"):
        semantic.load_pair(".")
