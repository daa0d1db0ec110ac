"""Columns of tables, and vocabularies in different languages."""

import pytest

import semantic
from semantic.matching.embeddings import open_model
from semantic.matching.languages import reads_other_languages
from semantic.matching.spelling_out import spelt_out

FILLERS = ("colour", "weight", "supplier", "warehouse", "barcode", "discount", "rating", "brand", "shelf", "origin")


def table(name, *plain, **columns):
    properties = {column: {"type": "string"} for column in plain} | columns
    return semantic.load({"title": name, "type": "object", "properties": properties}, name=name)


def ranked(alignment, column):
    rows = [row for row in (*alignment, *alignment.suggestions) if row.source.endswith(f".{column}")]
    return [row.target.rpartition(".")[2] for row in sorted(rows, key=lambda row: -row.confidence)]


@pytest.mark.parametrize(
    ("name", "description", "words"),
    [
        ("shiptime", "", "ship time"),
        ("custid", "", "customer identifier"),
        ("delivtime", "When the delivery came.", "delivery time"),
        ("curr", "The current owner.", "current"),
        ("curr", "", "curr"),
        ("timeless", "", "timeless"),
        ("inactive", "", "inactive"),
    ],
)
def test_a_terse_name_is_spelt_out_from_known_words_and_its_description(name, description, words):
    assert spelt_out((name,), description, {"ship", "time", "active"}) == tuple(words.split())


@pytest.mark.parametrize("keyword", ["enum", "examples"])
@pytest.mark.parametrize("values", [["DHL", "UPS", "FedEx"], ["visa", "amex", "mastercard"]])
def test_listed_values_and_examples_find_a_column_whose_name_says_nothing(keyword, values):
    theirs = {"f1": {keyword: ["DHL", "UPS", "FedEx"]}, "f2": {keyword: ["visa", "amex", "mastercard"]}}
    alignment = semantic.align(table("ours", c7={keyword: values}), table("theirs", *FILLERS, **theirs))
    assert ranked(alignment, "c7")[0] == ("f1" if "DHL" in values else "f2")


def test_a_column_always_gets_three_candidates_with_reasons():
    alignment = semantic.align(table("ours", "shoe_size", "colour"), table("theirs", *FILLERS))
    assert len(ranked(alignment, "shoe_size")) >= 3
    assert all(row.evidence and row.doubts for row in alignment.suggestions)


def test_columns_of_two_tables_may_have_one_counterpart():
    def tables(name, **columns):
        each = {key: {"type": "object", "properties": dict.fromkeys(own, True)} for key, own in columns.items()}
        return semantic.load({"$defs": each}, name=name)

    ours = tables("ours", invoices=("unit_price", "tax"), quotes=("unit_price", "expiry"))
    alignment = semantic.align(ours, tables("theirs", sales=("unit_price", *FILLERS)))
    assert sum(row.target.endswith(".unit_price") for row in alignment) == 2


def test_a_language_is_recognised_without_tags():
    german = table(
        "kunden", *["Vorname", "Nachname", "Geburtsdatum", "Straße", "Postleitzahl", "Wohnort", "Rechnungsanschrift"]
    )
    [warning] = semantic.align(german, table("products", *FILLERS)).warnings
    assert "kunden: de; products: en" in warning
    assert "paraphrase-multilingual" in warning


def test_terse_names_are_not_taken_for_another_language():
    terse = table(
        "stays", *["hadm_id", "dischtime", "admittime", "icd_code", "seq_num", "valueuom", "itemid", "ndc", "gsn"]
    )
    assert semantic.align(terse, table("products", *FILLERS)).warnings == ()


def test_the_default_model_is_known_to_read_english_alone():
    assert not reads_other_languages(open_model())
