"""What `align` proposes and finds likely, with the real model."""

import json
import os
import subprocess
import sys

import pytest

import semantic
from semantic.matching.embeddings import DEFAULT_MODEL
from semantic.matching.repair import repair
from tests.matching.pairs import NAMES, outline, parse_pair, read_pair
from tests.support import PREFIXES, message, turtle


def rows(alignment):
    return {(m.source.partition("#")[2], m.target.partition("#")[2]): m for m in alignment}


def aligned(source, target, **options):
    return rows(semantic.align(outline("source", source), outline("target", target), **options))


def tool(name, description="", **fields):
    return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": fields}}


@pytest.mark.parametrize("name", NAMES)
def test_every_likely_row_of_the_invented_vendors_is_right(name):
    source, target, reference = read_pair(name)
    alignment = semantic.align(source, target)
    assert {(m.source, m.target) for m in alignment if m.likely} <= reference
    assert len({(m.source, m.target) for m in alignment} & reference) >= len(reference) / 2
    for row in (*alignment, *alignment.suggestions):
        assert row.evidence and row.source_label and row.target_label and row.method == "CompositeMatching"
        assert 0 < row.confidence < 1
        assert row.status != "accepted"
        assert row.relation != "=" or row.likely != bool(row.doubts)


@pytest.mark.parametrize(
    ("name", "sent", "delivered"),
    [
        ("audio", {"type": "transcribe", "audio_url": "a:b"}, None),  # Only one name says “audio”.
        ("imaging", {"type": "resize_image", "img_url": "a:b"}, {"type": "ImageResizing", "imageUri": "a:b"}),
        ("climate", {"type": "set_temp", "target": 68}, {"type": "TemperatureSetting", "targetTemperature": 20}),
        ("freight", {"type": "ship", "weight": 100}, {"type": "ParcelShipping", "mass": 45.359237}),
    ],
)
def test_small_vendors_talk_once_the_likely_rows_are_accepted(name, sent, delivered):
    source, target, _ = read_pair(name)
    alignment = semantic.align(source, target)
    assert semantic.Gate(source, target, alignment).check(message(sent)).status == "rejected"
    assert semantic.Gate(source, target, alignment.accept_likely(by="ada")).check(message(sent)).content == delivered


@pytest.mark.parametrize("model", [DEFAULT_MODEL, None])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("text_to_speech", "SpeechToText"),
        ("pdf2word", "WordToPdf"),
        ("text_from_image", "TextToImage"),
        ("encrypt_file", "DecryptFile"),
        ("lock_door", "UnlockDoor"),
    ],
)
def test_reversed_and_opposite_names_are_not_even_proposed(one, other, model):
    fields = "\n  language text\n  timeout number s"
    assert (one, other) not in aligned(one + fields, other + fields, model=model)


@pytest.mark.parametrize(
    ("one", "other", "doubt"),
    [
        ("api_key text", "apiKey text", "credential"),
        ("timeout number ms", "timeout number", "only one side gives a unit"),
        ("timeout_ms number", "timeout_seconds number", "does not declare it"),
        ("timeout_ms number", "timeout number", "does not declare it"),
        ("timeout number : In milliseconds.", "timeout number : In seconds.", "does not declare it"),
        ("id text : The order id.", "id text : Id of the customer.", "one says “order”, the other “customer”"),
        ("count text", "country text", "the names differ"),
        ("page integer", "page_size integer", "named with “size”"),
        ("time time", "end_time time", "named with “end”"),
        ("cache boolean", "skip_cache boolean", "only one name says “skip”"),
        ("size number kB", "size number m", "can't be converted"),
        ("retries boolean", "retries integer", "different types"),
        ("mode (fast slow)", "mode (pdf text)", "share no value"),
        ("speed number m/s", "max_speed number m/s", "only one name says “maximum”"),
        ("paper_margin number mm", "photo_margin number mm", "the names differ"),
    ],
)
def test_a_doubtful_field_is_never_likely(one, other, doubt):
    sides = (outline(side, f"ocr\n  url url !\n  {field}") for side, field in (("source", one), ("target", other)))
    alignment = semantic.align(*sides)
    found = rows([*alignment, *alignment.suggestions])
    assert found["ocr.url", "ocr.url"].likely
    row = found[f"ocr.{one.split()[0]}", f"ocr.{other.split()[0]}"]
    assert not row.likely
    assert any(doubt in line for line in row.doubts)


def test_a_unit_that_is_only_hinted_is_not_likely():
    source, target = (
        semantic.load([tool("ocr", url={"type": "string"}, timeout={"type": "number", "description": text})], name=name)
        for name, text in (("one", "How long to wait, such as 1500 ms"), ("other", "How long to wait, in seconds"))
    )
    assert not rows(semantic.align(source, target))["ocr.timeout", "ocr.timeout"].likely


def test_equal_names_alone_are_not_likely():
    row = aligned("review", "Review")["review", "Review"]
    assert (row.likely, row.evidence[-1]) == (False, "doubt: the names are the only evidence")


