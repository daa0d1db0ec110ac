import copy

import pytest

import semantic
from semantic.model import Alignment, Mapping, Relation, Status
from tests.support import message, turtle

from .pairs import INTEGER, TEXT, Rejected, gate_for, outcome, record, tool

OURS = """
:job a owl:Class . :scan a owl:Class ; rdfs:subClassOf :job ; rdfs:label "read a page" .
:handwriting a owl:Class ; rdfs:subClassOf :scan . :sort a owl:Class ; rdfs:subClassOf :job .
:page a owl:ObjectProperty ; rdfs:domain :scan ; rdfs:range :sheet .
:sheet a owl:Class . :photo a owl:Class ; rdfs:subClassOf :sheet .
:lens a owl:DatatypeProperty ; rdfs:domain :photo ; rdfs:range xsd:string .
:speed a owl:ObjectProperty ; rdfs:domain :scan ; rdfs:range [ owl:oneOf ( :quick :careful ) ] .
:after a owl:DatatypeProperty ; rdfs:domain :scan ; rdfs:range [ a rdfs:Datatype ; owl:onDatatype xsd:dateTime ;
    owl:withRestrictions ( [ xsd:minInclusive "2030-01-01T00:00:00Z"^^xsd:dateTime ] ) ] .
:weight a owl:DatatypeProperty ; rdfs:domain :scan ; rdfs:range xsd:decimal ; schema:unitText "blorps" .
"""
THEIRS = """
:Task a owl:Class . :Read a owl:Class ; rdfs:subClassOf :Task . :Cursive a owl:Class ; rdfs:subClassOf :Task .
:leaf a owl:ObjectProperty ; rdfs:domain :Read ; rdfs:range :Leaf .
:Leaf a owl:Class . :Snap a owl:Class ; rdfs:subClassOf :Leaf .
:optics a owl:DatatypeProperty ; rdfs:domain :Snap ; rdfs:range xsd:string .
:mode a owl:ObjectProperty ; rdfs:domain :Read ; rdfs:range [ owl:oneOf ( :fast :slow ) ] .
:start a owl:DatatypeProperty ; rdfs:domain :Read ; rdfs:range xsd:dateTime .
"""
ONE_TEXT = ":t a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :b ; rdfs:range xsd:string ."
FIELDS = ["page = leaf", "photo = Snap", "lens = optics", "speed = mode", "quick = fast", "after = start"]


def rows_of(*rows):
    mappings = []
    for row in rows:
        source, relation, target, *status = row.split()
        iris = f"https://example.org/ours#{source}", f"https://example.org/theirs#{target}"
        mappings.append(Mapping(*iris, Relation(relation), status=Status(*status or ["accepted"])))
    return Alignment(tuple(mappings))


def gate_with(*rows, theirs=THEIRS, **options):
    return semantic.Gate(turtle("ours", OURS), turtle("theirs", theirs), rows_of(*rows), **options)


def codes(verdict):
    return {problem.path: problem.code for problem in verdict.problems}


@pytest.mark.parametrize(
    ("rows", "concept", "target"),
    [
        (["scan = Read"], "scan", "Read"),
        (["scan = Read"], "read a page", "Read"),
        (["scan = Read"], "https://example.org/ours#scan", "Read"),
        (["scan < Read"], "scan", "Read"),
        (["scan = Read", "scan < Task"], "scan", "Read"),
        (["scan = Read"], "handwriting", "Read"),
        (["scan = Read", "handwriting < Read review"], "handwriting", "Read"),
        (["scan > Read"], "scan", None),
        (["scan = Read review"], "scan", None),
        (["scan = Read", "scan = Read rejected"], "scan", None),
        (["scan = Read", "scan = Cursive"], "scan", None),
        (["job = Task"], "sort", None),
        (["scan = Read", "handwriting = Read rejected"], "handwriting", None),
        (["scan = Read", "handwriting = Cursive review"], "handwriting", None),
    ],
)
def test_where_a_concept_goes(rows, concept, target):
    verdict = gate_with(*rows).check(message({"type": concept, **({} if target else {"unchecked": 1})}))
    assert verdict.content == (target and {"type": target})
    assert codes(verdict) == ({} if target else {"/type": "unaligned-concept"})


def test_an_alignment_serves_the_other_direction_with_its_relations_swapped():
    rows = Alignment((Mapping("https://example.org/theirs#Read", "https://example.org/ours#scan", Relation.BROADER),))
    ours, theirs = turtle("ours", OURS), turtle("theirs", THEIRS)
    assert semantic.Gate(ours, theirs, rows).check(message({"type": "scan"})).content == {"type": "Read"}
    assert semantic.Gate(theirs, ours, rows).check(message({"type": "Read"})).status == "rejected"


