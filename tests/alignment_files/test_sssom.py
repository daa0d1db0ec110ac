import csv
import importlib.util
import io
import re

import pytest

from semantic import Alignment, Mapping, SemanticError, load_alignment, save_alignment
from semantic.alignment_files import dump_alignment
from semantic.model import Method, Relation, Status
from tests.support import need, refused

A, B = "https://example.org/a#", "urn:semantic:b%20c#"
HEAD = f"#curie_map:\n#  a: {A}\n#  b: {B}\n"

ALIGNMENT = Alignment(
    (
        Mapping(
            A + "p", B + "p", confidence=0.975, evidence=("same words, same unit", "=1+1"), method=Method.COMPOSITE
        ),
        Mapping(A + "q", B + "q.x", Relation.NARROWER, 0.5, Status.REVIEW, (), Method.COMPOSITE, "-5 °C", '@x;"y"'),
        Mapping(
            A + "r", B + "r", status=Status.REJECTED, method=Method.MANUAL, decided_by="+me", decided_at="2030-01-25"
        ),
        Mapping(A + "s", B + "s", confidence=0.4, status=Status.REVIEW, method=Method.MANUAL),
    ),
    "a",
    "b c,=d",
)


def read(*rows):
    """Rows for one pair of terms, with spaces between the cells and _ for an empty one."""
    heading = "subject_id object_id predicate_id mapping_justification confidence predicate_modifier ext_status"
    table = "\n".join([heading, *("a:x b:y " + row.replace("_", "") for row in rows)])
    return load_alignment((HEAD + table.replace(" ", "\t")).encode())


@pytest.mark.parametrize(
    ("row", "relation", "status"),
    [
        ("skos:exactMatch", "=", "accepted"),
        ("skos:broadMatch semapv:UnspecifiedMatching 1", "<", "accepted"),
        ("skos:narrowMatch semapv:ManualMappingCuration 0.6", ">", "accepted"),
        ("owl:equivalentClass semapv:UnspecifiedMatching 0.99", "=", "review"),
        ("rdfs:subPropertyOf semapv:LexicalMatching 1", "<", "review"),
        ("skos:exactMatch semapv:SomethingNew", "=", "review"),
        ("skos:closeMatch semapv:ManualMappingCuration", "=", "review"),
        ("skos:closeMatch semapv:LexicalMatching 0.2 _ Accepted", "=", "accepted"),
        ("skos:exactMatch semapv:ManualMappingCuration _ _ review", "=", "review"),
        ("skos:exactMatch semapv:ManualMappingCuration _ Not", "=", "rejected"),
        ("SKOS:EXACTMATCH SEMAPV:MANUALMAPPINGCURATION 50%", "=", "accepted"),
    ],
)
def test_the_status_of_a_row(row, relation, status):
    [mapping] = read(row)
    assert (mapping.source, mapping.target, mapping.relation, mapping.status) == (A + "x", B + "y", relation, status)


@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        ("skos:exactMatch semapv:ManualMappingCuration", "skos:broadMatch semapv:LexicalMatching 0.1 Not"),
        ("skos:exactMatch semapv:LexicalMatching 0.9", "skos:broadMatch semapv:ManualMappingCuration"),
        ("skos:exactMatch", "skos:exactMatch semapv:LexicalMatching 0.9 _ rejected"),
        ("skos:exactMatch _ _ _ accepted", "skos:exactMatch _ _ _ rejected"),
        ("skos:exactMatch semapv:LexicalMatching 0.9", "skos:exactMatch"),
    ],
)
def test_which_of_two_rows_for_a_pair_counts(loser, winner):
    assert read(loser, winner).mappings == read(winner, loser).mappings == read(winner).mappings


def test_not_beats_a_row_written_the_other_way_round():
    text = HEAD + "subject_id,predicate_id,object_id,predicate_modifier\na:x,owl:sameAs,b:y\nb:y,owl:sameAs,a:x,not"
    assert [mapping.status for mapping in load_alignment(text.encode())] == ["rejected"]


@pytest.mark.parametrize("status", ["accepted", "review"])
def test_a_negated_row_with_another_status_says_what_else_to_change(status):
    error = refused("bad-alignment", read, f"skos:exactMatch _ _ Not {status}")
    assert error.line == 5 and "clear predicate_modifier" in error.detail


@pytest.mark.parametrize("row", ["skos:exactMach", "skos:equals", "a:exactMatch", "skos:relatedMatch _ _ _ accepted"])
def test_a_predicate_that_cannot_be_followed_stops_the_import(row):
    error = refused("bad-alignment", read, row)
    assert error.line == 5 and "neither equal, narrower nor broader" in error.detail


