"""Writes the manual's generated sections from the code. Run it in the root: `python -m docs.generate`.

Most entries are the first sentence of a docstring or a description, so that is where to improve them.
"""

import ast
import inspect
import re
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import typer.main
from semantic.api.access import authorize

from semantic import errors, limits
from semantic.acl import PROTOCOLS, Protocol
from semantic.cli.commands import build_app
from semantic.responses import Caller
from semantic.rules.keys import declared_keys
from semantic.rules.kinds import KINDS
from semantic.rules.modifiers import Modifiers
from tests.release import pinning, surface

GENERATED = re.compile(r"<!-- generated: (?P<name>[\w-]+) -->\n.*?<!-- end -->", re.DOTALL)


def first_sentence(text):
    return re.split(r"\.(?:\s|$)", " ".join(text.split()), maxsplit=1)[0]


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def table(header, rows):
    lines = [" | ".join(row).rstrip() for row in (header, *rows)]
    return "\n".join([lines[0], "|".join(["---"] * len(header)), *lines[1:]])


def constants(module, body):
    """By the comment that heads their section, each name with the first sentence of its docstring, if any."""
    lines, sections = inspect.getsource(module).splitlines(), defaultdict(list)
    for node, following in pairwise([*body, None]):
        if isinstance(node, ast.Assign):
            heading = next(line for line in lines[node.lineno - 1 :: -1] if line.lstrip().startswith("# "))
            text = first_sentence(following.value.value) if isinstance(following, ast.Expr) else None
            sections[heading.strip("# ")].append((node.targets[0].id, text))
    return sections


def commands():
    def rows(group, prefix=""):
        for word, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from rows(command, f"{word} ")
                continue
            arguments = [each for each in command.params if each.param_type_name == "argument"]
            names = (each.metavar or each.name.upper() for each in arguments)
            flags = (each.opts[0] for each in command.params if each not in arguments and not each.hidden)
            options = " ".join(flag for flag in flags if flag not in ("--store", "--json", "--model", "--lexical"))
            yield f"`{' '.join([prefix + word, *names])}`", first_sentence(command.help), options and f"`{options}`"

    return table(("Command", "Purpose", "Options"), rows(typer.main.get_command(build_app())))


def roles_for(method, path):
    """Those besides the admin. A reviewer is not named beside read-only, which it includes."""
    roles = []
    for role in ("agent", "read-only", "reviewer"):
        with suppress(errors.SemanticError):
            authorize(Caller(role, "someone"), method, path)
            roles += [role] if "read-only" not in roles else []
    return roles


def routes():
    by_tag = defaultdict(list)
    for path, operations in surface.openapi()["paths"].items():
        for method, operation in operations.items() if path.startswith("/v1/") else ():
            roles = ", ".join(roles_for(method.upper(), path)) or "admin only"
            route = f"`{method.upper()} {path.removeprefix('/v1')}`"
            by_tag[operation["tags"][0]].append((route, operation["summary"].capitalize(), roles))
    return table(("Route", "Purpose", "Token"), (row for rows in by_tag.values() for row in rows))


def codes_under(heading):
    code_class = next(node for node in ast.parse(inspect.getsource(errors)).body if isinstance(node, ast.ClassDef))
    return {errors.Code[name]: text for name, text in constants(errors, code_class.body)[heading]}


def verdict_codes():
    causes = codes_under("Why a message is rejected.")
    return table(("Code", "Cause"), ((f"`{code}`", cause) for code, cause in causes.items()))


def error_codes():
    by_status = defaultdict(list)
    for code in sorted(errors.Code, key=lambda code: code.http_status):
        by_status[code.http_status].append(code)
    # The other codes with this default status are not errors of a request.
    by_status[400] = [code for code in codes_under("Bad input.") if code.http_status == 400]
    return table(("Status", "Codes"), ((str(status), listed(codes)) for status, codes in by_status.items()))


def limit_value(name):
    value = getattr(limits, name)
    units = {"BYTES": {"MiB": 2**20, "KiB": 2**10}, "SECONDS": {"days": 86400, "s": 1}}.get(name.split("_")[-1], {})
    for unit, size in units.items():
        if value % size == 0 or size == 1:
            return f"{value / size:,g} {unit}"
    return f"{value:,}"