@pytest.mark.parametrize(
    ("fields", "delivered"),
    [
        ({"speed": "quick"}, {"mode": "fast"}),
        ({"page": {"type": "sheet"}}, {"leaf": {}}),
        ({"page": [{"@type": "photo", "lens": "wide"}]}, {"leaf": [{"type": "Snap", "optics": "wide"}]}),
        ({"after": "2030-01-01T01:00:00+01:00"}, {"start": "2030-01-01T01:00:00+01:00"}),
    ],
)
def test_fields_are_delivered(fields, delivered):
    sent = message({"type": "scan", **fields})
    before = copy.deepcopy(sent)
    assert gate_with("scan = Read", *FIELDS).check(sent).content == {"type": "Read", **delivered}
    assert sent == before


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        ({"speed": "careful"}, {"/speed": "unaligned-value"}),
        ({"page": {"type": "sort"}}, {"/page/type": "unknown-concept"}),
        ({"page": {"lens": "wide"}}, {"/page/lens": "unknown-field"}),
        ({"after": "2030-01-01T01:00:00"}, {"/after": "out-of-range"}),
        ({"after": "2031-01-01T01:00:00+15:00"}, {"/after": "wrong-type"}),
        ({"weight": 1, "a/b": 1}, {"/weight": "unknown-unit", "/a~1b": "unknown-field"}),
    ],
)
def test_fields_are_rejected(fields, problems):
    assert codes(gate_with("scan = Read", *FIELDS).check(message({"type": "scan", **fields}))) == problems


@pytest.mark.parametrize(
    ("rows", "theirs", "problems"),
    [
        ([], THEIRS, {"/page/type": "unaligned-concept"}),
        (["photo = Leaf rejected"], THEIRS.replace("; rdfs:subClassOf :Leaf", ""), {"/page/type": "unaligned-concept"}),
        ([], THEIRS.replace("; rdfs:subClassOf :Leaf", ""), {}),
    ],
    ids=["a family", "rejected", "no subclasses"],
)
def test_a_nested_subclass_falls_back_as_any_concept_does(rows, theirs, problems):
    gate = gate_with("scan = Read", "page = leaf", *rows, theirs=theirs)
    assert codes(gate.check(message({"type": "scan", "page": {"type": "photo"}}))) == problems


@pytest.mark.parametrize("rows", [[], ["scan = Read"], ["scan = Cursive"]])
def test_a_subclass_that_uses_its_ancestor_s_mapping_uses_its_rules(rows):
    rules = semantic.load_rules(b"[{from: scan, to: Read, rules: [{from: /after, drop: true}]}]")
    gate = gate_with(*rows, "after = start", rules=rules)
    assert gate.check(message({"type": "handwriting", "after": "2031-01-01T00:00:00Z"})).content == {"type": "Read"}
    assert gate.compat(["handwriting"])[0].target == "Read"


def test_a_subclass_that_its_ancestor_s_rules_do_not_fit_is_refused():
    single = ":handwriting rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :after ; owl:maxCardinality 1 ] ."
    rules = semantic.load_rules(b"[{from: scan, to: Read, rules: [{from: /after/*, drop: true}]}]")
    gate = semantic.Gate(turtle("ours", OURS + single), turtle("theirs", THEIRS), Alignment(), rules)
    assert codes(gate.check(message({"type": "handwriting"}))) == {"/type": "unaligned-concept"}


@pytest.mark.parametrize(
    ("page", "leaf"), [({"lens": "wide"}, None), ([{"lens": "wide"}], [{}]), ([{"lens": "a"}, {"lens": "b"}], [{}, {}])]
)
def test_brackets_do_not_take_a_value_past_its_rule(page, leaf):
    ours = turtle("ours", OURS.replace("rdfs:range :sheet", "rdfs:range :photo"))
    theirs = turtle("theirs", THEIRS.replace("rdfs:range :Leaf", "rdfs:range :Snap"))
    rules = semantic.load_rules(b"[{from: scan, to: Read, rules: [{from: /page/lens, drop: true}]}]")
    gate = semantic.Gate(ours, theirs, rows_of(*FIELDS), rules)
    assert gate.check(message({"type": "scan", "page": page})).content.get("leaf") == leaf


