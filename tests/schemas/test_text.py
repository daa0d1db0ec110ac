"""Patterns and formats, each by its own standard."""

import pytest

import semantic
from semantic.model import Alignment, Dialect, Pattern
from semantic.model.text_formats import FORMATS
from tests.schemas.reading import read_field
from tests.support import turtle


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        (r"^[^\W_]+$", "a1", "é"),
        (r"^\D$", "٣", "3"),
        (r"^.$", "😀", "\r"),
        (r"^\uD83D\uDE00$", "😀", "a"),
        (r"^a{e}$", "a{e}", "b"),
        (r"^\p{L}\-\_$", "é-_", "p{L}-_"),
        (r"^[\w-.]+$", "a-.", "a,"),
        (r"^(?:a|bc)+$", "abc" * 5000, "ab"),
        (r"(?i)\Aab\Z", "AB", "AabZ"),
        ("^(" + "|".join(f"w{n}" for n in range(500)) + ")$", "w499", "w500"),
        (r"^.*$", "a", "\ud800"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_pattern_is_read_as_javascript_reads_it(pattern, matching, other):
    assert [Pattern(pattern, Dialect.ECMA).matches(text) for text in (matching, other)] == [True, False]


def test_xsd_has_no_anchors():
    assert Pattern("^?EUR$[0-9]+", Dialect.XSD).matches("^EUR$5")
    assert Pattern("^[0-9]+$", Dialect.XSD).matches("5")


@pytest.mark.parametrize(
    ("name", "valid", "invalid"),
    [
        ("date-time", "1998-12-31T15:59:60.5-08:00", "1998-12-31T23:58:60Z"),
        ("date-time", "2030-02-28t04:05:06z", "2030-02-30T04:05:06Z"),
        ("time", "01:29:60+01:30", "12:00:00+24:00"),
        ("email", '"a b"@[192.0.2.1]', "a..b@example.org"),
        ("email", "a+b@example.org", "a@shop=x"),
        ("uri", "ldap://u:p@[2001:db8::7]:1/c=GB?a#b", "https://example.org:port/"),
        ("uri", "urn:a:b", "https://example.org/[a]"),
        ("uri-reference", "a/b:c", "1:b"),
    ],
)
def test_formats(name, valid, invalid):
    assert [bool(FORMATS[name].fits(text)) for text in (valid, invalid)] == [True, False]


def test_a_duration_has_no_sign():
    (pattern,) = read_field({"type": "string", "format": "duration"})[0].value.patterns
    assert [pattern.matches(text) for text in ("PT3H", "-PT3H")] == [True, False]


def test_unquoted_values_of_a_text_enumeration_are_warned_of():
    assert "quote them" in read_field({"type": "string", "enum": ["auto", True]})[1].warnings[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("openapi: 3.0.3\ninfo:\n\ttitle: a", "line 3 has a tab"),
        ("openapi: 3.0.3\ninfo:\n\xa0\xa0title: a\n  version: b: c", "line 3 has a no-break space"),
        ('<rdf:RDF xmlns:rdf="urn:a?b=1&c=2"/>', "bare &"),
    ],
)
def test_an_error_names_a_character_that_is_easily_missed(data, cause):
    with pytest.raises(semantic.SemanticError, match=cause):
        semantic.load(data.encode())


@pytest.mark.parametrize(
    ("datatype", "valid", "invalid"),
    [
        ("duration", "-P1Y2DT0.5S", "P2W"),
        ("dayTimeDuration", "P1DT5M", "P5M"),
        ("yearMonthDuration", "P5M", "PT5M"),
        ("dateTimeStamp", "2016-12-31T23:59:59Z", "2016-12-31T23:59:60Z"),
    ],
)
def test_xsd_has_times_of_its_own(datatype, valid, invalid):
    ontology = turtle("v", f":Job a owl:Class . :x rdfs:domain :Job ; rdfs:range xsd:{datatype} .")
    gate = semantic.Gate(ontology, ontology, Alignment())
    assert [gate.check_content({"type": "Job", "x": x}).status for x in (valid, invalid)] == ["accepted", "rejected"]
