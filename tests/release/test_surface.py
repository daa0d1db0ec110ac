import ast
import inspect
import re
import typing
from importlib.util import find_spec

import pytest
from semantic.api.routes import ROUTERS, health

import semantic
from semantic.cli.commands import COMMANDS
from tests.manual.pages import PAGES, blocks
from tests.release import pinning, surface
from tests.support import need


@pytest.fixture
def extras():
    need(all(map(find_spec, ("a2a", "autogen_core", "mcp_types"))), "the extras a2a, autogen and mcp")


def check(name):
    pinned, now = pinning.read_pins(name), pinning.current(name)
    if broken := list(pinning.breaks(pinned, now)):
        advice = "Programs rely on what is released. Keep it working, and add only what is optional, after the rest."
        pytest.fail("\n".join([f"This breaks pins/{name}.txt. {advice}", *broken]), pytrace=False)
    if added := list(pinning.additions(pinned, now)):
        advice = "If users need this for ever, document it and run `python -m tests.release.pinning`."
        pytest.fail("\n".join([f"This is not in pins/{name}.txt. {advice}", *added]), pytrace=False)


@pytest.mark.parametrize("name", ["codes", "commands", "routes"])
def test_the_surface_is_as_pinned(name):
    check(name)


def test_the_python_surface_is_as_pinned(extras):
    check("python")


def test_a_removed_name_fails(extras, monkeypatch):
    monkeypatch.delattr(semantic.Gate, "target_of")
    with pytest.raises(pytest.fail.Exception, match=r"removed: semantic\.Gate\.target_of: concept"):
        check("python")


def test_a_renamed_parameter_fails(extras, monkeypatch):
    monkeypatch.setattr(semantic, "convert", lambda amount, source, target: None)
    with pytest.raises(pytest.fail.Exception, match=r"changed: semantic\.convert: value source target\n.*amount"):
        check("python")


def test_a_removed_route_fails(monkeypatch):
    monkeypatch.setattr("semantic.api.app.ROUTERS", [each for each in ROUTERS if each is not health.router])
    with pytest.raises(pytest.fail.Exception, match="removed: GET /healthz"):
        check("routes")


def test_an_unpinned_command_fails(monkeypatch):
    monkeypatch.setitem(COMMANDS, "new", "alignment_commands.rules_schema")
    with pytest.raises(pytest.fail.Exception, match=r"python -m tests\.release\.pinning.*\nsemantic new"):
        check("commands")


@pytest.mark.parametrize(
    ("before", "now", "outcome"),
    [
        ("a [b] * [c=False]", "a [b] * [c=False]", "same"),
        ("[--json] [--store=]", "[--store=] [--json]", "same"),
        ("a [b]", "a [b] [c] * [d]", "added"),
        ("()", "* [limit]", "added"),
        ("a b", "a [b=False]", "added"),
        ("FILE [--json]", "FILE [--quiet] [--json]", "added"),
        (".source →201", "[?wait] .source →201 →202", "added"),
        ("a b", "b a", "broken"),
        ("a [b]", "a [c] [b]", "broken"),
        ("a [b]", "a * [b]", "broken"),
        ("a [b]", "a b", "broken"),
        ("a", "a * by", "broken"),
        ("* [partial=False]", "* [partial=True]", "broken"),
        ("()", "", "broken"),
        ("[--output=] [-o=]", "[--output=]", "broken"),
        ("[--rules]", "[--rules=]", "broken"),
        ("[?after] →200", "→200", "broken"),
        (".source →201", ".source .target →201", "broken"),
        ("→201", "→200", "broken"),
    ],
)
def test_a_break_is_told_from_an_addition(before, now, outcome):
    pair = {"thing": before.split()}, {"thing": now.split()}
    found = {"broken": any(pinning.breaks(*pair)), "added": any(pinning.additions(*pair))}
    assert [name for name in found if found[name]] == ([] if outcome == "same" else [outcome])


def test_each_public_function_and_class_has_a_docstring_of_its_own(extras):
    """The reference is generated from these. A dataclass without one gets its signature instead."""
    named = {name: each for name, each in surface.public_objects().items() if not re.search(r"(Hub|Client)\.", name)}
    defined = {name: each for name, each in named.items() if inspect.isclass(each) or inspect.isfunction(each)}
    assert [
        name for name, each in defined.items() if not each.__doc__ or each.__doc__.startswith(f"{each.__name__}(")
    ] == []


def test_the_docs_name_only_public_calls_of_a_hub_or_client():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    owners = {"hub": "semantic.Hub", "client": "semantic.client.Client", "admin": "semantic.client.Client"}
    used = {owners[owner] + call for owner, call in re.findall(r"(?<![\w.])(hub|client|admin)((?:\.\w+)+)\(", text)}
    assert "semantic.Hub.messages.dispatch" in used
    assert used - pinning.read_pins("python").keys() == set()


def test_the_docs_and_examples_use_only_public_names():
    programs = [each.text for page in PAGES for each in blocks(page.read_text("utf-8")) if each.language == "python"]
    programs += [path.read_text("utf-8") for path in surface.ROOT.glob("examples/*.py")]
    used = set()
    for node in (node for program in programs for node in ast.walk(ast.parse(program))):
        match node:
            case ast.ImportFrom(module, names) if module.partition(".")[0] == "semantic":
                used |= {f"{module}.{each.name}" for each in names}
            case ast.Attribute(ast.Name("semantic"), name):
                used.add(f"semantic.{name}")
    assert "semantic.Gate" in used
    assert used - pinning.read_pins("python").keys() - {"semantic.acl"} == set()


def test_whatever_is_returned_has_a_public_name(extras):
    objects, pinned = surface.public_objects(), pinning.read_pins("python")
    hints = {
        name: typing.get_type_hints(each).get("return") for name, each in objects.items() if inspect.isfunction(each)
    }
    for name, cls in objects.items():
        for member, inner in surface.members_of(cls).items() if inspect.isclass(cls) else ():
            function = getattr(inner, "fget", inner)
            owner, key = (function, "return") if inspect.isroutine(function) else (cls, member)
            hints[f"{name}.{member}"] = typing.get_type_hints(owner).get(key)
    unnamed = {
        (name, each.__name__)
        for name, hint in hints.items()
        for each in classes_in(hint)
        if name in pinned and each.__module__.startswith("semantic") and each not in objects.values()
    }
    assert unnamed == set()


def classes_in(hint):
    if inspect.isclass(hint) and not issubclass(hint, dict):
        yield hint
    for inner in typing.get_args(hint):
        yield from classes_in(inner)
