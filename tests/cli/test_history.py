from pathlib import Path

import pytest

PAIR = "inkwell", "papyra"


@pytest.fixture(autouse=True)
def reviewed(run, monkeypatch, tmp_path):
    monkeypatch.setenv("SEMANTIC_STORE", str(tmp_path / "store.db"))
    monkeypatch.setenv("COLUMNS", "200")
    run("load", "inkwell.ttl", "papyra.ttl")
    assert run("review", *PAIR, "--likely", "--lexical", "--by", "ann", "--reason", "read them all").status == 0


def accepted(run):
    return run("list", "--json").lines[0]["alignments"][0]["counts"]["accepted"]


def test_a_wrong_version_is_shown_first_and_undone_afterwards(run):
    before = accepted(run)
    Path("papyra.ttl").write_text("")
    dry = run("load", "papyra.ttl", "--replace", "--dry-run")
    assert "terms removed:" in dry.out and "accepted by ann, while papyra's" in dry.out
    assert "nothing was stored" in dry.err and accepted(run) == before > 0

    run("load", "papyra.ttl", "--replace", "--by", "bob")
    assert accepted(run) == 0
    [entry] = run("history", "papyra", "--limit", "1", "--json").lines
    assert entry["by"] == "bob"
    assert run("history", "papyra", "--undo", entry["id"]).status == 0
    assert accepted(run) == before


def test_it_lists_one_terms_rows_with_their_reasons(run):
    [entry] = run("history", *PAIR, "--json", "--limit", "1").lines
    _heading, line = run("history", *PAIR, "--term", entry["after"]["source"].partition("#")[2]).out.splitlines()[:2]
    assert "ann" in line and "in bulk: “read them all”" in line


def test_another_persons_bulk_acceptance_is_taken_back_only_with_overwrite(run):
    refusal = run("review", *PAIR, "--take-back", "--by", "bob")
    assert refusal.status == 2 and "it would undo what ann did" in refusal.err
    assert run("review", *PAIR, "--take-back", "--by", "bob", "--overwrite").status == 0
    assert accepted(run) == 0


def test_adopting_shows_what_it_changes(run):
    run("export", *PAIR, "-o", "old.tsv")
    run("review", *PAIR, "--take-back", "--by", "ann")
    dry = run("adopt", *PAIR, "--alignment", "old.tsv", "--by", "bob", "--dry-run")
    assert "in bulk, signed by ann" in dry.out and "without --overwrite this is refused" in dry.err
    assert run("adopt", *PAIR, "--alignment", "old.tsv", "--by", "bob").status == 2
    assert accepted(run) == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["papyr"], "did you mean papyra"),
        (["inkwell", "--undo", "2"], "not part of this history"),
        ([*PAIR, "--undo", "9999"], "no entry"),
        ([*PAIR, "--undo", "1"], "remove it instead"),
        ([*PAIR, "--undo", "1", "--restore", "1"], "only one of"),
    ],
)
def test_bad_usage_names_its_cause(run, words, cause):
    result = run("history", *words)
    assert result.status == 2 and cause in result.err
