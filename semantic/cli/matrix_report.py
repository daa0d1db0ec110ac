"""Prints who can ask whom for what, and the decision that would unblock the most."""

from __future__ import annotations

from typing import TYPE_CHECKING

from semantic._util.phrases import command_line, counted

from .output import paragraph, say, table

if TYPE_CHECKING:
    from semantic.model import Json


def print_matrix(matrix: Json) -> None:
    vendors, cells = matrix["vendors"], {(each["source"], each["target"]): each["concepts"] for each in matrix["cells"]}
    rows = ([one, *(_tally(cells[one, other]) if one != other else "-" for other in vendors)] for one in vendors)
    table(["Sender", *vendors], rows)
    paragraph("Each cell counts the sender's concepts that can reach that receiver.")
    say()
    for (source, target), concepts in cells.items():
        if passing := [_worded(each) for each in concepts if each["passes"] != "never"]:
            paragraph(f"{source} → {target}: {', '.join(passing)}", 0, 2)
    if decision := matrix["decision"]:
        say()
        _print_decision(decision, matrix["is_exhaustive"])
    elif is_any_blocked(matrix):
        say()
        paragraph("No pending mapping would unblock anything. `semantic compat SOURCE TARGET` says what a pair lacks.")


def is_any_blocked(matrix: Json) -> bool:
    return any(each["passes"] == "never" for cell in matrix["cells"] for each in cell["concepts"])


def _tally(concepts: list[Json]) -> str:
    return f"{sum(each['passes'] != 'never' for each in concepts)}/{len(concepts)}"


def _worded(concept: Json) -> str:
    notes = ["sometimes"] * (concept["passes"] == "sometimes") + [f"through {name}" for name in concept["via"]]
    return f"{concept['concept']} ({', '.join(notes)})" if notes else str(concept["concept"])


def _print_decision(decision: Json, is_exhaustive: bool) -> None:
    source, target = decision["source"], decision["target"]
    among = "" if is_exhaustive else ", of those that were tried,"
    paragraph(f"The decision that would unblock the most{among} is {decision['claim']}, between {source} and {target}.")
    for member, words in (("opens", "open"), ("eases", "remove one obstacle from")):
        if asks := [f"{each['concept']} from {each['source']} to {each['target']}" for each in decision[member]]:
            paragraph(f"Accepting it would {words} {counted(len(asks), 'request')}: {', '.join(asks)}.", 2, 2)
    for doubt in decision["doubts"]:
        paragraph(f"Doubt: {doubt}", 2, 2)
    say(f"  Decide it with {command_line('review', source, target)}")
