"""What holds for all four formats."""

import json
from dataclasses import replace

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from semantic import Alignment, Mapping, SemanticError, load_alignment, save_alignment
from semantic.alignment_files import dump_alignment
from semantic.model import Method, Relation, Status, Temperature

FORMATS = ["tsv", "rdf", "ttl", "json"]
A, B = "https://example.org/a#", "https://example.org/b#"
SKOS = "http://www.w3.org/2004/02/skos/core#"

texts = st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("\t\n\"'|\\=,;#"), max_size=12
).map(str.strip)
names = st.text("ab1._-%:/é", min_size=1, max_size=6)
namespaces = st.sampled_from([A, "urn:semantic:no#", "http://example.org/skos/", "urn:x:", "http://example.org/a,b;c#"])
mappings = st.builds(
    Mapping,
    source=st.builds(str.__add__, namespaces, names),
    target=names.map(B.__add__),
    relation=st.sampled_from(Relation),
    confidence=st.floats(0, 1, exclude_max=True),
    status=st.sampled_from(Status),
    evidence=st.lists(texts.filter(bool), max_size=3).map(tuple),
    method=st.sampled_from([*Method, "LexicalMatching"]),
    source_label=texts,
    target_label=texts,
    decided_by=st.none() | texts.filter(bool),
    decided_at=st.sampled_from([None, "2030-01-02", "2030-01-02T03:04:05.678Z"]),
    likely=st.booleans(),
    temperature=st.none() | st.sampled_from(Temperature),
)
alignments = st.builds(
    Alignment,
    st.lists(mappings, max_size=4, unique_by=lambda each: (each.source, each.target)).map(tuple),
    texts,
    texts,
)


def guess(name, status, confidence=0.8):
    return Mapping(
        A + name, B + name, Relation.EQUIVALENT, confidence, Status(status), ("same words",), Method.COMPOSITE
    )


def reloaded(alignment, format):
    return load_alignment(dump_alignment(alignment, format).encode())


@pytest.mark.parametrize("format", FORMATS)
@given(alignments)
def test_round_trip(format, alignment):
    assert replace(reloaded(alignment, format), warnings=()) == alignment


@pytest.mark.parametrize("format", FORMATS)
def test_a_row_in_review_is_never_written_as_certain(format):
    [mapping] = reloaded(Alignment((guess("x", "review", 1.0),)), format)
    assert (mapping.status, mapping.confidence) == ("review", 0.99)


@pytest.mark.parametrize("format", FORMATS)
def test_a_guess_stays_one_and_what_a_program_decided_stays_decided(format):
    alignment = reloaded(Alignment(tuple(guess(status, status) for status in Status)), format)
    assert [(each.status, each.is_decision) for each in alignment] == [(each, each != "review") for each in Status]
    assert "1 of 3 rows waits for review" in alignment.warnings[0]


@pytest.mark.parametrize("format", FORMATS)
def test_likely_rows_and_bulk_acceptances_are_kept(format):
    sure, doubted = replace(guess("x", "review"), likely=True), guess("y", "review")
    waiting = reloaded(Alignment((sure, doubted)), format)
    assert waiting.likely_guesses() == [sure]
    confirmed = reloaded(waiting.accept_likely(by="ann"), format)
    assert [(each.status, each.in_bulk, each.decided_by) for each in confirmed] == [
        ("accepted", True, "ann"),
        ("review", False, None),
    ]
    assert confirmed.take_back_bulk().mappings == (sure, doubted)


@pytest.mark.parametrize("format", FORMATS)
def test_a_likely_row_that_was_given_another_target_is_not_likely(format):
    text = dump_alignment(Alignment((replace(guess("x", "review"), target=B + "meant", likely=True),)), format)
    assert load_alignment(text.replace("meant", "other").encode()).likely_guesses() == []


@pytest.mark.parametrize("format", FORMATS)
def test_a_limit_to_one_operation_is_kept_and_never_reads_as_no_limit(format):
    general = guess("x", "review")
    limited = replace(general, operation=A + "close").decided(Status.ACCEPTED, "ann")
    assert set(reloaded(Alignment((general, limited)), format)) == {general, limited}
    if format != "json":
        assert "ManualMappingCuration" not in dump_alignment(Alignment((limited,)), format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("old", "new"), [("meant", "other"), ("accepted", "rejected"), ("close", "open")])