def test_a_field_is_likely_only_within_concepts_that_match():
    found = aligned("lock_door\n  delay number s\n  room text", "UnlockDoor\n  delay number s\n  room text")
    assert [row for row in found.values() if row.likely] == []


def test_a_longer_operation_with_the_same_fields_is_not_likely():
    fields = "\n  repository text !\n  branch text !"
    found = aligned("delete_branch" + fields, "delete_branch_protection" + fields)
    assert not found["delete_branch", "delete_branch_protection"].likely


def test_evidence_names_the_synonym_and_the_conversion():
    found = aligned("ocr\n  file_size number kB", "TextExtraction\n  fileSize number MB")
    assert (
        "“ocr” and “text extraction” are synonyms in the background ontology" in found["ocr", "TextExtraction"].evidence
    )
    assert "the units convert: 1 kB is 0.001 MB" in found["ocr.file_size", "TextExtraction.fileSize"].evidence


def test_narrower_and_broader_terms_are_proposed_where_no_equivalent_exists():
    found = aligned(
        "face_detection\nimage_classification\nzero_shot_image_classification\nwrite_file",
        "FaceDetection\nThermalFaceDetection\nFaceDetectionReport\nImageClassification\nFile",
    )
    assert {pair: row.relation for pair, row in found.items() if row.relation != "="} == {
        ("zero_shot_image_classification", "ImageClassification"): "<",
        ("face_detection", "ThermalFaceDetection"): ">",
    }
    assert found["face_detection", "ThermalFaceDetection"].status == "review"


def test_the_next_best_candidates_are_suggestions_and_not_mappings():
    alignment = semantic.align(*read_pair("storage")[:2])
    assert ("insert", "PutObject") in {
        (m.source_label.rpartition("/")[2], m.target_label) for m in alignment.suggestions
    }
    assert not rows(alignment).keys() & rows(alignment.suggestions).keys()
    assert {m.status for m in alignment.suggestions} == {"review"}


def test_a_background_ontology_of_the_user_joins_private_words(tmp_path):
    glossary = tmp_path / "glossary.ttl"
    glossary.write_text(PREFIXES + '<urn:x> a skos:Concept; skos:prefLabel "frob"; skos:altLabel "zorch" .')
    sides = "frob\nquux", "blarg\nzorch"
    assert ("frob", "zorch") not in aligned(*sides, model=None)
    assert ("frob", "zorch") in aligned(*sides, model=None, background=[glossary])


def test_synonyms_inside_the_ontologies_carry_over_to_other_names():
    source = turtle(
        "source",
        ':a a owl:Class; rdfs:label "kidney"; skos:altLabel "ren". :b a owl:Class; rdfs:label "kidney capsule".',
    )
    target = turtle("target", ':c a owl:Class; rdfs:label "ren capsule". :d a owl:Class; rdfs:label "lens capsule".')
    assert "own synonyms" in " ".join(rows(semantic.align(source, target, model=None))["b", "c"].evidence)


def test_an_ontology_equals_itself_without_any_model():
    source = read_pair("audio")[0]
    alignment = semantic.align(source, source, model="no/such-model")
    assert {(m.source, m.target, m.status) for m in alignment} == {
        (iri, iri, "accepted") for iri in (*source.concepts, *source.properties)
    }


def test_a_term_that_both_sides_have_by_iri_is_accepted():
    shared = "<https://example.org/common#Thing1> a owl:Class ."
    alignment = semantic.align(turtle("one", shared + ":a a owl:Class ."), turtle("other", shared), model=None)
    assert [(m.source, m.status) for m in alignment] == [("https://example.org/common#Thing1", "accepted")]


def test_two_versions_of_a_schema_are_compared_although_their_iris_are_equal():
    def version(timeout):
        fields = {"url": {"type": "string", "description": "The scan"}, "timeout": {"type": timeout}}
        return semantic.load([tool("ocr", "Reads a scan.", **fields)], name="tools")

    found = rows(semantic.align(version("number"), version("boolean")))
    assert {pair[0]: row.is_likely_guess for pair, row in found.items()} == {
        "ocr": True,
        "ocr.url": True,
        "ocr.timeout": False,
    }


def test_a_conflict_is_rejected_and_named():
    source = turtle("source", ":Paper a owl:Class; owl:disjointWith :Poster . :Poster a owl:Class .")
    target = turtle("target", ":Paper a owl:Class . :Poster a owl:Class; rdfs:subClassOf :Paper .")
    [rejected] = [m for m in semantic.align(source, target) if m.status == "rejected"]
    assert rejected.evidence[-1].startswith("conflict: ")


def test_sides_without_a_common_language_get_a_warning():
    german, french = (
        turtle(tag, f':a a owl:Class; rdfs:label "{label}"@{tag} .')
        for tag, label in (("de", "Haus"), ("fr", "maison"))
    )
    [warning] = semantic.align(german, french).warnings
    assert "share no language" in warning and "paraphrase-multilingual" in warning


