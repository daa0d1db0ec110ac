"""Arguments and options that several commands share, and the workspace that they describe."""

import getpass
import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import typer

import semantic
from semantic._util.phrases import ANONYMOUS
from semantic.errors import Code, SemanticError
from semantic.resolver import PairFiles, Workspace

from . import output

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="The sender's ontology: a file or a stored name.")]
Target = Annotated[str, typer.Argument(metavar="TARGET", help="The receiver's ontology: a file or a stored name.")]
SourceUnlessPair = Annotated[
    str | None, typer.Argument(metavar="SOURCE", help="The sender's ontology: a file or a stored name.")
]
TargetUnlessPair = Annotated[
    str | None, typer.Argument(metavar="TARGET", help="The receiver's ontology: a file or a stored name.")
]
PairDirectory = Annotated[
    str | None,
    typer.Option(
        "--pair", metavar="DIR", help="A pair folder, in place of the two sides, the alignment and the rules."
    ),
]

Store = Annotated[
    str | None,
    typer.Option(
        "--store",
        envvar="SEMANTIC_STORE",
        metavar="PATH|URL",
        help="A SQLite file or a postgresql:// URL. By default, a file in your data folder.",
    ),
]
AnyStore = Annotated[str | None, typer.Option("--store", hidden=True)]
"""Lets a script give `--store` everywhere: before the command's name, and to a command that has no use for it."""
Waive = Annotated[
    list[str] | None,
    typer.Option(
        "--waive",
        metavar="NAME",
        help="Let messages pass without a constraint that can't be enforced. May be repeated.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]

AlignmentFile = Annotated[
    str | None,
    typer.Option("--alignment", metavar="FILE", help="An alignment file. By default, the pair's stored alignment."),
]
RulesFile = Annotated[
    str | None,
    typer.Option("--rules", metavar="FILE", help="A rules file. By default, the stored rules."),
]
ReplyRulesFile = Annotated[
    str | None,
    typer.Option("--reply-rules", metavar="FILE", help="A rules file for replies. By default, the stored rules."),
]
Model = Annotated[
    str | None, typer.Option("--model", metavar="NAME|FOLDER", help="An embedding model, by name or folder.")
]
Lexical = Annotated[bool, typer.Option("--lexical", help="Match by words alone, with no embedding model.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the -o file even if decisions in it are lost.")]
By = Annotated[
    str | None, typer.Option("--by", metavar="NAME", help="The author of the change. By default, your user name.")
]
Reason = Annotated[
    str | None, typer.Option("--reason", metavar="TEXT", help="The reason for the change, for the history.")
]
OverwriteOthers = Annotated[
    bool, typer.Option("--overwrite", help="Apply the change even if it undoes another person's decision.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only report what would change.")]


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise SemanticError(Code.BAD_USAGE, "your user has no name; say who reviewed it with --by") from None


def author(by: str | None = None) -> str:
    """Who the history names. Only a decision needs a real name."""
    try:
        return by or user_name()
    except SemanticError:
        return ANONYMOUS


def existing_hub(store: str | None) -> "semantic.Hub":
    """For a command that would find nothing in a new store, and so makes none."""
    from semantic.store import store_exists

    if not store_exists(store):
        raise SemanticError(Code.UNREADABLE_FILE, "there is no store here; name the service's with --store", store)
    return semantic.Hub(store)


def read_seconds(text: str, what: str) -> float:
    """A duration with its unit, or a number of seconds."""
    if not (match := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([a-z]*)", text.strip())):
        raise SemanticError(Code.BAD_USAGE, f"{what} is a duration, such as 90s, 10min, 2h or 30d")
    return float(semantic.convert(float(match[1]), match[2] or "s", "s"))


def read_time(text: str | None, what: str) -> str | None:
    """A date and time stays as it is, and a duration means that long ago."""
    if text is None or "-" in text:
        return text
    now = datetime.now(UTC)
    return (now - timedelta(seconds=min(read_seconds(text, what), now.timestamp()))).isoformat()


def model_options(model: str | None, lexical: bool) -> dict[str, Any]:
    if model and lexical:
        raise SemanticError(Code.BAD_USAGE, "--lexical uses no model; give it or --model, not both")
    return {"model": model} if model or lexical else {}


def open_workspace(store: str | None, model: str | None = None, lexical: bool = False) -> Workspace:
    return Workspace(store, output, model_options(model, lexical))


def files_to_translate_with(
    alignment: str | None, rules: str | None, reply_rules: str | None, folder: str | None
) -> PairFiles:
    """Says how to record a folder whose rules would go on acting after a change of schema."""
    from semantic.translator import recording_hint

    files = PairFiles.load(alignment, rules, reply_rules, folder)
    has_rules = any(each and each.entries for each in (files.rules, files.reply_rules))
    if files.pair and has_rules and (hint := recording_hint(files.pair)):
        output.tell(hint)
    return files
