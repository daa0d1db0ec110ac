from importlib.resources import files

import pytest
import rdflib
from rdflib.namespace import RDF, SKOS

from semantic.matching.background import Background, Link
from semantic.matching.words import is_credential, opposite_words, phrase_key, read_rows, words_of
from semantic.model import Concept, Ontology, Text

BUNDLED = Background()


def link(first, second, background=BUNDLED):
    return background.link(phrase_key(first), phrase_key(second))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("OCR", "text-extraction", Link.SAME),
        ("zipcode", "postal_code", Link.SAME),
        ("createdAt", "creation_time", Link.SAME),
        ("summarise", "TextSummarization", Link.SAME),
        ("signIn", "login", Link.SAME),
        ("state", "status", Link.SAME),
        ("state", "province", Link.SAME),
        ("status", "province", None),
        ("speech_to_text", "text_to_speech", None),
        ("created_at", "created_by", None),
        ("log", "sign_in", None),
        ("locale", "city", None),
        ("face_detection", "image_analysis", Link.NARROWER),
        ("search", "nearby_search", Link.BROADER),
        ("title", "subject", Link.RELATED),
        ("subject", "title", Link.RELATED),
        ("frobnicate", "frobnicate", None),
    ],
)
def test_links(first, second, expected):
    assert link(first, second) == expected


def test_look_ups():
    key = phrase_key
    (sense,) = BUNDLED.senses(key("surname"))
    assert (BUNDLED.names(sense)[0], BUNDLED.definition(sense)) == ("family name", "The name that a family shares.")
    assert BUNDLED.synonyms(key("surname")) == {key("last name"), key("family name")}
    assert BUNDLED.spans(key("frob_zip_code_qty")) == [key("frob"), key("zip code"), key("quantity")]


def test_abbreviations_and_spellings():
    assert words_of("qty colours analysing tz temp") == (("quantity", "colors", "analyzing", "time", "zone", "temp"))


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("minPrice", "max_price", ("minimum", "maximum")),
        ("src_lang", "targetLanguage", ("source", "target")),
        ("ship_from_city", "shipToCity", ("from", "to")),
        ("checkin_date", "check_out_date", ("in", "out")),
        ("unlock_door", "lockDoor", ("unlock", "lock")),
        ("valid", "invalid", ("valid", "invalid")),
        ("cache", "no_cache", ("cache", "no cache")),
        ("text_from_image", "image_to_words", None),
        ("order_no", "order_number", None),
        ("no_of_guests", "guests", None),
        ("min_max", "max_min", None),
        ("put", "input", None),
    ],
)
def test_opposites(first, second, words):
    assert opposite_words(first, second) == words
    assert opposite_words(second, first) == (words and words[::-1])


def test_credentials():
    secrets = ["apiKey", "x-api-key", "apikey", "db_pwd", "client_secret", "accessTokens", "Token", "credentials"]
    others = ["max_tokens", "page_token", "tokens", "key", "sort_key", "author", "gpio_pin", "secretary"]
    assert [name for name in secrets + others if is_credential(name)] == secrets


def test_a_users_ontology_adds_to_the_bundled_one():
    concepts = [
        Concept(iri="x:a", name="a", labels=(Text("renal organ"),), synonyms=(Text("kidney"),), parents=("x:b",)),
        Concept(iri="x:b", name="viscus", parents=("x:a", "x:absent")),
        Concept(iri="x:c", name="nephros", equivalents=("x:a",)),
    ]
    background = Background([Ontology("own", {concept.iri: concept for concept in concepts}, {})])
    assert link("kidneys", "RenalOrgan", background) == link("kidney", "nephros", background) == Link.SAME
    assert link("kidney", "viscus", background) == Link.NARROWER
    assert link("ocr", "text extraction", background) == Link.SAME
    assert link("kidney", "renal organ") is None


def test_the_bundled_ontology_is_sound_skos():
    graph = rdflib.Graph()
    for file in files("semantic._ontologies").iterdir():
        if file.name.startswith("background-"):
            graph.parse(data=file.read_bytes(), format="turtle")
    concepts = set(graph.subjects(RDF.type, SKOS.Concept))
    assert len(concepts) > 900
    assert {*graph.objects(None, SKOS.broader), *graph.objects(None, SKOS.related)} <= concepts
    for concept in concepts:
        assert graph.value(concept, SKOS.prefLabel, any=False)
        assert graph.value(concept, SKOS.definition, any=False)


@pytest.mark.parametrize("file_name", ["abbreviations.tsv", "spellings.tsv"])
def test_one_step_reaches_the_final_words(file_name):
    rows = read_rows(file_name)
    assert len(dict(rows)) == len(rows)
    assert [long for _, long in rows if words_of(long) != tuple(long.split())] == []
