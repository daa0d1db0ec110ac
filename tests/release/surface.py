"""The public surface as it is now, one line for each thing: its name, then its parts. An optional part is in [ ]."""

import inspect
import re
from contextlib import contextmanager
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from semantic.api.app import create_app

import semantic
from semantic.cli.commands import build_app
from semantic.client import Client
from semantic.errors import Code

ROOT = Path(__file__).resolve().parents[2]

# Users get the other classes from us, and never make one.
_MADE_BY_USERS = {
    "Alignment",
    "AsyncClient",
    "Client",
    "Document",
    "Gate",
    "Hub",
    "Mapping",
    "ProxyApp",
    "SemanticError",
    "Upstream",
    "Vocabulary",
}
_INTERNAL_PARTS = {"checker", "dispatcher", "gate_cache", "jobs", "store"}
_OWN_ATTRIBUTE = re.compile(r"\bself\.([a-z]\w*)(?::[^=\n]+)? = ")


@contextmanager
def _empty_hub():
    with TemporaryDirectory() as folder, semantic.Hub(Path(folder, "store.db")) as hub:
        yield hub


def public_objects():
    """Each name in an `__all__`, and each part of a hub or a client, with its function, class or value."""
    bridges = sorted(path.parent.name for path in ROOT.glob("semantic/bridges/*/__init__.py"))
    modules = ["semantic", "semantic.acl", "semantic.client", *(f"semantic.bridges.{name}" for name in bridges)]
    found = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in map(import_module, modules)
        for name in getattr(module, "__all__", ())
    }
    with _empty_hub() as hub, Client("http://127.0.0.1") as client:
        for owner, whole in (("semantic.Hub", hub), ("semantic.client.Client", client)):
            parts = {name: part for name, part in vars(whole).items() if name[0] != "_" and name not in _INTERNAL_PARTS}
            found |= {f"{owner}.{name}": type(part) for name, part in parts.items()}
    return found


def members_of(cls):
    """Without those that it inherits from another public class, or from outside the project."""
    if issubclass(cls, Enum):
        return {member.name: None for member in cls}
    names = {*vars(cls), *inspect.get_annotations(cls), *_OWN_ATTRIBUTE.findall(inspect.getsource(cls))}
    for base in cls.__bases__:
        if base.__module__.startswith("semantic.") and base.__name__ not in semantic.__all__:
            names |= members_of(base).keys()
    protocols = {"__contains__", "__enter__", "__iter__", "__len__"}
    members = {name: getattr(cls, name, None) for name in names if name[0] != "_" or name in protocols}
    return {name: property(each.func) if isinstance(each, cached_property) else each for name, each in members.items()}


def python():
    lines = {}
    for name, value in public_objects().items():
        is_class = inspect.isclass(value)
        called = inspect.isfunction(value) or (is_class and value.__name__ in _MADE_BY_USERS)
        lines[name] = _parameters(value) if called else []
        for member, inner in members_of(value).items() if is_class else ():
            lines[f"{name}.{member}"] = _parameters(inner) if inspect.isroutine(inner) and callable(inner) else []
    return lines


def _parameters(function):
    parts = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(part.lstrip("[")[0] == "*" for part in parts):
            parts.append("*")
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            parts.append(f"[{'*' if each.kind is each.VAR_POSITIONAL else '**'}{each.name}]")
        elif each.name != "self":
            parts.append(each.name if each.default is each.empty else f"[{each.name}{_default(each.default)}]")
    return parts or ["()"]


def _default(value):
    """A limit, or the name of a model, may change from one release to the next."""
    is_word = isinstance(value, str) and len(value) < 12
    return f"={value}" if is_word or isinstance(value, bool) else ""


def commands(command=None, name="semantic"):
    command = command or typer.main.get_command(build_app())
    lines = {name: [part for parameter in command.params for part in _flags(parameter)]}
    for word, inner in getattr(command, "commands", {}).items():
        lines |= commands(inner, f"{name} {word}")
    return lines


def _flags(parameter):
    if parameter.param_type_name == "argument":
        spellings = [parameter.name.upper() + "..." * (parameter.nargs < 0)]
    else:
        value = "" if parameter.is_flag else "=..." if parameter.multiple else "="
        spellings = [flag + value for flag in (*parameter.opts, *parameter.secondary_opts)]
    return [_marked(each, parameter.required) for each in spellings]


def openapi():
    with _empty_hub() as hub:
        return create_app(hub).openapi()


def routes():
    document = openapi()
    return {
        f"{method.upper()} {path}": _route_parts(operation, document["components"]["schemas"])
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }


def _route_parts(operation, schemas):
    signs = {"query": "?", "header": "@"}
    given = (each for each in operation.get("parameters", ()) if each["in"] in signs)
    parts = [_marked(signs[each["in"]] + each["name"], each.get("required")) for each in given]
    for body in operation.get("requestBody", {}).get("content", {}).values():
        schema = body.get("schema", {})
        schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        parts += [_marked(f".{name}", name in schema.get("required", ())) for name in schema.get("properties", ())]
    return parts + [f"→{status}" for status in operation["responses"] if status[0] == "2"]


def codes():
    return {code.value: [] for code in Code}


def _marked(part, required):
    return part if required else f"[{part}]"