@pytest.mark.parametrize("predicate", ["skos:relatedMatch", "rdfs:seeAlso", "a:hasDbXref"])
def test_a_row_with_another_relation_is_left_out(predicate):
    alignment = read(predicate)
    assert not alignment.mappings and "line 5: left out" in alignment.warnings[0]


@pytest.mark.parametrize("name", ["map.sssom.yml", "map.sssom.yaml"])
def test_metadata_in_a_file_beside_the_table(name, tmp_path):
    table = tmp_path / "map.sssom.tsv"
    table.write_text("subject_id\tpredicate_id\tobject_id\na:x\t=\tb:y\n")
    assert "map.sssom.yml" in refused("bad-alignment", load_alignment, table).detail
    (tmp_path / name).write_text(HEAD.replace("#c", "c").replace("# ", " "))
    assert [each.terms for each in load_alignment(table)] == [(A + "x", B + "y")]


def test_correcting_a_guess_is_a_decision_but_moving_its_namespace_is_not():
    text = dump_alignment(Alignment((ALIGNMENT.mappings[0].as_guess(),)), "tsv")
    assert load_alignment(text.replace(":p\t", ":other\t").encode()).mappings[0].is_decision
    assert not load_alignment(text.replace(A, "https://example.org/v2#").encode()).mappings[0].is_decision


def sheet():
    return list(csv.reader(io.StringIO(dump_alignment(ALIGNMENT, "tsv")), delimiter="\t"))


def saved(change=lambda rows: rows, **dialect):
    """As a spreadsheet saves it: every line padded to the table's width."""
    notes, rows = [row for row in sheet() if row[0][0] == "#"], [row for row in sheet() if row[0][0] != "#"]
    rows = change(rows)
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(row + [""] * (len(rows[-1]) - len(row)) for row in notes + rows)
    return out.getvalue()


def each_cell(pattern, replacement):
    return lambda rows: [[re.sub(pattern, replacement, cell) for cell in row] for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(saved(delimiter="\t"), id="padded"),
        pytest.param("\N{BOM}" + saved(quoting=csv.QUOTE_ALL), id="quoted commas"),
        pytest.param("sep=;\n" + saved(each_cell(r"^0\.", "0,"), delimiter=";"), id="decimal commas"),
        pytest.param(saved(each_cell(r"^0\.975", "97.5 %")), id="per cent"),
        pytest.param(saved(lineterminator="\r"), id="old line ends"),
        pytest.param(saved(lambda rows: [row[::-1] for row in rows]), id="columns reordered"),
        pytest.param(saved(lambda rows: [["", *row] for row in rows]), id="empty first column"),
        pytest.param(saved(lambda rows: [[], rows[0], [], *rows[1:], [""] * 14]), id="empty rows"),
        pytest.param("Subjects, to review\n# Notes: [see below\n\n" + saved(), id="title"),
        pytest.param(
            saved(lambda rows: [[name.title().replace("_", " ") for name in rows[0]], *rows[1:]]), id="headings"
        ),
        pytest.param(
            saved(each_cell("^(review|rejected|Not|[cd][0-9a-f-]{17})$", lambda m: f" {m[0].upper()} ")), id="case"
        ),
        pytest.param(saved(each_cell("^'", "")), id="apostrophes gone"),
        *(
            pytest.param(saved(each_cell("2030-01-25", date)), id=date)
            for date in ("1/25/2030", "25.01.2030", "25-Jan-30")
        ),
    ],
)
def test_a_file_that_went_through_a_spreadsheet(text):
    loaded = load_alignment(text.encode())
    assert (loaded.mappings, loaded.target_name, len(loaded.warnings)) == (ALIGNMENT.mappings, "b c,=d", 1)


def test_a_label_that_starts_like_a_comment_hides_no_row():
    text = HEAD + "subject_label,subject_id,predicate_id,object_id\n# A note\n#1,a:x,=,b:y"
    assert [mapping.source_label for mapping in load_alignment(text.encode())] == ["#1"]


def test_an_ambiguous_date_is_not_guessed():
    loaded = load_alignment(saved(each_cell("2030-01-25", "01/02/2030")).encode())
    assert (loaded.mappings[2].status, loaded.mappings[2].decided_at) == ("rejected", None)
    assert "01/02/2030" in loaded.warnings[0]


