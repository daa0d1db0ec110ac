"""A second command takes a large ontology from the cache, and only ever the one that parsing would give."""

import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from importlib.resources import files
from pathlib import Path

import pytest

import semantic
from semantic import limits
from semantic._util.cache import CacheEntry
from semantic.ontology import caching, loading

ROOT = Path(__file__).parents[2]
FOLDERS = (ROOT / "examples", ROOT / "tests/release/frozen_pairs", Path(str(files("semantic._ontologies"))))
ALIGNMENT = "subject_id\tpredicate_id\tobject_id\n" + "".join(
    f"urn:semantic:app#{term}\tskos:exactMatch\turn:semantic:fleet#{term}\n" for term in ("trip", "trip.length")
)
WAYS = {
    "store": ("--from", "app", "--to", "fleet"),
    "files": ("--from", "app.json", "--to", "fleet.json", "--alignment", "alignment.sssom.tsv"),
    "folder": ("--pair", "."),
}
CORRECTED = "source: app.json\ntarget: {schema: fleet.json, corrections: [{target: '$..length', update: {x-unit: %s}}]}"


def vendor(name, length):
    tools = {"tools": [{"name": "trip", "inputSchema": {"properties": {"length": length}}}]}
    Path(f"{name}.json").write_text(json.dumps(tools))


def number_in(unit):
    return {"type": "number", "x-unit": unit}


