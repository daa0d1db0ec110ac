"""Writing over a table keeps what its user added."""

import csv
from dataclasses import replace

import pytest
import yaml

from semantic import Alignment, Mapping, load_alignment, save_alignment
from semantic.model import Method, Status

A, B = "https://example.org/a#", "https://example.org/b#"
THEIRS = f"""Mappings for the spring release
# curie_map:
#   left: {A}
#   right: {B}
#   staff: https://example.org/staff/
# license: https://example.org/licence
# creator_id:
# - staff:ann
# extension_definitions:
# - slot_name: ext_ticket
#   property: staff:ticket
subject_id,predicate_id,object_id,confidence,comment,Owner,ext_ticket,reviewer_id,reviewer_agreement,
left:p,skos:exactMatch,right:p,0.5,ask sales,staff:bob,T-1,,,urgent
# the rest is older
left:q,skos:exactMatch,right:q,1,,=SUM(A1),,staff:ann,-1
left:r,skos:relatedMatch,right:r,,,staff:bob
left:s,skos:exactMatch,right:s,0.4,,,T-2
"""


def guess(name, *evidence):
    return Mapping(A + name, B + name, confidence=0.8, status=Status.REVIEW, evidence=evidence, method=Method.COMPOSITE)


def table(file):
    lines = [line for line in file.read_text().splitlines() if not line.startswith("#")]
    return {row["subject_id"][-1]: row for row in csv.DictReader(lines, delimiter="\t")}


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "pair.sssom.tsv").write_text(THEIRS)
    return file


def test_columns_metadata_comments_and_other_rows_stay(file):
    before = load_alignment(file)
    save_alignment(before, file)
    assert load_alignment(file).mappings == tuple(
        replace(each, confidence=min(each.confidence, 0.99)) for each in before
    )
    rows, text = table(file), file.read_text()
    assert [rows["p"][name] for name in ("Owner", "ext_ticket", "column_10")] == ["staff:bob", "T-1", "urgent"]
    assert (rows["q"]["Owner"], rows["q"]["reviewer_agreement"]) == ("'=SUM(A1)", "-1")
    assert (rows["r"]["predicate_id"], rows["r"]["Owner"]) == ("skos:relatedMatch", "staff:bob")
    assert "spring release" in text and "the rest is older" in text
    metadata = yaml.safe_load("\n".join(line[1:] for line in text.splitlines() if line.startswith("#")))
    assert (metadata["license"], metadata["creator_id"]) == ("https://example.org/licence", ["staff:ann"])
    assert metadata["curie_map"]["staff"] == "https://example.org/staff/"
    assert {"slot_name": "ext_ticket", "property": "staff:ticket"} in metadata["extension_definitions"]

    save_alignment(load_alignment(file), file)
    assert file.read_text() == text


def test_notes_outlive_new_evidence_and_their_rows(file):
    save_alignment(Alignment((guess("p", "same words").reversed(),)), file)
    assert (table(file)["p"]["notes"], table(file)["p"]["ext_ticket"]) == ("ask sales", "T-1")
    assert "On left:s and right:s - ext_ticket: T-2" in file.read_text()
    assert len(load_alignment(file)) == 1


def test_an_old_disagreement_does_not_undo_a_new_decision(file):
    save_alignment(Alignment((guess("q").decided(Status.ACCEPTED, "carol"),)), file)
    assert [(each.status, each.decided_by) for each in load_alignment(file)] == [("accepted", "carol")]
    assert table(file)["q"]["notes"] == "reviewer_id was staff:ann | reviewer_agreement was -1"


def test_only_a_comment_that_a_person_typed_in_becomes_a_note(tmp_path):
    file = tmp_path / "pair.sssom.tsv"
    save_alignment(Alignment((guess("p", "same words"), guess("q", "same unit"))), file)
    file.write_text(file.read_text().replace("same unit", "check the unit"))
    save_alignment(Alignment((guess("p", "new"), guess("q", "new"))), file)
    assert [row["notes"] for row in table(file).values()] == ["", "check the unit"]


def test_alternatives_stay_until_there_are_new_ones(tmp_path):
    file, alignment = tmp_path / "pair.sssom.tsv", Alignment((guess("p"),))
    for name in "xy":
        save_alignment(replace(alignment, suggestions=(replace(guess("p"), target=B + name),)), file)
        save_alignment(load_alignment(file), file)
        assert table(file)["p"]["ext_alternatives"] == f"b:{name}"
