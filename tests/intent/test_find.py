import gc
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import semantic
from semantic import SemanticError
from semantic.intent import concept_index
from semantic.matching.embeddings import DEFAULT_MODEL
from semantic.model import Concept, Ontology, Text
from tests.support import turtle


def rows(name):
    lines = (Path(__file__).parent / "requests" / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@cache
def vocabulary(domain):
    concepts = {
        name: Concept(iri=name, name=name, descriptions=tuple(map(Text, description)))
        for own_domain, name, *description in rows("concepts.tsv")
        if own_domain == domain
    }
    return Ontology(domain, concepts, {})


@pytest.mark.parametrize(("model", "least_right", "least_accepted"), [(DEFAULT_MODEL, 0.9, 0.45), (None, 0.7, 0.3)])
def test_most_requests_rank_right_and_none_is_wrongly_accepted(model, least_right, least_accepted):
    counts, wrong = Counter(), []
    for domain, expected, text in rows("requests.tsv"):
        counts["servable"] += expected != "none"
        for best in semantic.find(text, vocabulary(domain), model=model)[:1]:
            counts["right"] += best.concept == expected
            counts["accepted"] += best.status == "accepted"
            wrong += [text] * (best.status == "accepted" and best.concept != expected)
    assert wrong == []
    assert counts["right"] >= least_right * counts["servable"]
    assert counts["accepted"] >= least_accepted * counts["servable"]


def test_results_come_best_first_and_only_the_first_is_accepted():
    first, *others = semantic.find("please pull the text out of this scan", vocabulary("media"))
    assert (first.name, first.status, first.doubts) == ("ocr", "accepted", ())
    assert {other.status for other in others} == {"review"}
    confidences = [found.confidence for found in (first, *others)]
    assert confidences == sorted(confidences, reverse=True)
    assert 0.5 < confidences[0] <= 1


@pytest.mark.parametrize(
    ("domain", "text", "doubt"),
    [
        ("media", "Don’t translate this text", "negation"),
        ("media", "DO NOT TRANSLATE THIS", "negation"),
        ("media", "translate this text and frobnicate it", "several things"),
        ("media", "translate this text " + "very " * 70 + "well", "over 60 words"),
        ("media", "the translation is done", "statement"),
        ("travel", "book a flight and a hotel", "as well"),
        ("bank", "list my accounts", "deals with 'accounts'"),
        ("travel", "cancel my flight", "deals with 'flight'"),
        ("home", "stop the music", "can 'stop'"),
        ("media", "translate this into Python", "another result"),
        ("media", "translate this video", "deals with 'video'"),
        ("maps", "what is the water quality here", "'water' where AirQualityLookup has 'air'"),
        ("bank", "transfer me to a human", "fits it well"),
        ("home", "unlock the front door", "'unlock' where lock_door has 'lock'"),
        ("home", "is the door locked?", "may change something"),
        ("office", "convert this PDF to Word", "other direction"),
        ("shop", "validate this email address", "deals with 'email address'"),
        ("cloud", "how do I roll back a release?", "asks about"),
        ("media", "what is OCR?", "asks about"),
        ("media", "detect the objects in this audio", "'audio' where object_detection has 'image'"),
        ("office", "convert this document to Word", "another result"),
    ],
)
def test_a_doubt_is_named(domain, text, doubt):
    best = semantic.find(text, vocabulary(domain))[0]
    assert best.status == "review"
    assert doubt in "; ".join(best.doubts)
    assert best.confidence <= 0.5


def test_words_in_a_quotation_are_not_the_requests():
    best = semantic.find('translate "never book a flight, and do not stop"', vocabulary("media"))[0]
    assert (best.name, best.status) == ("translation", "accepted")


@pytest.mark.parametrize(
    ("more", "doubt"),
    [
        (":Summarize owl:deprecated true .", "deprecated"),
        (":Other a owl:Class ; rdfs:subClassOf :Summarize .", "family"),
        (":Job a owl:Class . :step a owl:ObjectProperty ; rdfs:domain :Job ; rdfs:range :Summarize .", "a part of"),
    ],
)
def test_what_is_no_capability_is_never_accepted(more, doubt):
    best = semantic.find("summarize this text", turtle("a", ":Summarize a owl:Class . " + more))[0]
    assert (best.concept, best.status) == ("https://example.org/a#Summarize", "review")
    assert doubt in best.doubts[0]


def test_a_vendors_wrapping_does_not_hide_a_capability():
    vendor = turtle("a", ":StartTranscriptionJob a owl:Class . :TtsServiceV2 a owl:Class .")
    found = [semantic.find(text, vendor)[0] for text in ("convert speech to text", "convert text to speech")]
    assert [(best.name, best.status) for best in found] == [
        ("StartTranscriptionJob", "accepted"),
        ("TtsServiceV2", "accepted"),
    ]


def described(**descriptions):
    concepts = {name: Concept(iri=name, name=name, descriptions=(Text(text),)) for name, text in descriptions.items()}
    return Ontology("own", concepts, {})


def test_a_common_capability_that_the_vendor_lacks_is_a_rival():
    vendor = described(translation="Rewrites text in another language.", resize_image="Scales a picture.")
    best = semantic.find("which language is this?", vendor)[0]
    assert (best.status, best.doubts) == ("review", ("it reads more like language detection than translation",))


def test_a_capability_takes_whatever_it_is_handed():
    best = semantic.find("translate this menu into Greek", vocabulary("media"))[0]
    assert (best.name, best.status) == ("translation", "accepted")


@pytest.mark.parametrize("text", ["flush the toilet", "delete the user's files"])
def test_a_terse_name_does_not_take_any_object(text):
    vendor = turtle("a", ":cache_flush a owl:Class . :user_delete a owl:Class .")
    assert semantic.find(text, vendor)[0].status == "review"


def test_a_question_ranks_what_tells_above_what_changes():
    vendor = turtle("a", ":create_alarm a owl:Class . :list_alarms a owl:Class .")
    assert semantic.find("is there an alarm?", vendor)[0].name == "list_alarms"


def test_a_heading_ranks_below_its_members():
    vendor = turtle("a", ":translation a owl:Class . :translate_text a owl:Class ; rdfs:subClassOf :translation .")
    best = semantic.find("translate this", vendor)[0]
    assert (best.name, best.status) == ("translate_text", "accepted")


def test_replies_and_inner_objects_are_not_offered():
    shape = {"type": "object", "properties": {"page": {"type": "object", "properties": {"text": {"type": "string"}}}}}
    tools = semantic.load([{"name": "read_page", "inputSchema": shape, "outputSchema": shape}], name="tools")
    assert len(tools.concepts) > 2
    assert [found.name for found in semantic.find("read the page", tools)] == ["read_page"]


def test_a_namespace_does_not_hide_a_capability():
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("media.stt", "media.tts")]
    best = semantic.find("transcribe this", semantic.load(tools, name="tools"))[0]
    assert (best.name, best.status) == ("media.stt", "accepted")


def test_nothing_to_find():
    assert semantic.find("?!", vocabulary("media")) == semantic.find("ocr", Ontology("empty", {}, {})) == []


@pytest.mark.parametrize(("text", "code"), [(None, "bad-argument"), ("a" * 10_001, "too-large")])
def test_bad_requests(text, code):
    with pytest.raises(SemanticError) as raised:
        semantic.find(text, vocabulary("media"))
    assert raised.value.code == code


def test_an_index_lives_as_long_as_its_ontology():
    ontology = Ontology("own", dict(vocabulary("media").concepts), {})
    prepared = concept_index.index_of(ontology, None)
    assert concept_index.index_of(ontology, None) is prepared
    del ontology
    gc.collect()
    assert prepared not in concept_index._indexes.values()
