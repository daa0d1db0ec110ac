"""Content is read in the language and the ontology that its envelope names, and no word of it is guessed at."""

import json

import pytest

import semantic
from semantic.acl import read_message, write_message
from semantic.acl.s_expressions import FIPA
from tests.support import message

AGENTS = ":sender (agent-identifier :name a) :receiver (set (agent-identifier :name b))"
FRAME = "(infuse :volume 2 :patient P-1)"
ACTION = f"(action (agent-identifier :name a) {FRAME})"
SENT, DELIVERED = {"type": "infuse", "volume": 2, "patient": "P-1"}, {"type": "infuse", "volume": 0.002}


def ward(name, volume):
    fields = {
        "volume": {"type": "number", "x-unit": volume},
        "bag": {"type": "number", "x-unit": "L"},
        "temp": {"type": "number", "x-unit": "degC"},
        "drops": {"type": "integer"},
        "urgent": {"type": "boolean"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "note": {"type": "string"},
        "nurse": {"type": ["string", "null"]},
        "size": {"enum": ["t", "kg", "mW", "large"]},
        "patient": {"type": "string"},
    }
    return semantic.load({"tools": [{"name": "infuse", "inputSchema": {"properties": fields}}]}, name=name)


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    ours, theirs = ward("ours", "mL"), ward("theirs", "L")
    terms = ["infuse", *(f"infuse.{field.name}" for field in ours.named("infuse")[0].fields)]
    rows = (semantic.Mapping(f"urn:semantic:ours#{term}", f"urn:semantic:theirs#{term}") for term in terms)
    rules = tmp_path_factory.mktemp("rules") / "rules.yaml"
    rules.write_text("- {from: infuse, to: infuse, rules: [{from: /patient, drop: true}]}")
    gate = semantic.Gate(ours, theirs, semantic.Alignment(tuple(rows)), semantic.load_rules(rules))

    def outcome(sent):
        verdict = gate.check(read_message(sent, None, lambda _: ours) if isinstance(sent, str) else sent)
        return verdict.problems[0].code if verdict.problems else verdict.content

    return outcome


def fipa(content, performative="inform", rest=":language fipa-sl"):
    return f"({performative} {AGENTS} :content {FIPA.quote(content)} {rest})"


@pytest.mark.parametrize(
    ("text", "parameters", "outcome"),
    [
        (json.dumps(SENT), {"language": "json"}, DELIVERED),
        (json.dumps(SENT), {"language": "application/json; charset=utf-8"}, DELIVERED),
        (f"({FRAME})", {"language": "FIPA-SL"}, DELIVERED),
        (FRAME.upper(), {"language": "KIF"}, DELIVERED),
        ("12", {"language": "fipa-sl"}, "unit-missing"),
        (json.dumps(SENT)[:-1], {"language": "json"}, "malformed-message"),
        (f"; a comment\n({FRAME})", {"language": "fipa-sl"}, "malformed-message"),
        (json.dumps(json.dumps(SENT)), {"language": "json"}, "ambiguous-content"),
        (f"((done {ACTION}))", {"language": "fipa-sl"}, "ambiguous-content"),
        ('<infuse patient="P-1"/>', {"language": "XML"}, "ambiguous-content"),
        ("infuse(2).", {"language": "Prolog"}, "ambiguous-content"),
        ("KChvY3IpKQ==", {"encoding": "base64"}, "ambiguous-content"),
        ("KChvY3IpKQ==", {"language": "fipa-sl", "x_JADE_Encoding": "Base64"}, "ambiguous-content"),
        (json.dumps(SENT), {"language": "json", "ontology": "theirs"}, "unknown-ontology"),
    ],
)
def test_text_in_a_declared_language_is_translated_or_rejected(judge, text, parameters, outcome):
    assert judge(message(text, "inform", **parameters)) == outcome


@pytest.mark.parametrize("language", [None, "en", "de-CH", "English", "text/plain", "natural language", "fipa-sl"])
def test_free_text_passes(judge, language):
    assert judge(message("all done (at last)", "inform", language=language, encoding="UTF-8")) == "all done (at last)"


@pytest.mark.parametrize("format", ["fipa", "kqml"])
def test_writing_does_not_turn_declared_text_into_free_text(judge, format):
    assert judge(write_message(message(json.dumps(SENT), "inform", language="json"), format)) == DELIVERED
    assert judge(write_message(message("12", "inform"), format)) == "12"


@pytest.mark.parametrize(
    ("sl", "outcome"),
    [
        (f"({ACTION} (pump-broken))", DELIVERED),
        (f"({ACTION} (too-much 2))", "unknown-field"),
        ("((too-much 2))", "unknown-concept"),
        (f"((not (done {ACTION})))", "unknown-concept"),
        ("((busy))", "((busy))"),
        ('((internal-error "no saline"))', '((internal-error "no saline"))'),
        ("((unknown-ontology globex))", "((unknown-ontology globex))"),
    ],
)
def test_only_a_reason_without_data_passes_as_text(judge, sl, outcome):
    assert judge(fipa(sl, "failure")) == outcome


@pytest.mark.parametrize(
    ("named", "outcome"),
    [
        ("ours", DELIVERED),
        ("urn:semantic:ours#", DELIVERED),
        ("theirs", "unknown-ontology"),
        ("ours-v2", "unknown-ontology"),
    ],
)
def test_content_is_read_only_in_the_ontology_that_it_names(judge, named, outcome):
    assert judge(message(SENT, ontology=named)) == outcome


def test_an_order_for_another_actor_is_rejected(judge):
    assert judge(fipa(f"({ACTION})", "request")) == "malformed-message"
    assert judge(fipa(f"({ACTION.replace(':name a', ':name b')})", "request")) == DELIVERED


def test_no_actor_is_made_up_for_several_receivers():
    assert "action" not in write_message(message(SENT, receiver=["b", "c"]), "fipa")


@pytest.mark.parametrize(
    ("slots", "outcome"),
    [
        (":volume 2L", "ambiguous-unit"),
        (":temp 98.6F", "ambiguous-unit"),
        (":bag 2L", {"bag": 2}),
        (":drops 20L :volume 1.5F :temp 37L", {"drops": 20, "volume": 0.0015, "temp": 37}),
    ],
)
def test_a_java_suffix_is_a_doubt_only_where_it_could_be_the_unit(judge, slots, outcome):
    expected = outcome if isinstance(outcome, str) else {"type": "infuse", **outcome}
    assert judge(fipa(f"((infuse {slots}))")) == expected


@pytest.mark.parametrize(
    ("slots", "outcome"),
    [
        (":volume 2L", {"volume": 2}),
        (":temp 98.6F", "ambiguous-unit"),
        (":urgent t", {"urgent": True}),
        (":URGENT NIL", {"urgent": False}),
        (":tags nil :nurse nil :note nil", {"tags": [], "nurse": None}),
        (':size t :note "nil" :tags (t)', {"size": "t", "note": "nil", "tags": ["t"]}),
        (':urgent "t"', "wrong-type"),
        (":size LARGE", {"size": "large"}),
        (':size "LARGE"', "out-of-range"),
        (":size MW", "out-of-range"),
    ],
)
def test_a_kqml_word_is_read_by_its_field(judge, slots, outcome):
    expected = outcome if isinstance(outcome, str) else {"type": "infuse", **outcome}
    assert judge(f"(achieve :sender a :receiver b :ontology OURS :content (infuse {slots}))") == expected


def test_kqml_has_t_and_nil_without_an_ontology_too():
    read = read_message("(tell :sender a :receiver b :in-reply-to nil :content (infuse :urgent t :late nil))")
    assert read == message({"type": "infuse", "urgent": True, "late": False}, "inform")
    assert read_message("(tell :sender a :receiver b :content t)")["content"] is True
    assert read_message(write_message(message("nil", "inform", in_reply_to="nil"), "kqml"))["in_reply_to"] == "nil"


@pytest.mark.parametrize("token", ["20300101T120000000A", "20301399T120000000Z"])
def test_a_token_of_an_unknown_zone_or_of_no_date_stays_as_it_is(token):
    assert read_message(fipa(f"((job :at {token}))"))["content"]["at"] == token


@pytest.mark.parametrize("format", ["fipa", "kqml"])
def test_a_variable_stays_one_and_a_text_becomes_none(format):
    read = read_message('(ask-one :sender a :receiver b :content (stock :item "?y" :units ?x))')
    assert '(stock :item "?y" :units ?x)' in write_message(read, format).replace("\\", "")
    with pytest.raises(semantic.SemanticError, match="both a variable and a text"):
        read_message('(ask-one :sender a :receiver b :content (stock :item "?x" :units ?x))')


def test_text_within_a_language_is_not_read_twice(judge):
    assert judge(fipa('("12")')) == "12"
    assert judge('(tell :sender a :receiver b :content "(infuse :urgent t)")') == {"type": "infuse", "urgent": True}


def test_an_inbox_id_does_not_replace_the_senders_own():
    read = read_message(write_message(message(None, x_id="mine", id="7"), "kqml"))
    assert (read["x_id"], read["x_sent_id"]) == ("7", "mine")