def limit_tables():
    sections = list(constants(limits, ast.parse(inspect.getsource(limits)).body).items())
    return "\n\n".join(
        f"## {heading}\n\n{table(('Item', 'Limit'), ((text, limit_value(name)) for name, text in entries))}"
        for heading, entries in sections[: [heading for heading, _ in sections].index("Defaults")]
    )


def key_effect(rule_class, key):
    return first_sentence(declared_keys(rule_class)[key].schema["description"])


def rule_kinds():
    rows = ((f"`{kind.example}`", key_effect(kind, kind.marker)) for kind in KINDS if kind.marker)
    return table(("Example", "Effect"), rows)


def rule_modifiers():
    keys = [key for key in declared_keys(Modifiers) if key not in ("when", "unless")]
    return table(("Key", "Effect"), ((f"`{key}`", key_effect(Modifiers, key)) for key in keys))


def python_names():
    objects, pins, members = surface.public_objects(), pinning.read_pins("python"), defaultdict(list)
    for thing in pins:
        owner, _, member = thing.rpartition(".")
        members[owner] += [member] if member[0] != "_" else []

    def describe(name, value):
        if (first := next(other for other in objects if objects[other] is value)) != name:
            return f"The same as `{first}`."
        if not (inspect.isclass(value) or inspect.isfunction(value)):
            return ""
        bases = [base.__name__ for base in getattr(value, "__bases__", ()) if base in objects.values()]
        parts = [member for member in members[name] if f"{name}.{member}" in objects]
        own = [each + "()" * bool(pins[f"{name}.{each}"]) for each in members[name] if each not in parts]
        text = f"{first_sentence(value.__doc__)}." + (f" Extends {listed(bases)}." if bases else "")
        lines = (f"\n  - `{part}`: {listed(members[f'{name}.{part}'])}" for part in parts)
        return text + (f" Members: {listed(own)}." if own else "") + "".join(lines)

    modules = defaultdict(list)
    for name, value in objects.items():
        module, _, short = name.rpartition(".")
        if module not in objects:
            required = [part for part in pins[name] if part[0].isalpha()]
            optional = ["…"] if any(part[0] == "[" for part in pins[name]) else []
            call = f"({', '.join(required + optional)})" if pins[name] else ""
            modules[module].append(f"- `{short}{call}`: {describe(name, value)}".removesuffix(": "))
    return "\n\n".join(f"## `{module}`\n\n" + "\n".join(entries) for module, entries in modules.items())


def diagram(protocol: Protocol) -> str:
    labels = defaultdict(list)
    for move in protocol.moves:
        rules = f" ({', '.join(move.rules)})" if move.rules else ""
        labels[move.start, move.end].append(f"{move.by[0].upper()} {move.performative}{rules}")
    lines = [
        f"{'[*]' if start == 'new' else start} --> {end}: {' or '.join(texts)}"
        for (start, end), texts in labels.items()
    ]
    lines += [f"{state} --> [*]" for state in dict.fromkeys(end for _, end in labels) if protocol.may_end_in(state)]
    body = "".join(f"    {line}\n" for line in ["direction LR", *lines])
    return f"### `{protocol.name}`\n\n```mermaid\nstateDiagram-v2\n{body}```"


def protocols() -> str:
    return "\n\n".join(diagram(protocol) for name, protocol in PROTOCOLS.items() if name == protocol.name)


SECTIONS = {
    "commands": commands,
    "error-codes": error_codes,
    "limits": limit_tables,
    "protocols": protocols,
    "python": python_names,
    "routes": routes,
    "rule-kinds": rule_kinds,
    "rule-modifiers": rule_modifiers,
    "verdict-codes": verdict_codes,
}


def regenerated(page: str) -> str:
    def section(found: re.Match[str]) -> str:
        return f"<!-- generated: {found['name']} -->\n\n{SECTIONS[found['name']]()}\n\n<!-- end -->"

    return GENERATED.sub(section, page)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(regenerated(path.read_text("utf-8")), "utf-8", newline="\n")