def test_a_move_through_a_list_without_a_star_takes_one_item():
    ours = turtle("ours", ":a a owl:Class . :b a owl:Class . :p rdfs:domain :a ; rdfs:range :b . " + ONE_TEXT)
    theirs = turtle("theirs", ":b a owl:Class . " + ONE_TEXT)
    rules = semantic.load_rules(b"[{from: a, to: b, rules: [{from: /p/t, to: /t, when: /p/t}]}]")
    gate = semantic.Gate(ours, theirs, Alignment(), rules)
    assert gate.check(message({"type": "a", "p": [{"t": "x"}]})).content == {"type": "b", "t": "x"}
    both = codes(gate.check(message({"type": "a", "p": [{"t": "x"}, {"t": "y"}]})))
    assert both == {"/p/0/t": "unaligned-field", "/p/1/t": "unaligned-field"}
    assert any("several values" in reason.detail for reason in gate.compat(["a"])[0].reasons)


def test_misspelt_names_get_a_suggestion():
    gate = gate_with("scan = Read")
    assert "did you mean scan?" in gate.check(message({"type": "Scann"})).problems[0].detail
    assert "did you mean speed?" in gate.check(message({"type": "scan", "sped": 1})).problems[0].detail


@pytest.mark.parametrize(
    ("content", "performative", "code"),
    [
        (None, "request", None),
        (True, "inform", None),
        ("Done.", "inform", None),
        ("Read this page.", "request", "ambiguous-content"),
        (42, "inform", "unit-missing"),
        ([1], "inform", "wrong-type"),
        ({}, "inform", "unknown-concept"),
        ({"type": ["scan"]}, "inform", "unknown-concept"),
        (None, "shout", "malformed-message"),
    ],
)
def test_other_content(content, performative, code):
    verdict = gate_with().check(message(content, performative))
    assert [problem.code for problem in verdict.problems] == ([code] if code else [])
    assert verdict.status == ("rejected" if code else "accepted")


def test_a_receiver_may_read_free_text():
    assert gate_with(free_text=True).check(message("Read this page.")).content == "Read this page."


def test_one_ontology_needs_no_alignment():
    gate = semantic.Gate(turtle("ours", OURS), turtle("ours", OURS), Alignment())
    for content in (42, {"type": "scan", "page": {"type": "photo", "lens": "wide"}}):
        verdict = gate.check(message(content, "inform"))
        assert (verdict.status, verdict.content, verdict.changes) == ("accepted", content, [])


def test_two_schemas_with_one_file_name_share_no_terms():
    gate = semantic.Gate(tool("tools", record(n=INTEGER)), tool("tools", record(n=INTEGER, m=TEXT)), Alignment())
    assert outcome(gate, {"n": 1}) == Rejected({"/type": "unaligned-concept"})


def test_an_alignment_follows_a_schema_to_its_next_version():
    ours, first = tool("ours", record(n=INTEGER)), tool("v1", record(m=INTEGER))
    rows = [Mapping("urn:semantic:ours#act", "urn:semantic:v1#act")]
    rows += [Mapping(*ours.properties, *first.properties)]
    second = tool("v2", record(m=INTEGER, extra=TEXT))
    assert outcome(semantic.Gate(ours, second, Alignment(tuple(rows))), {"n": 1}) == {"m": 1}
    assert outcome(semantic.Gate(second, ours, Alignment(tuple(rows))), {"m": 1}) == {"n": 1}


def test_two_sent_fields_with_one_target_are_both_refused():
    gate = gate_for(record(a=TEXT, b=TEXT), record(["a"], a=TEXT), renames={"b": "a"})
    assert outcome(gate, {"b": "x"}) == {"a": "x"}
    assert outcome(gate, {"a": "x", "b": "y"}) == Rejected({"/a": "unaligned-field", "/b": "unaligned-field"})
    assert outcome(gate, {}) == Rejected({"/a": "missing-field"})


def test_a_free_form_key_never_becomes_one_of_the_receiver_s_fields():
    gate = gate_for(record(meta={"type": "object"}), record(meta=record(n=INTEGER) | {"additionalProperties": True}))
    assert outcome(gate, {"meta": {"k": [1]}}) == {"meta": {"k": [1]}}
    assert outcome(gate, {"meta": {"n": 1}}) == Rejected({"/meta/n": "unaligned-field"})


def test_content_that_holds_itself_is_refused():
    loop = {}
    loop["again"] = [loop]
    got = outcome(gate_for(record(x={}), record(x={})), {"x": loop})
    assert list(got.problems.values()) == ["out-of-range"]


def test_a_verdict_lists_a_bounded_number_of_problems():
    got = outcome(gate_for(record(n=INTEGER), record(n=INTEGER)), {f"k{i}": 1 for i in range(5000)})
    assert len(got.problems) == 1000


def test_wrong_arguments_are_named():
    with pytest.raises(semantic.SemanticError, match=r"source must be what semantic\.load returns"):
        semantic.Gate("ours.ttl", turtle("theirs", THEIRS), Alignment())
