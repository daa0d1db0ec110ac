import json
import os
from pathlib import Path

import pytest

import semantic
from tests.support import PREFIXES

TOOL = {
    "name": "sleep",
    "inputSchema": {
        "type": "object",
        "properties": {"timeout_ms": {"type": "integer"}, "depth": {"type": "number"}},
        "required": ["timeout_ms"],
    },
}


@pytest.fixture
def tools(run):
    Path("tools.json").write_text(json.dumps({"tools": [TOOL]}))
    return "tools.json"


def test_load_counts_each_file(run):
    result = run("load", "inkwell.ttl", "velofleet.ttl", "--json")
    counts = [
        (line["name"], line["concepts"], line["fields"], line["quantities"], line["warnings"]) for line in result.lines
    ]
    assert counts == [("inkwell", 3, 7, 2, []), ("velofleet", 2, 5, 4, [])]
    assert [line["name"] for line in run("list", "--json").lines] == ["inkwell", "velofleet"]


def test_a_bad_file_stores_nothing_and_does_not_stop_the_next(run):
    Path("bad.ttl").write_text("@prefix : <urn:x#> .\n:a :b")
    result = run("load", "bad.ttl", "papyra.ttl")
    assert result.status == 2
    assert "bad.ttl, line 2" in result.err
    assert [line["name"] for line in run("list", "--json").lines] == ["papyra"]


def test_a_used_name_needs_replace(run):
    assert run("load", "inkwell.ttl", "--name", "x").status == run("load", "inkwell.ttl", "--name", "x").status == 0
    assert run("load", "papyra.ttl", "--name", "x").status == 2
    assert "ocr" in run("show", "x").out
    assert "revision 2" in run("load", "papyra.ttl", "--name", "x", "--replace").out


def test_show_marks_inferred_units_and_gives_an_example(run, tools):
    out = run("show", tools).out
    assert "unit inferred from" in " ".join(out.split())
    ontology = semantic.load(tools)
    example = json.loads(out.partition("An example message:")[2])
    assert semantic.Gate(ontology, ontology, semantic.Alignment()).check(example).status == "accepted"


def test_units_can_be_stated_and_denied(run, tools):
    run("load", tools, "--unit", "sleep.depth=km", "--unit", "timeout_ms=")
    [concept] = run("show", "tools", "sleep", "--json").lines
    assert {field["name"]: field["unit"] for field in concept["fields"]} == {"timeout_ms": None, "depth": "km"}
    assert "CONCEPT.FIELD=UNIT" in run("load", tools, "--unit", "km").err


def test_show_lists_constraints_and_their_waivers(run):
    Path("job.json").write_text('{"properties": {"a": {"pattern": "("}, "b": {"minimum": "1"}}}')
    assert "--waive b.minimum" in run("load", "job.json", "--waive", "a.pattern").err
    shown = run("show", "job").out
    assert "a.pattern (waived)" in shown and "b.minimum (rejects" in shown


def test_show_says_what_a_shape_demands(run):
    Path("span.ttl").write_text(
        "@prefix sh: <http://www.w3.org/ns/shacl#> . <urn:v#Span> a <http://www.w3.org/2002/07/owl#Class> ;"
        " sh:property [ sh:path <urn:v#start> ; sh:lessThan <urn:v#end> ] ."
    )
    assert "demands start: less than end" in run("show", "span.ttl").out


def test_an_import_is_a_named_file(run):
    owl = "@prefix owl: <http://www.w3.org/2002/07/owl#> ."
    Path("top.ttl").write_text(
        f"{owl} <urn:top> a owl:Ontology ; owl:imports <https://example.org/papyra> . <urn:top#A> a owl:Class ."
    )
    assert run("load", "top.ttl", "--json").lines[0]["warnings"]
    assert not run("load", "top.ttl", "--import", "papyra.ttl", "--replace", "--json").lines[0]["warnings"]


def ontology_file(name, *imported, iri=None, more=""):
    imports = "".join(f" ; owl:imports <https://example.org/{each}>" for each in imported)
    header = f"<https://example.org/{iri or name}> a owl:Ontology{imports} ."
    Path(f"{name}.ttl").write_text(f"{PREFIXES} {header} <https://example.org/{name}#thing> a owl:Class . {more}")
    return f"{name}.ttl"


def test_files_that_are_loaded_together_import_one_another_in_any_order(run):
    top, middle = ontology_file("top", "middle"), ontology_file("middle", "base", "top")
    files = top, middle, ontology_file("renamed", iri="base"), ontology_file("base", iri="other")
    together = run("load", *files, "--json").lines
    assert [each["warnings"] for each in together] == [[]] * 4
    assert run("load", top, "--import", middle, "--import", files[2], "--json").lines[0]["revision"] == 1
    assert run("load", files[3], "--reset", "--json").lines[0]["revision"] == 1


def test_an_import_from_the_same_command_joins_the_stored_ones(run):
    top, one, other = ontology_file("top", "one", "other"), ontology_file("one"), ontology_file("other")
    run("load", top, "--import", other)
    assert run("load", top, one, "missing.ttl", "--replace", "--json").lines[0]["warnings"] == []


def test_a_changed_unit_is_shown_by_its_symbol(run):
    field = "<urn:mass> rdfs:domain <https://example.org/a#thing> ; rdfs:range xsd:decimal ; qudt:hasUnit unit:{} ."
    run("load", ontology_file("a", more=field.format("KiloGM")))
    assert "unit: kg → g" in run("load", ontology_file("a", more=field.format("GM")), "--replace").out


def test_export_loads_back_equal(run, tools):
    run("load", tools)
    assert semantic.load(run("export", "tools").out.encode()) == semantic.load(tools)
    assert run("export", "papyra.ttl", "-o", "./papyra.ttl").status == 2


def test_misspelt_names_get_a_suggestion(run):
    run("load", "papyra.ttl")
    assert "did you mean papyra" in run("show", "papira").err
    assert "did you mean summarization" in run("show", "papyra", "sumarization").err


def test_looking_makes_no_store(run):
    assert "semantic load" in run("list").err
    assert run("show", "papyra").status == 2
    assert not Path(os.environ["SEMANTIC_STORE"]).exists()


def test_remove_asks_before_losing_an_alignment(run):
    run("load", "inkwell.ttl", "papyra.ttl")
    run("align", "inkwell", "papyra", "--lexical")
    assert run("remove", "papyra").status == 2
    assert run("remove", "papyra", "--with-alignments").status == 0
    assert [(line["name"], line["alignments"]) for line in run("list", "--json").lines] == [("inkwell", [])]


def test_the_rules_schema_is_printed(run):
    assert "from_unit" in json.loads(run("rules-schema").out)["definitions"]["rule"]["properties"]