def test_labels_in_any_language_count():
    source = turtle(
        "source", ':c1 a owl:Class; rdfs:label "hoard"@en, "Hortfund"@de . :c2 a owl:Class; rdfs:label "pit"@en .'
    )
    target = turtle("target", ':c3 a owl:Class; rdfs:label "Hortfund"@de-AT . :c4 a owl:Class; rdfs:label "Mauer"@de .')
    alignment = semantic.align(source, target)
    assert (list(rows(alignment)), alignment.warnings) == ([("c1", "c3")], ())


@pytest.mark.parametrize("body", ["", ":p a owl:ObjectProperty .", ':x a owl:Class; skos:notation "???" .'])
def test_ontologies_with_next_to_nothing_in_them_align(body):
    bare, full = turtle("bare", body), read_pair("audio")[0]
    for sides in (bare, full), (full, bare), (bare, turtle("other", "")):
        assert [m for m in semantic.align(*sides) if m.likely] == []


def test_large_ontologies_are_matched_and_report_progress():
    names = [f"{one} {other}" for one in ("left", "right", "deep") for other in (f"part{n}" for n in range(400))]
    source, target, _ = parse_pair(
        "".join(f'a{at} "{name}"\n' for at, name in enumerate(names))
        + "---\n"
        + "".join(f'b{at} "{" of ".join(name.split()[::-1]) if at % 2 else name}"\n' for at, name in enumerate(names))
    )
    heard = {}
    alignment = semantic.align(source, target, progress=lambda stage, done, total: heard.update({stage: done == total}))
    assert {pair for pair, m in rows(alignment).items() if m.relation == "="} == {
        (f"a{n}", f"b{n}") for n in range(1200)
    }
    assert heard == {"embedding": True, "finding candidates": True, "comparing": True}


def test_the_result_does_not_depend_on_the_process():
    program = "import semantic, json; from tests.matching.pairs import read_pair; a = semantic.align(*read_pair('chat')[:2]); print(json.dumps(repr((a.mappings, a.suggestions))))"  # noqa: E501
    here = semantic.align(*read_pair("chat")[:2])
    there = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True
    )
    assert json.loads(there.stdout) == repr((here.mappings, here.suggestions))


def test_paths_in_place_of_ontologies_get_a_clear_error():
    with pytest.raises(semantic.SemanticError, match=r"semantic\.load"):
        semantic.align("one.ttl", "other.ttl")


def test_individuals_of_matching_enumerations_are_paired_for_review():
    body = (
        """:ticket a owl:Class . :status a owl:ObjectProperty; rdfs:domain :ticket; rdfs:range [ owl:oneOf ({}) ] ."""
    )
    source, target = turtle("source", body.format(":opened :closed")), turtle("target", body.format(":OPEN :CLOSED"))
    found = rows(semantic.align(source, target))
    assert found["opened", "OPEN"].status == "review"
    assert ("closed", "CLOSED") not in found


def test_the_fields_of_concepts_that_repair_parted_are_not_likely():
    fields = """
        :width a owl:DatatypeProperty; rdfs:domain :Paper; qudt:hasUnit unit:M .
        :weight a owl:DatatypeProperty; rdfs:domain :Poster; qudt:hasUnit unit:KiloGM ."""
    source = turtle("source", ":Paper a owl:Class; owl:disjointWith :Poster . :Poster a owl:Class ." + fields)
    target = turtle("target", ":Paper a owl:Class . :Poster a owl:Class; rdfs:subClassOf :Paper ." + fields)
    found = rows(semantic.align(source, target))
    for concept, field in ("Paper", "width"), ("Poster", "weight"):
        assert (found[concept, concept].status == "rejected") == (not found[field, field].likely)
    assert "rejected" in (found["Paper", "Paper"].status, found["Poster", "Poster"].status)


def test_one_strong_mapping_gives_way_to_the_many_that_it_conflicts_with():
    names = ["Ligament", "Cartilage", "Tendon", "Fascia", "Marrow", "Dermis", "Mucosa", "Serosa"]
    source = turtle(
        "s", ":System a owl:Class ." + "".join(f":{n} a owl:Class; rdfs:subClassOf :System ." for n in names)
    )
    target = turtle(
        "t",
        ":System a owl:Class . :Tissue a owl:Class; owl:disjointWith :System ."
        + "".join(f":{n} a owl:Class; rdfs:subClassOf :Tissue ." for n in names),
    )
    given = [
        semantic.Mapping(
            f"https://example.org/s#{n}",
            f"https://example.org/t#{n}",
            confidence=c,
            status="review",
            method="CompositeMatching",
        )
        for n, c in [("System", 0.99), *((n, 0.9) for n in names)]
    ]
    assert [row.status for row in repair(given, source, target)] == ["rejected"] + ["review"] * 8
