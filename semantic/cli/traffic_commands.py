"""`trace`, `deliveries`, `impact` and `inbox`: what became of messages, what a change would do, and inboxes."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import semantic
from semantic import limits
from semantic._util.json_codec import write_json
from semantic._util.phrases import counted
from semantic.errors import Code, SemanticError
from semantic.resolver import PairFiles

from .options import AsJson, PairDirectory, Store, author, existing_hub, read_seconds, read_time
from .output import paragraph, say, say_json, status_word, table, tell

if TYPE_CHECKING:
    from semantic.model import Json
    from semantic.responses import Agent

inbox_app = typer.Typer(
    help="List, pause or empty inboxes, or limit their age.", no_args_is_help=True, rich_markup_mode=None
)

AgentName = Annotated[str, typer.Argument(metavar="AGENT")]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="A time with an offset, or how long ago, such as 2h.")]
Name = Annotated[str | None, typer.Option(metavar="NAME")]
Revision = Annotated[int | None, typer.Option(metavar="N", min=1)]


def trace(
    id: Annotated[str, typer.Argument(metavar="ID", help="A message's id, or a rejection's.")],
    receiver: Annotated[str | None, typer.Option(metavar="NAME", help="Only this receiver.")] = None,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Show how one message was translated, and by which revisions."""
    with existing_hub(store) as hub:
        found = hub.traces.get(id, receiver=receiver)
    if as_json:
        return say(write_json(found))
    written = f", written in {_edition(found['ontology'], found['revision'])}" if found["ontology"] else ""
    say(f"{found['kind']} {found['id']} at {found['at']}{written}")
    say(f"  sent: {write_json(found['sent'])}")
    for member, words in (("came_from", "it comes from"), ("replayed_as", "delivered since as")):
        if found[member]:
            say(f"  {words} {found[member]}")
    if verdict := found["verdict"]:
        for name, own in verdict.get("receivers", {"": verdict}).items():
            say(f"{name and f'to {name}: '}{status_word(own['status'])}")
            if own["revisions"]:
                say(f"  by: {_made_by('the source', 'the target', own)}")
            _say_verdict(own, "problem" if own["problems"] else "would arrive")
    for each in found["deliveries"]:
        since = each["acknowledged_at"] or each["set_aside_at"]
        kept = f", and kept as {each['rejection']}" if each["state"] == "set-aside" else ""
        say(f"to {each['receiver']}: {each['state']}{f' at {since}' if since else ''}{kept}")
        for label, one in (("arrived", each), *(("earlier", one) for one in reversed(each["earlier"]))):
            say(f"  {label}: {write_json(one['arrived'])}")
            say(f"  by: {_made_by(each['source'], one['target'], one)}")
            _say_changes(one["changes"] or [])
    return None


def deliveries(
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="Its sender or its receiver.")] = None,
    sender: Name = None,
    receiver: Name = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID")] = None,
    since: Since = None,
    until: Since = None,
    state: Annotated[
        str | None, typer.Option("--state", metavar="STATE", help="waiting, acknowledged or set-aside.")
    ] = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="The sender's ontology.")] = None,
    target: Annotated[str | None, typer.Option(metavar="NAME", help="The receiver's ontology.")] = None,
    alignment: Annotated[str | None, typer.Option(metavar="ID")] = None,
    source_revision: Revision = None,
    target_revision: Revision = None,
    alignment_revision: Revision = None,
    rules_revision: Revision = None,
    opposite_rules_revision: Revision = None,
    before: Annotated[str | None, typer.Option(metavar="ID", help="Only older messages than this.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N")] = 100,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """List deliveries, newest first."""
    with existing_hub(store) as hub:
        page = hub.traces.deliveries(
            agent=agent,
            sender=sender,
            receiver=receiver,
            conversation=conversation,
            since=read_time(since, "--since"),
            until=read_time(until, "--until"),
            state=state,
            source=source,
            target=target,
            alignment=alignment,
            source_revision=source_revision,
            target_revision=target_revision,
            alignment_revision=alignment_revision,
            rules_revision=rules_revision,
            opposite_rules_revision=opposite_rules_revision,
            before=before,
            limit=limit,
        )
    if not page["deliveries"]:
        tell("No such delivery is stored.")
    elif as_json:
        for each in page["deliveries"]:
            say_json(each)
    else:
        rows = (
            (
                *(each[name] for name in ("id", "at", "sender", "receiver", "state")),
                _made_by(each["source"], each["target"], each),
            )
            for each in page["deliveries"]
        )
        table(("ID", "AT", "FROM", "TO", "STATE", "BY"), rows)
    if page["next"]:
        tell(f"There may be more: add --before {page['next']}, or raise --limit.")


