"""The tables in data/units, and what is kept of pint's answers."""

import os
import re
import subprocess
import sys

import pytest

from semantic.units import read_quantity, read_unit
from semantic.units.guessing.unit_hints import _row_unit
from semantic.units.unit_names import Ambiguity, unit_names
from semantic.units.unit_tables import items, pairs, rows


def test_no_spelling_of_a_unit_is_taken_by_another():
    doubtful = {symbol for symbols, _, _ in rows("ambiguous", 3) for symbol in items(symbols)}
    for symbol, _, _, _, symbols, words in rows("units", 6):
        spellings = [name for name in (symbol, *items(symbols), *items(words)) if name not in doubtful]
        assert len({read_unit(name) for name in spellings}) == 1, symbol
        assert all(read_quantity(f"5 {name}") == (5, read_unit(name)) for name in spellings), symbol


def test_every_spelling_that_a_refusal_offers_can_be_read():
    offered = {re.sub(r" \(.*", "", option) for *_, options in rows("ambiguous", 3) for option in items(options)}
    assert all(read_unit(option) for option in offered if not re.match("a |another ", option))


def test_ambiguous_words_are_never_read_as_units():
    words = [word for _, words, _ in rows("ambiguous", 3) for word in items(words)]
    assert all(isinstance(unit_names().look_up(word), Ambiguity) for word in words)


@pytest.mark.parametrize("table", ["qudt", "ucum", "unece"])
def test_a_vocabulary_lists_each_name_once_with_a_unit(table):
    assert sum(len(items(names)) for names, _ in rows(table, 2)) == len(pairs(table))
    assert all(read_unit(text) for text in pairs(table).values())


def test_every_hint_is_a_unit_with_a_known_strength_and_topic():
    topics = {"", *(topic for topic, _ in rows("hint-topics", 2))}
    for _, unit, strength, topic in rows("hints", 4):
        assert _row_unit(unit) and strength in ("sure", "weak") and topic in topics


def starts_pint(cache):
    """Whether a new process needs pint for a conversion."""
    script = (
        "import sys, semantic; assert semantic.convert(1, 'ucum:[mi_i]', 'ft') == 5280; print('pint' in sys.modules)"
    )
    environment = os.environ | {"SEMANTIC_CACHE": str(cache)}
    return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == "True"


def test_pint_starts_only_until_its_answers_are_cached(tmp_path):
    assert starts_pint(tmp_path)
    assert not starts_pint(tmp_path)
    (kept,) = tmp_path.glob("units-*")
    kept.write_bytes(kept.read_bytes()[:100])
    assert starts_pint(tmp_path)


def test_units_work_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert starts_pint(tmp_path / "file")
