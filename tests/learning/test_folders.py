"""`semantic learn` on a folder, and learning with schemas and replies."""

import json
from pathlib import Path

import pytest

import semantic
from tests.cli.conftest import run  # noqa: F401
from tests.serving import populate, trip
from tests.support import refused

BUNDLED = Path(__file__).resolve().parents[2] / "examples" / "shop-carrier.jsonl"
LINES = [json.loads(line) for line in BUNDLED.read_text().splitlines()]
ORDER = LINES[0]["source"]


def written(name, lines):
    Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return name


def read(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.fixture
def command(run):  # noqa: F811
    return run


def test_the_bundled_examples_give_a_folder_that_passes_its_tests(command):
    learnt = command("learn", BUNDLED, "-o", "pair")
    assert learnt.status == 0 and "12 of 12 examples" in learnt.out and "constants" in learnt.out
    assert command("test", "pair").out.endswith("12 examples: 12 passed, 0 failed.\n")
    files = {file: file.read_bytes() for file in Path("pair").iterdir()}
    command("learn", BUNDLED, "-o", "pair")
    assert {file: file.read_bytes() for file in Path("pair").iterdir()} == files
    assert b"Roe" not in files[Path("pair/rules.yaml")] + files[Path("pair/source.schema.json")]


def test_an_answered_question_settles_its_point(command):
    command("learn", BUNDLED, "-o", "pair")
    [question] = read("pair/questions.jsonl")
    sent, pair = question["source"], semantic.load_pair("pair")
    assert pair.translate(sent).status == "rejected"
    contact = sent["contact"]
    answer = pair.translate(sent | {"contact": contact | {"name": "X"}}).content
    answer["notify"] = f'"{contact["name"]}" <{contact["email"]}>'
    command("learn", written("pair/questions.jsonl", [question | {"target": answer}]), "-o", "pair")
    other = ORDER | {"contact": {"name": "Ono, Eli", "email": "eli@example.org"}}
    assert semantic.load_pair("pair").translate(other).content["notify"] == '"Ono, Eli" <eli@example.org>'


def test_learning_again_keeps_what_people_wrote(command):
    command("learn", written("first.jsonl", LINES[:8]), "-o", "pair")
    rules = Path("pair/rules.yaml")
    edited = (
        rules.read_text().replace("value: DAP}", "env: INCOTERM}").replace("  rules:\n", "  rules:\n    # Ask Bo.\n")
    )
    rules.write_text(edited)
    schema = Path("pair/source.schema.json")
    schema.write_text(kept := schema.read_text().replace('"type": "number"', '"type": "number", "minimum": 1'))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INCOTERM", "DAP")
        assert "12 of 12" in command("learn", BUNDLED, "-o", "pair").out
    assert "# Ask Bo." in rules.read_text() and rules.read_text().count("/incoterm") == 1
    assert "env: INCOTERM" in rules.read_text() and schema.read_text() == kept


def test_a_rejected_mapping_beats_the_examples(command):
    command("learn", BUNDLED, "-o", "pair")
    terms = "urn:semantic:source#message.note", "urn:semantic:target#message.instructions"
    semantic.save_alignment(
        semantic.Alignment((semantic.Mapping(*terms, status="rejected"),)), "pair/alignment.sssom.tsv"
    )
    assert "/note to /instructions, but a person" in " ".join(command("learn", BUNDLED, "-o", "pair").out.split())
    pair = semantic.load_pair("pair")
    assert [pair.translate(ORDER | more).status for more in ({}, {"note": "Fragile"})] == ["translated", "rejected"]


def test_contradictory_examples_are_named_by_line(command):
    other = LINES[1] | {"target": LINES[1]["target"] | {"service": "AIR"}}
    result = command("learn", written("in.jsonl", [*LINES, other]), "-o", "pair")
    assert result.status == 2 and "line 13 and line 2" in result.err and not Path("pair").exists()


def test_an_example_that_no_rule_fits_is_named_and_nothing_is_delivered_wrong(command):
    lines = [*LINES[:4], LINES[4] | {"target": LINES[4]["target"] | {"reference": "X-93817264"}}, *LINES[5:]]
    assert "gives /reference as on line 5" in command("learn", written("in.jsonl", lines), "-o", "pair").out
    assert semantic.load_pair("pair").translate(LINES[4]["source"]).status == "rejected"


def test_real_messages_are_asked_about_first_and_the_commonest_cause_leads(command):
    insured = [{"source": line["source"] | {"insured": True}} for line in LINES[:3]]
    lines = [*LINES, {"source": ORDER | {"gift": True}}, *insured, {"source": ORDER}]
    command("learn", written("in.jsonl", lines), "-o", "pair")
    assert [each["name"].rpartition(" ")[2] for each in read("pair/questions.jsonl")] == ["/insured", "/gift"]


def test_rejected_traffic_is_exported_as_questions(command, tmp_path):
    with semantic.Hub(tmp_path / "store.db") as hub:
        populate(hub)
        for distance in ("far", 5, "far"):
            try:
                hub.messages.dispatch(trip(distance))
            except semantic.RejectedError:
                continue
    exported = command("questions", "acme", "globex", "--store", tmp_path / "store.db")
    assert exported.lines == [{"concept": "trip", "source": {"distance": "far"}}]


def test_a_secret_that_never_varies_stays_out_of_the_rules(tmp_path):
    lines = [
        {
            "source": {"api_key": "hunter2", "owner": "jo@example.org", "n": n},
            "target": {"auth": {"k": "hunter2"}, "m": n},
        }
        for n in range(5)
    ]
    pair = semantic.learn(lines)
    assert "hunter2" not in pair.rules.text and "jo@" not in pair.rules.text
    assert pair.translate({"api_key": "other", "owner": "jo@example.org", "n": 9}).content["auth"] == {"k": "other"}


def test_examples_of_rejections_give_a_guard():
    lines = [{"source": {"id": f"n{n}x", "mode": mode}} for n, mode in enumerate(["air", "sea", "road"] * 3)]
    for line in lines:
        line |= {"rejected": True} if line["source"]["mode"] == "sea" else {"target": {"ref": line["source"]["id"]}}
    pair = semantic.learn(lines)
    assert [pair.translate({"id": "new", "mode": mode}).content for mode in ("air", "sea")] == [{"ref": "new"}, None]


def vendor(name, **tools):
    listed = [{"name": tool, "inputSchema": {"type": "object", "properties": own}} for tool, own in tools.items()]
    return semantic.load({"tools": listed}, name=name)


@pytest.mark.parametrize("units", [("km", "m"), ("km", None), (None, "m"), ("km", "mi")])
def test_with_schemas_the_operations_are_found_and_the_examples_decide_the_numbers(units, tmp_path):
    ours, theirs = ({"type": "number"} | ({"x-unit": unit} if unit else {}) for unit in units)
    source = vendor("app", ride={"far": ours}, cancel={"id": {"type": "string"}})
    target = vendor("fleet", trip={"length": theirs}, stop={"ref": {"type": "string"}})
    lines = [{"source": {"far": n}, "target": {"length": n * 1000}} for n in (1.5, 20, 3)]
    semantic.learn(lines, source=source, target=target).save(tmp_path)
    assert semantic.load_pair(tmp_path).translate({"far": 0.25}).content == {"length": 250}


def test_a_field_that_the_schema_lacks_is_rejected_and_the_rest_is_learnt():
    lines = [{"source": {"id": f"n{n}x"}, "target": {"ref": f"n{n}x"}} for n in range(6)]
    lines += [{"source": {"id": f"m{n}x", "tip": n}, "target": {"ref": f"m{n}x", "extra": n}} for n in (5, 70, 300)]
    pair = semantic.learn(lines, source=vendor("app", cancel={"id": {"type": "string"}}))
    assert pair.translate({"id": "new"}).content == {"ref": "new"}
    assert pair.translate({"id": "new", "tip": 1}).status == "rejected"


def test_several_operations_and_a_reply_that_reads_its_request(tmp_path):
    lines = []
    for n in range(6):
        call = {"sku": f"s{n}x"}
        lines += [
            {"concept": "quote", "source": call, "target": {"article": call["sku"]}},
            {"concept": "cancel", "source": {"id": f"c{n}x"}, "target": {"ref": f"c{n}x"}},
            {"concept": "quote", "reply": True, "request": call, "source": {"cents": 150 * n + 7}}
            | {"target": call | {"price": (150 * n + 7) / 100}},
        ]
    semantic.learn(lines).save(tmp_path)
    pair = semantic.load_pair(tmp_path)
    assert pair.translate({"id": "new"}, "cancel").content == {"ref": "new"}
    assert pair.translate_reply({"cents": 5}, "quote", request={"sku": "z"}).content == {"sku": "z", "price": 0.05}


def test_content_that_is_no_object():
    pair = semantic.learn([{"source": [f"a{n}x", f"b{n}x"], "target": {"all": f"a{n}x,b{n}x"}} for n in range(5)])
    assert pair.translate(["p", "q"]).content == {"all": "p,q"}


@pytest.mark.parametrize("examples", ["file.jsonl", [], [{"source": 1}], [{"source": {1}, "target": 1}], [5]])
def test_what_is_no_list_of_examples_says_why(examples):
    assert refused("bad-argument" if isinstance(examples, str) else "bad-pair", semantic.learn, examples).detail