def impact(
    source: Annotated[str | None, typer.Argument(metavar="SOURCE", help="A stored ontology.")] = None,
    target: Annotated[str | None, typer.Argument(metavar="TARGET", help="A stored ontology.")] = None,
    folder: PairDirectory = None,
    alignment: Annotated[str | None, typer.Option("--alignment", metavar="FILE", help="The proposed mappings.")] = None,
    rules: Annotated[str | None, typer.Option("--rules", metavar="FILE", help="The proposed rules to TARGET.")] = None,
    likely: Annotated[bool, typer.Option("--likely", help="Propose accepting the likely mappings.")] = False,
    since: Since = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many messages to try.")] = limits.BATCH_MESSAGES,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Test a change of mappings or rules on recent messages."""
    if not (folder or alignment or rules or likely):
        raise SemanticError(Code.BAD_USAGE, "say what would change, with --pair, --alignment, --rules or --likely")
    files = PairFiles.load(alignment, rules, folder=folder)
    source, target = files.names(source, target)
    proposed, new_rules, start = files.alignment, files.rules, read_time(since, "--since")
    compared = skipped = differing = newly_rejected = 0
    with existing_hub(store) as hub:
        if likely:
            base = hub.alignments.current(source, target) if proposed is None else proposed
            proposed = base and base.accept_likely(by=author())
        before = None
        while compared + skipped < limit:
            size = min(limit - compared - skipped, limits.BATCH_MESSAGES)
            page = hub.traces.impact(
                source, target, alignment=proposed, rules=new_rules, since=start, before=before, limit=size
            )
            compared, skipped, differing = (
                compared + page["compared"],
                skipped + page["skipped"],
                differing + len(page["differences"]),
            )
            for each in page["differences"]:
                newly_rejected += bool(each["after"]["problems"] and not each["now"]["problems"])
                say(write_json(each)) if as_json else _say_difference(each)
            if not (before := page["next"]):
                break
    tell(f"Of {counted(compared, 'message')}, {differing:,} would change, and {newly_rejected:,} would newly fail.")
    if skipped:
        tell(f"{counted(skipped, 'more message')} could not be tried, since the sender's terms have changed.")
    if before:
        tell("Older messages were not tried; raise --limit for those.")
    if newly_rejected:
        raise typer.Exit(1)


def _say_difference(difference: Json) -> None:
    now, after = difference["now"], difference["after"]
    statuses = f"{status_word(now['status'])} → {status_word(after['status'])}"
    say(f"{difference['id']} from {difference['sender']} to {difference['receiver']}: {statuses}")
    for label, verdict in (("now", now), ("after", after)):
        _say_verdict(verdict | {"changes": []}, label)


def _say_verdict(verdict: Json, label: str) -> None:
    if not verdict["problems"]:
        say(f"  {label}: {write_json(verdict['content'])}")
    for each in verdict["problems"]:
        paragraph(f"{label}: {semantic.Problem(**each)}", 2, 2)
    _say_changes(verdict["changes"])


def _say_changes(changes: Json) -> None:
    for each in changes:
        paragraph(f"{each['path']}: {each['detail']}".removeprefix(": "), 4, 2)


def _edition(ontology: str, revision: int | None) -> str:
    return f"{ontology} r{revision}" if revision else ontology


def _made_by(source: str | None, target: str, made: Json) -> str:
    if source is None:
        return "the service" if made["revisions"]["target"] else "unknown"
    revisions = made["revisions"]
    parts = [f"{_edition(source, revisions['source'])} → {_edition(target, revisions['target'])}"]
    parts += [_edition(f"alignment {made['alignment']}", revisions["alignment"])] if made["alignment"] else []
    parts += [
        _edition(name.replace("_", " "), revisions[name]) for name in ("rules", "opposite_rules") if revisions.get(name)
    ]
    legs = [_made_by(each["source"], each["target"], each) for each in made.get("legs", ())]
    parts += [f"through {'; then '.join(legs[start : start + 2])}" for start in range(0, len(legs), 2)]
    return ", ".join(parts)


@inbox_app.command("list")
def list_inboxes(as_json: AsJson = False, store: Store = None) -> None:
    """List the inboxes and their sizes."""
    with existing_hub(store) as hub:
        agents = hub.agents.all()
    if as_json:
        for agent in agents:
            say_json(asdict(agent))
    else:
        table(("AGENT", "WAITING", "MAX AGE", "STATE"), map(_inbox_cells, agents))


def _inbox_cells(agent: Agent) -> tuple[str, ...]:
    max_age = f"{agent.max_age:g} s" if agent.max_age else "none"
    return agent.name, f"{agent.waiting:,}", max_age, "paused" if agent.paused else "open"


@inbox_app.command()
def pause(agent: AgentName, store: Store = None) -> None:
    """Stop delivering messages. New ones are still stored."""
    with existing_hub(store) as hub:
        tell(f"Paused the inbox of {agent}, with {counted(hub.inboxes.pause(agent).waiting, 'message')} in it.")


@inbox_app.command()
def resume(agent: AgentName, store: Store = None) -> None:
    """Resume delivering messages."""
    with existing_hub(store) as hub:
        tell(f"Resumed the inbox of {agent}, with {counted(hub.inboxes.resume(agent).waiting, 'message')} in it.")


@inbox_app.command()
def empty(agent: AgentName, store: Store = None) -> None:
    """Set aside every waiting message. They can be replayed."""
    with existing_hub(store) as hub:
        count = hub.inboxes.empty(agent)
    tell(f"Set aside {counted(count, 'message')} for {agent}. `semantic deliveries --state set-aside` lists them.")


@inbox_app.command()
def max_age(
    agent: AgentName,
    age: Annotated[str, typer.Argument(metavar="AGE", help="Such as 90s or 10min; none lifts the limit.")],
    store: Store = None,
) -> None:
    """Set aside messages that wait longer than AGE."""
    seconds = None if age == "none" else read_seconds(age, "AGE")
    with existing_hub(store) as hub:
        hub.inboxes.set_max_age(agent, seconds)
    tell(f"A message for {agent} may wait {f'{seconds:g} s' if seconds else 'for any time'}.")
