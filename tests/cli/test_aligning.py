import csv
import json
import os
from pathlib import Path

import pytest

import semantic

FILES, NAMES = ("inkwell.ttl", "papyra.ttl"), ("inkwell", "papyra")
OCR = "https://example.org/inkwell#ocr"


def decide(file, term, status):
    """Edits one cell, and saves the sheet with commas."""
    rows = list(csv.reader(Path(file).read_text().splitlines(), delimiter="\t"))
    column = next(row for row in rows if row[0] == "subject_id").index("ext_status")
    next(row for row in rows if row[0] == term)[column] = status
    with Path(file).open("w", newline="") as out:
        csv.writer(out).writerows(rows)


def ocr_in(source):
    return next(mapping for mapping in semantic.load_alignment(source) if mapping.source == OCR)


def test_the_table_has_names_status_and_evidence_and_needs_no_store(run):
    result = run("align", *FILES)
    [row] = [line.split() for line in result.out.splitlines() if line.startswith("ocr")]
    evidence = ocr_in(run("align", *FILES, "--json").out.encode()).evidence
    assert (row[:3], row[4]) == (["ocr", "=", "text-extraction"], "likely")
    assert evidence[0] in " ".join(result.out.split())
    assert max(map(len, result.out.splitlines())) <= 80
    assert not Path(os.environ["SEMANTIC_STORE"]).exists()


@pytest.mark.parametrize("file", ["a.sssom.tsv", "a.rdf", "a.ttl", "a.json"])
def test_each_format_holds_what_was_printed(run, file):
    printed = json.loads(run("align", *FILES, "--lexical", "--json", "-o", file).out)["mappings"]
    assert printed
    assert [(each.source, each.status) for each in semantic.load_alignment(file)] == [
        (each["source"], each["status"]) for each in printed
    ]


@pytest.mark.parametrize("pair", [FILES, NAMES])
def test_aligning_again_keeps_the_decisions_in_the_file(run, pair):
    run("load", *FILES)
    run("align", *pair, "--lexical", "-o", "a.tsv")
    decide("a.tsv", "inkwell:ocr", "rejected")
    assert "keeping its 1 decision" in run("align", *pair, "--lexical", "-o", "a.tsv").err
    assert (ocr_in("a.tsv").status, ocr_in("a.tsv").is_decision) == ("rejected", True)


def test_another_pairs_decisions_and_other_files_are_not_overwritten(run):
    run("align", *FILES, "--lexical", "-o", "a.tsv")
    decide("a.tsv", "inkwell:ocr", "rejected")
    Path("notes.tsv").write_text("My notes")
    for file in ("a.tsv", "notes.tsv", "papyra.ttl"):
        before = Path(file).read_bytes()
        result = run("align", "parcelhop.ttl", "velofleet.ttl", "--lexical", "-o", file)
        assert (result.status, Path(file).read_bytes()) == (2, before)
        assert "--overwrite" in result.err
    assert run("align", "parcelhop.ttl", "velofleet.ttl", "--lexical", "-o", "a.tsv", "--overwrite").status == 0


def test_an_adopted_review_governs_the_pair_and_outlives_a_new_alignment(run):
    run("load", *FILES)
    run("align", *NAMES, "--lexical", "-o", "a.tsv")
    decide("a.tsv", "inkwell:ocr", "rejected")
    assert run("export", *NAMES, "-o", "a.tsv").status == 2
    assert run("adopt", *NAMES, "--alignment", "a.tsv", "--by", "reviewer").status == 0
    run("align", *NAMES, "--lexical")
    stored = ocr_in(run("export", *NAMES).out.encode())
    assert (stored.status, stored.decided_by) == ("rejected", "reviewer")
    for source, target in (NAMES, FILES):
        verdict = run("validate", "messages.jsonl", "--from", source, "--to", target, "--json").lines[0]
        assert verdict["problems"][0]["code"] == "unaligned-concept"


def test_a_file_neither_changes_the_store_by_itself_nor_loses_to_it(run):
    run("load", *FILES)
    for file, status in (("a.tsv", "rejected"), ("b.tsv", "accepted")):
        run("align", *NAMES, "--lexical", "-o", file)
        decide(file, "inkwell:ocr", status)
    run("align", *NAMES, "--lexical", "-o", "a.tsv")
    assert ocr_in(run("export", *NAMES).out.encode()).status == "review"
    run("adopt", *NAMES, "--alignment", "a.tsv")
    assert run("align", *NAMES, "--lexical", "-o", "b.tsv").status == 2
    assert ocr_in("b.tsv").status == "accepted"


def test_an_older_file_does_not_undo_a_stored_decision(run):
    run("load", *FILES)
    for file in ("old.tsv", "new.tsv"):
        run("align", *NAMES, "--lexical", "-o", file)
    decide("new.tsv", "inkwell:ocr", "rejected")
    run("adopt", *NAMES, "--alignment", "new.tsv")
    assert "would undo 1 stored decision" in run("adopt", *NAMES, "--alignment", "old.tsv").err
    run("align", *NAMES, "--lexical", "-o", "old.tsv")
    assert run("adopt", *NAMES, "--alignment", "old.tsv").status == 0
    assert ocr_in(run("export", *NAMES).out.encode()).status == "rejected"


def test_bad_rules_keep_the_alignment_from_being_adopted_too(run):
    run("load", *FILES)
    run("align", *FILES, "--lexical", "-o", "a.tsv")
    Path("rules.yaml").write_text("- from: ocr\n  to: text-extraction\n  rules:\n  - {from: /timout, drop: true}")
    result = run("adopt", *NAMES, "--alignment", "a.tsv", "--rules", "rules.yaml")
    assert result.status == 2
    assert "line 4" in result.err
    assert run("list", "--json").lines[0]["alignments"] == []


def test_a_draft_does_not_act_and_replaces_no_file(run):
    Path("a.json").write_text('{"title": "order", "properties": {"city": {"type": "string"}}}')
    address = {"type": "object", "properties": {"city": {"type": "string"}}}
    Path("b.json").write_text(
        json.dumps({"title": "order", "properties": {"address": address}, "required": ["address"]})
    )
    command = "align", "a.json", "b.json", "--lexical", "--draft-rules", "rules.yaml"
    assert run(*command).status == 0
    assert [entry.draft for entry in semantic.load_rules("rules.yaml").entries] == [True]
    Path("rules.yaml").write_text("# Mine")
    assert (run(*command).status, Path("rules.yaml").read_text()) == (2, "# Mine")


def test_evaluate_scores_and_lists_errors(run):
    heading = "subject_id,predicate_id,object_id,confidence\n"
    Path("found.csv").write_text(heading + "urn:a#1,=,urn:b#1,1\nurn:a#2,=,urn:b#9,0.5")
    Path("truth.csv").write_text(heading + "urn:a#1,=,urn:b#1\nurn:a#2,=,urn:b#2\nurn:a#3,=,urn:b#3\nurn:a#4,=,urn:b#4")
    [report] = run("evaluate", "found.csv", "truth.csv", "--json").lines
    assert (report["precision"], report["recall"], report["accepted"]["precision"]) == (0.5, 0.25, 1)
    wrong, _, missed = run("evaluate", "found.csv", "truth.csv").out.partition("Missed, 3")
    assert "a#2 = urn:b#9" in wrong
    assert "a#4 = urn:b#4" in missed
