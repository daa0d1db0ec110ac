"""`store`: a whole store to a file and back."""

from typing import Annotated

import typer

from semantic.errors import SemanticError

from .options import Store
from .output import counted, tell

app = typer.Typer(help="Export or import a whole store.", no_args_is_help=True, rich_markup_mode=None)

File = Annotated[str, typer.Argument(metavar="FILE")]


@app.command("export")
def export_store(file: File, store: Store = None) -> None:
    """Write all of the store to a new file. The service may keep running."""
    from semantic.service import Hub
    from semantic.store import store_exists

    if not store_exists(store):
        raise SemanticError("unreadable-file", "there is no store to export", store)
    with Hub(store) as hub:
        tell(f"Exported {_summary(hub.export_to(file))} to {file}.")


@app.command("import")
def import_store(file: File, store: Store = None) -> None:
    """Fill an empty store from an export. This is also the way from SQLite to PostgreSQL."""
    from semantic.service import Hub

    with Hub(store) as hub:
        tell(f"Imported {_summary(hub.import_from(file))}.")


def _summary(rows: dict[str, int]) -> str:
    nouns = {"ontologies": "ontology", "alignments": "alignment", "agents": "agent", "messages": "message"}
    return ", ".join(counted(rows[table], noun) for table, noun in nouns.items())