def test_an_edited_row_keeps_a_name_only_if_the_editor_wrote_it(format, old, new):
    row = replace(guess("x", "review"), target=B + "meant", operation=A + "close")
    signed = row.decided(Status.ACCEPTED, "joanna", in_bulk=True)
    edited = dump_alignment(Alignment((signed,)), format).replace(old, new)
    [mapping] = load_alignment(edited.encode())
    assert (mapping.is_decision, mapping.decided_by, mapping.decided_at, mapping.in_bulk) == (True, None, None, False)
    assert [each.decided_by for each in load_alignment(edited.replace("joanna", "bob").encode())] == ["bob"]


@pytest.mark.parametrize("format", ["rdf", "ttl", "json"])
def test_a_file_with_additions_is_copied_before_it_is_replaced(format, tmp_path):
    file, alignment = tmp_path / f"x.{format}", Alignment((guess("x", "review"), guess("y", "accepted")), "a", "b")
    save_alignment(alignment, file)
    file.write_text(file.read_text().replace("review", "accepted"))
    save_alignment(alignment, file)
    assert list(tmp_path.iterdir()) == [file]

    addition = {"rdf": "<!-- ask Ann -->", "ttl": "# ask Ann", "json": '"note": "ask Ann",'}[format]
    first, rest = file.read_text().split("\n", 1)
    file.write_text(annotated := f"{first}\n{addition}\n{rest}")
    save_alignment(alignment, file)
    save_alignment(alignment, file)
    assert [copy.read_text() for copy in tmp_path.glob("*.bak")] == [annotated]


def test_a_saved_answer_of_the_first_releases_service_confirms_nothing():
    row = {"id": "1", "source": A + "x", "target": B + "x", "status": "accepted", "method": "CompositeMatching"}
    for more, status in ({}, "review"), ({"decided_by": "ann"}, "accepted"), ({"likely": True}, "accepted"):
        [mapping] = load_alignment(json.dumps({"mappings": [row | more]}).encode())
        assert mapping.status == status


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("old", "new"), [("review", "accepted"), ("review", "rejected"), ("accepted", "review")])
def test_a_changed_status_is_a_decision(format, old, new):
    head, _, tail = dump_alignment(Alignment((guess("x", old),)), format).rpartition(old)
    [mapping] = load_alignment((head + new + tail).encode())
    assert (mapping.status, mapping.is_decision) == (new, True)


@pytest.mark.parametrize("format", FORMATS)
def test_a_chosen_relation_survives_the_rejection_of_its_rival(format):
    rejected = replace(guess("x", "rejected"), method=Method.MANUAL)
    chosen = replace(rejected, relation=Relation.NARROWER, status=Status.ACCEPTED)
    assert chosen in reloaded(Alignment((rejected, chosen)), format).mappings


@pytest.mark.parametrize("format", FORMATS)
def test_the_content_tells_the_format(format, tmp_path):
    alignment = Alignment((guess("x", "accepted"),), "a", "b")
    save_alignment(alignment, tmp_path / f"x.{format.upper()}")
    data = (tmp_path / f"x.{format.upper()}").read_bytes()
    (tmp_path / "x.txt").write_bytes(b"\xef\xbb\xbf\r\n" + data.replace(b"\n", b"\r\n"))
    assert load_alignment(tmp_path / "x.txt") == alignment


def test_other_tools_see_only_accepted_mappings_as_asserted():
    alignment = Alignment(tuple(guess(status, status) for status in Status))
    graph = rdflib.Graph().parse(data=dump_alignment(alignment, "ttl"), format="turtle")
    assert [str(subject) for subject in graph.subjects(rdflib.SKOS.exactMatch)] == [A + "accepted"]
    graph = rdflib.Graph().parse(data=dump_alignment(alignment, "rdf"), format="xml")
    relation = rdflib.URIRef("http://knowledgeweb.semanticweb.org/heterogeneity/alignment#relation")
    assert sorted(map(str, graph.objects(None, relation))) == ["%", "=", "="]


def oaei(cells, doctype=""):
    return f"""<?xml version="1.0"?>{doctype}
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment"
  xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Alignment>
{cells}</Alignment></rdf:RDF>""".encode()