def test_no_cell_is_a_formula():
    assert not [cell for row in sheet() for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    assert not re.search(r'[,;]"?[=+\-@]', re.sub(r'\t"(""|[^"])*"', "", dump_alignment(ALIGNMENT, "tsv")))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("subject_id,predicate_id\n", 4, "object_id is missing"),
        ("subject_id,predicate_id,object_id,confidense\n", 4, "did you mean confidence"),
        ("subject_id,predicate_id,object_id,ext_status,ext_status\n", 4, "two columns"),
        ("subject_id,predicate_id,object_id\n\nc:x,=,b:y", 6, "curie_map .* does not declare"),
        ("subject_id,predicate_id,object_id\na:x,=,", 5, "a target term"),
        ("subject_id,predicate_id,object_id,confidence\na:x,=,b:y,0,5", 5, "more cells"),
        ("subject_id,predicate_id,object_id,confidence\na:x,=,b:y,95", 5, "from 0 to 1"),
        ("subject_id,predicate_id,object_id,confidence\na:x,=,b:y,nan", 5, "from 0 to 1"),
        ("subject_id,predicate_id,object_id,ext_status\na:x,=,b:y,acepted", 5, "did you mean accepted"),
        ("subject_id,predicate_id,object_id,predicate_modifier\na:x,=,b:y,no", 5, "Not or empty"),
        ('subject_id,predicate_id,object_id,comment\na:x,=,b:y,"open\na:z,=,b:z,', 5, "opens a quote"),
        ('subject_id,subject_label,predicate_id,object_id\na:x,"x,=,b:x\na:y,8",=,b:y', 5, "rows down to line 6"),
        ('subject_id,predicate_id,object_id,comment,predicate_modifier,size\na:x,=,b:y,"x,Not,8"', 5, "cells after"),
        ("#  c: [\nsubject_id,predicate_id,object_id\n", 5, "not valid YAML"),
    ],
)
def test_a_bad_file_names_line_and_cause(text, line, cause):
    with pytest.raises(SemanticError, match=cause) as raised:
        load_alignment((HEAD + text).encode())
    assert raised.value.line == line


@pytest.mark.filterwarnings("ignore:::sssom.util")
def test_sssom_py_validates_it_and_no_guess_comes_back_from_it_as_a_decision(tmp_path, caplog):
    need(importlib.util.find_spec("sssom"), "sssom")
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate
    from sssom.writers import write_table

    save_alignment(ALIGNMENT, tmp_path / "ours.sssom.tsv")
    table = parse_sssom_table(tmp_path / "ours.sssom.tsv")
    assert "not a standard" not in caplog.text
    assert len(table.df) == len(ALIGNMENT)
    assert not any(report.results for report in validate(table).values())

    assert "ext_status" not in table.df
    write_table(table, tmp_path / "theirs.sssom.tsv")
    statuses = {mapping.source: mapping.status for mapping in load_alignment(tmp_path / "theirs.sssom.tsv")}
    assert statuses == {A + "p": "review", A + "q": "review", A + "r": "rejected", A + "s": "review"}


@pytest.mark.parametrize(
    ("agreement", "status"),
    [("", "accepted"), ("1", "accepted"), ("0,5", "accepted"), ("0.0", "review"), ("-1", "review"), ("no", "review")],
)
def test_a_row_whose_reviewer_does_not_agree_is_not_accepted(agreement, status):
    table = f"subject_id\tpredicate_id\tobject_id\treviewer_agreement\n{A}p\t=\t{A}q\t{agreement}\n"
    assert [each.status for each in load_alignment(table.encode())] == [status]


@pytest.mark.filterwarnings("ignore:::sssom.util")
@pytest.mark.parametrize("writer", ["write_json", "write_rdf", "write_table"])
def test_what_sssom_py_writes_is_read(writer, tmp_path):
    need(importlib.util.find_spec("sssom"), "sssom")
    from sssom import parsers, writers

    rows = ["p\t\t\t", "q\tNot\t\t", "r\t\ta:ann\t-1", "s\t\ta:ann\t1"]
    table = "subject_id\tpredicate_id\tmapping_justification\tobject_id\tpredicate_modifier\treviewer_id"
    table += "\treviewer_agreement\n"
    table += "".join(f"a:{row[0]}\tskos:exactMatch\tsemapv:ManualMappingCuration\tb:{row}\n" for row in rows)
    (tmp_path / "in.sssom.tsv").write_text(HEAD.replace(B, "https://example.org/b#") + table)
    with (tmp_path / "out").open("w") as out:
        getattr(writers, writer)(parsers.parse_sssom_table(tmp_path / "in.sssom.tsv"), out)
    statuses = {each.source.removeprefix(A): each.status for each in load_alignment(tmp_path / "out")}
    assert statuses == {"p": "accepted", "q": "rejected", "r": "review", "s": "accepted"}