@pytest.fixture
def parsed(run, monkeypatch, tmp_path):
    """The names of the ontologies that have been parsed. Every file counts as large."""
    semantic.convert(1, "km", "m")
    monkeypatch.setenv("SEMANTIC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(limits, "CACHED_FILE_BYTES", 0)
    names, read = [], loading._read
    monkeypatch.setattr(loading, "_read", lambda source, name, *rest: names.append(name) or read(source, name, *rest))
    vendor("app", number_in("km"))
    vendor("fleet", number_in("m"))
    Path("alignment.sssom.tsv").write_text(ALIGNMENT)
    Path("pair.yaml").write_text("source: app.json\ntarget: fleet.json\n")
    return names


@pytest.fixture
def delivered(run, parsed):
    def delivered(way="folder"):
        parsed.clear()
        result = run("validate", "-", "--concept", "trip", "--json", *WAYS[way], stdin='{"length": 2}')
        assert result.status == 0, result
        return result.lines[0]["content"]["length"]

    return delivered


def entries():
    return sorted(Path("cache").glob("parsed-*"))


@pytest.mark.parametrize("way", WAYS)
def test_a_second_validate_parses_nothing(run, parsed, delivered, way):
    run("load", "app.json", "fleet.json")
    run("adopt", "app", "fleet", "--alignment", "alignment.sssom.tsv")
    shutil.rmtree("cache")
    assert (delivered(way), parsed) == (2000, ["app", "fleet"])
    assert (delivered(way), parsed) == (2000, [])


def test_the_library_and_load_leave_no_copy(run, parsed):
    semantic.load("app.json")
    assert run("load", "app.json").status == 0
    assert not entries()


def test_a_file_that_keeps_its_size_and_time_is_still_read_again(parsed, delivered):
    vendor("fleet", number_in("cm"))
    assert delivered() == 200_000
    before = Path("fleet.json").stat()
    vendor("fleet", number_in("mm"))
    os.utime("fleet.json", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (delivered(), parsed) == (2_000_000, ["fleet"])


def test_imports_units_and_corrections_are_part_of_the_key(parsed, delivered):
    for unit, expected in (("cm", 200_000), ("mm", 2_000_000)):
        vendor("fleet", number_in("m"))
        Path("pair.yaml").write_text(CORRECTED % unit)
        assert delivered() == expected
        Path("pair.yaml").write_text(f"source: app.json\ntarget: {{schema: fleet.json, units: {{length: {unit}}}}}")
        assert delivered() == expected
        vendor("fleet", {"$ref": "types.json"})
        Path("types.json").write_text(json.dumps(number_in(unit)))
        Path("pair.yaml").write_text("source: app.json\ntarget: {schema: fleet.json, imports: [types.json]}")
        assert delivered() == expected
        assert (delivered(), parsed) == (expected, [])


def test_another_version_of_a_package_parses_again(parsed, delivered, monkeypatch, tmp_path, request):
    delivered()
    (tmp_path / "packages/parser-2.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "packages")
    request.addfinalizer(caching._program_digest.cache_clear)
    caching._program_digest.cache_clear()
    # This process began before the upgrade, so it uses no cache at all.
    assert (delivered(), parsed, len(entries())) == (2000, ["app", "fleet"], 2)
    monkeypatch.setattr(caching, "_IMPORTED_AT", float("inf"))
    caching._program_digest.cache_clear()
    assert (delivered(), parsed, len(entries())) == (2000, ["app", "fleet"], 4)


def flipped(file, _other):
    file.write_bytes(file.read_bytes().replace(b"length", b"lenqth"))


DAMAGE = {
    "cut": lambda file, _other: file.write_bytes(file.read_bytes()[:200]),
    "empty": lambda file, _other: file.write_bytes(b""),
    "flipped": flipped,
    "another entry": lambda file, other: shutil.copy(other, file),
    "a folder": lambda file, _other: file.unlink() or file.mkdir(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_parsed_again(parsed, delivered, damage):
    delivered()
    DAMAGE[damage](*entries())
    assert (delivered(), len(parsed)) == (2000, 1)
    assert len(entries()) == 2


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="files have no such owners here")
def test_an_entry_that_another_user_could_have_written_is_not_read(parsed, delivered, monkeypatch):
    delivered()
    entries()[0].chmod(0o666)
    assert (delivered(), len(parsed)) == (2000, 1)
    monkeypatch.setattr(os, "geteuid", lambda: entries()[0].stat().st_uid + 1)
    assert (delivered(), len(parsed)) == (2000, 2)


def test_an_entry_can_call_nothing(parsed, delivered, monkeypatch):
    class Call:
        def __reduce__(self):
            return os.mkdir, ("called",)

    monkeypatch.setattr(CacheEntry, "read", lambda _entry: pickle.dumps(Call()))
    assert (delivered(), len(parsed)) == (2000, 2)
    assert not Path("called").exists()


def test_it_works_where_no_cache_can_be_written(parsed, delivered):
    Path("cache").touch()
    assert delivered() == delivered() == 2000


def test_the_entries_used_longest_ago_make_room(parsed, monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 3500)
    kept = [CacheEntry("parsed", [bytes(size)]) for size in range(4)]
    for each in kept[:3]:
        each.write(bytes(1000))
    Path("cache/notes.txt").write_bytes(bytes(5000))
    for file in Path("cache").iterdir():
        os.utime(file, (0, 0))
    kept[0].read(), kept[2].read()
    kept[3].write(bytes(1000))
    assert [bool(each.read()) for each in kept] == [True, False, True, True]
    assert Path("cache/notes.txt").exists()


def test_writers_at_once_leave_one_whole_entry(parsed):
    content = bytes(range(256)) * 1000

    def write_and_read(_number):
        CacheEntry("parsed", []).write(content)
        return CacheEntry("parsed", []).read()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write_and_read, range(40))) - {None} == {content}
    assert len(entries()) == 1


def test_every_bundled_ontology_comes_back_whole(parsed):
    loaded = {}
    with caching.caching():
        for file in (each for folder in FOLDERS for each in folder.rglob("*")):
            if file.suffix in (".ttl", ".json", ".yaml"):
                try:
                    loaded[file] = semantic.load(file)
                except semantic.SemanticError:
                    continue
        parsed.clear()
        for file, first in loaded.items():
            second = semantic.load(file)
            assert all(getattr(first, each.name) == getattr(second, each.name) for each in fields(first))
            assert repr(first.concepts) == repr(second.concepts)
    assert len(loaded) > 6
    assert parsed == []