def cell(name, relation, measure):
    entities = f'<entity1 rdf:resource="&a;{name}"/><entity2 rdf:resource="{B}{name}"/>'
    return f"<map><Cell>{entities}<relation>{relation}</relation><measure>{measure}</measure></Cell></map>\n"


ENTITY = f'<!DOCTYPE rdf:RDF [<!ENTITY a "{A}">]>'


def test_another_tools_oaei_file():
    expression = "<map><Cell><entity1><Class><and/></Class></entity1><entity2 rdf:resource='urn:x'/></Cell></map>"
    cells = cell("p", "=", "1.0") + cell("q", "&lt;", "0.9") + cell("r", "%", "1") + cell("s", "?", "1") + expression
    alignment = load_alignment(oaei(cells, ENTITY))
    assert [(each.source, each.relation, each.status) for each in alignment] == [
        (A + "p", "=", "accepted"),
        (A + "q", "<", "review"),
        (A + "r", "=", "rejected"),
    ]
    assert "expressions" in alignment.warnings[0]
    assert "line 7: left out" in alignment.warnings[1]


def test_a_cut_off_oaei_file_is_refused():
    with pytest.raises(SemanticError, match=r"line 5.*cut off"):
        load_alignment(oaei(cell("p", "=", "1"), ENTITY).removesuffix(b"</Alignment></rdf:RDF>"))


def test_an_entity_bomb_is_refused():
    entities = '<!ENTITY e0 "boom">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(SemanticError) as raised:
        load_alignment(oaei("<type>&e12;</type>", f"<!DOCTYPE rdf:RDF [{entities}]>"))
    assert raised.value.code == "too-large"


def test_bare_triples_are_mappings():
    text = f"""# By hand.
    PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    <{A}p> <{SKOS}exactMatch> <{B}p> . <{A}q> rdfs:subClassOf <{B}q> . <{A}r> <{SKOS}closeMatch> <{B}r> ."""
    as_xml = rdflib.Graph().parse(data=text, format="turtle").serialize(format="xml")
    for data in (text, as_xml):
        found = sorted((each.source, each.relation, each.status) for each in load_alignment(data.encode()))
        assert found == [(A + "p", "=", "accepted"), (A + "q", "<", "accepted"), (A + "r", "=", "review")]


def test_sssom_json():
    row = {"subject_id": "a:p", "predicate_id": "skos:broadMatch", "object_id": B + "p", "confidence": 0.5}
    [mapping] = load_alignment(json.dumps({"curie_map": {"a": A}, "mappings": [row]}).encode())
    assert (mapping.source, mapping.relation, mapping.status) == (A + "p", "<", "review")


def test_json_keeps_suggestions_apart():
    alignment = Alignment((guess("x", "accepted"),), suggestions=(guess("y", "review"),))
    assert reloaded(alignment, "json") == alignment
    assert len(reloaded(alignment, "tsv")) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"a,b", "no line names the columns"),
        (b"PK\x03\x04\xff", "save the sheet as CSV"),
        ("subject_id".encode("utf-16"), "save it as UTF-8"),
        (b'{"type": "object"}', 'list of "mappings"'),
        (b'[{"source": "urn:a", "target": "urn:b", "Status": "rejected"}]', "did you mean status"),
        (b'[{"source": "urn:a"}]', "a target term"),
        (b"@prefix : <urn:x#> . :a a :b .", "holds no mappings"),
        (7, "a path or bytes"),
    ],
)
def test_what_is_no_alignment_says_why(data, cause):
    with pytest.raises(SemanticError, match=cause):
        load_alignment(data)


@pytest.mark.parametrize(("name", "cause"), [("x.xlsx", r"end in \.tsv"), ("absent/x.tsv", "can't be written")])
def test_a_file_that_cannot_be_written(name, cause, tmp_path):
    with pytest.raises(SemanticError, match=cause):
        save_alignment(Alignment(), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", FORMATS)
@given(st.data())
def test_a_damaged_file_loads_or_is_refused(format, data):
    text = dump_alignment(Alignment(tuple(guess(status, status) for status in Status), "a", "b"), format)
    start = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:start]
        + data.draw(st.text('\t\n\r"#:,<>&[{\0x', max_size=3))
        + text[start + data.draw(st.integers(0, 30)) :]
    )
    try:
        assert all(0 <= mapping.confidence <= 1 for mapping in load_alignment(damaged.encode()))
    except SemanticError as error:
        assert error.file == "alignment"
