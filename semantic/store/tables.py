"""The schema. A change here needs a revision in migrations/versions, and `migrations.HEAD` set to it.

Times are ISO 8601 in UTC, which sorts as text. A `Serial` is handed out by `Transaction.next_serial`.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
    false,
    text,
)

from .columns import AnyText, JsonText, Serial

metadata = MetaData()


def _key(name: str, kind: Any = AnyText) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = AnyText) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _zero_at_first(name: str) -> Column[Any]:
    return Column(name, Serial, nullable=False, server_default="0")


def _written_in() -> tuple[Column[Any], Column[Any]]:
    """The ontology in which a row's content is written, and its revision. Null where that is unknown."""
    return Column("ontology", AnyText), Column("revision", Integer)


def _partial_index(name: str, *columns: str, where: str) -> Index:
    """An option for PostgreSQL would import its dialect, so the condition is given only to the database in use."""

    def limit(index: Index, connection: Connection, **_options: Any) -> None:
        index.dialect_kwargs[f"{connection.dialect.name}_where"] = text(where)

    index = Index(name, *columns)
    event.listen(index, "before_create", limit)
    return index


# One row, which every writer locks. `generation` counts changes to the registry.
counters = Table(
    "counters",
    metadata,
    _required("generation", Serial),
    _required("serial", Serial),
    # Checks of readiness, each of which must reach the disk.
    _zero_at_first("probes"),
    # The latest message that retention has removed.
    _zero_at_first("swept"),
    # What had a serial between these two was lost in a restore.
    _zero_at_first("lost_after"),
    _zero_at_first("lost_before"),
)

# The registry: all that decides what becomes of a message.

ontologies = Table(
    "ontologies",
    metadata,
    _key("name"),
    _required("revision", Integer),
    _required("digest", Text),
    _required("units", JsonText),
    _required("summary", JsonText),
    _required("updated_at", Text),
    Column("waivers", JsonText, nullable=False, server_default="[]"),
)

# The file at position 0 is the ontology's own, and the rest are its imports.
ontology_files = Table(
    "ontology_files",
    metadata,
    _key("ontology"),
    _key("position", Integer),
    _required("name"),
    _required("data", LargeBinary),
)

# The revisions that were replaced or removed. `files` holds each file's name and its digest in `earlier_files`.
earlier_ontologies = Table(
    "earlier_ontologies",
    metadata,
    _key("name"),
    _key("revision", Integer),
    _required("digest", Text),
    _required("units", JsonText),
    _required("summary", JsonText),
    _required("updated_at", Text),
    _required("waivers", JsonText),
    _required("files", JsonText),
)

earlier_files = Table("earlier_files", metadata, _key("digest", Text), _required("data", LargeBinary))

alignments = Table(
    "alignments",
    metadata,
    _key("id"),
    _required("source"),
    _required("target"),
    _required("revision", Integer),
    _required("current", Boolean),
    _required("warnings", JsonText),
    _required("updated_at", Text),
)

mappings = Table(
    "mappings",
    metadata,
    _key("alignment"),
    _key("id"),
    _required("position", Integer),
    _required("suggested", Boolean),
    _required("source"),
    _required("target"),
    _required("relation", Text),
    _required("confidence", Double),
    _required("status", Text),
    _required("evidence", JsonText),
    _required("method"),
    _required("source_label"),
    _required("target_label"),
    Column("decided_by", AnyText),
    Column("decided_at", AnyText),
    _required("likely", Boolean),
    _required("in_bulk", Boolean),
    Column("temperature", Text),
    Column("operation", AnyText),
)

rules = Table(
    "rules",
    metadata,
    _key("source"),
    _key("target"),
    _required("revision", Integer),
    _required("text"),
    Column("waiting", JsonText, nullable=False, server_default="[]"),
)

# Only ever appended to. A pair's two names are in sorted order, and an ontology's own entries have no `target`.
history = Table(
    "history",
    metadata,
    _key("id", Serial),
    _required("write", Serial),
    _required("at", Text),
    _required("by"),
    Column("reason", AnyText),
    _required("kind", Text),
    _required("action", Text),
    _required("source"),
    _required("target"),
    _required("subject"),
    _required("reversed_subject"),
    _required("revision", Integer),
    Column("before", JsonText),
    Column("after", JsonText),
    _required("terms", JsonText),
    Index("history_by_scope", "source", "target", "id"),
    Index("history_by_subject", "source", "target", "subject", "id"),
)

agents = Table(
    "agents",
    metadata,
    _key("name"),
    _required("ontology"),
    _required("free_text", Text),
    _required("waiting", Integer),
    Column("paused", Boolean, nullable=False, server_default=false()),
    Column("max_age", Double),
)

# The serial at which an agent of each name was last removed. Nothing from before it is its successor's.
former_agents = Table(
    "former_agents", metadata, _key("name"), _required("removed", Serial), Index("removals", "removed")
)

tokens = Table(
    "tokens",
    metadata,
    _key("id"),
    # The name of its holder, who is an agent only if that is its role.
    _required("agent"),
    _required("digest", Text),
    _required("created_at", Text),
    Column("revoked_at", Text),
    Column("role", Text, nullable=False, server_default="agent"),
    Column("expires_at", Text),
)

protocols = Table("protocols", metadata, _key("name"), _required("definition", JsonText))

jobs = Table(
    "jobs",
    metadata,
    _key("id"),
    _required("source"),
    _required("target"),
    _required("status", Text),
    Column("progress", JsonText),
    Column("alignment", AnyText),
    Column("error", JsonText),
    _required("at", Text),
)

# Traffic.

messages = Table(
    "messages",
    metadata,
    _key("id", Serial),
    _required("at", Text),
    _required("sender"),
    Column("conversation", AnyText),
    _required("envelope", Text),
    *_written_in(),
    Column("replay_of", Serial),
    _partial_index("messages_by_conversation", "conversation", "id", where="conversation IS NOT NULL"),
)

_WAITING = "acknowledged_at IS NULL AND set_aside_at IS NULL"

deliveries = Table(
    "deliveries",
    metadata,
    _key("message", Serial),
    _key("receiver"),
    _required("envelope", Text),
    _required("bytes", Integer),
    _required("tokens", Integer),
    Column("acknowledged_at", Text),
    *_written_in(),
    # What made the translation, and each change. `earlier` lists the translations that this one has replaced.
    Column("source_revision", Integer),
    Column("alignment", AnyText),
    Column("alignment_revision", Integer),
    Column("rules_revision", Integer),
    Column("opposite_rules_revision", Integer),
    Column("legs", Text),
    Column("changes", Text),
    Column("earlier", Text),
    # The `reply_by` of a message that asks for something.
    Column("expires_at", Text),
    Column("set_aside_at", Text),
    # The rejection that keeps it once it is set aside, with the cause.
    Column("rejection", Serial),
    # The serial of its latest lease, until when nobody else takes it, and how often it has been and may be taken.
    Column("lease", Serial),
    Column("leased_until", Text),
    _zero_at_first("attempts"),
    Column("attempts_allowed", Integer),
    _partial_index("inboxes", "receiver", "message", where=_WAITING),
    _partial_index("expiring_deliveries", "expires_at", where=f"expires_at IS NOT NULL AND {_WAITING}"),
)

conversations = Table(
    "conversations",
    metadata,
    _key("id"),
    _required("state", JsonText),
    _required("finished", Boolean),
    _required("last_message", Serial),
    _required("at", Text),
    Index("conversations_by_activity", "last_message"),
)

# The first answer to each idempotency key.
answers = Table(
    "answers",
    metadata,
    _key("sender"),
    _key("key"),
    _required("digest", Text),
    _required("answer", Text),
    _required("at", Text),
    Index("answers_by_age", "at"),
)

# Rejections, messages that were set aside, and every verdict on traffic that was only observed.
verdicts = Table(
    "verdicts",
    metadata,
    _key("id", Serial),
    _required("at", Text),
    _required("observed", Boolean),
    _required("status", Text),
    _required("partial", Boolean),
    _required("message", Text),
    _required("verdict", Text),
    Column("replayed_as", Serial),
    # Whether that is no replay, but a message which the sender has sent in its place.
    Column("resent", Boolean, nullable=False, server_default=false()),
    *_written_in(),
    # How such a message is known: by its idempotency key, or by a digest that `verdict_rows.label_of` makes.
    Column("key", AnyText),
    Column("label", Text),
    # The message whose delivery was set aside.
    Column("set_aside_from", Serial),
    _partial_index("rejections_by_key", "key", where="key IS NOT NULL"),
    _partial_index("rejections_by_label", "label", where="label IS NOT NULL"),
)

# The problems of those verdicts, in a shape that can be counted.
problems = Table(
    "problems",
    metadata,
    _key("verdict", Serial),
    _key("position", Integer),
    _required("source"),
    _required("target"),
    _required("concept"),
    _required("code"),
    _required("path"),
    _required("detail"),
)

# Contract nets that the service runs. The id is the conversation's, and `outcome` is null until the bidding closes.
tasks = Table(
    "tasks",
    metadata,
    _key("id"),
    _required("manager"),
    _required("content", Text),
    _required("terms", JsonText),
    _required("reply_by", Text),
    _required("passed_over", JsonText),
    Column("outcome", JsonText),
    _required("at", Text),
    *_written_in(),
    _zero_at_first("serial"),
    # For a task that is followed to its end: what to do when a winner fails, and those who have.
    Column("follow_up", JsonText),
    Column("failures", JsonText),
    # The serial after which its latest round of bidding began.
    _zero_at_first("round_after"),
    # While its winner is at work: the award's serial, its deadline, and the last message that has been looked at.
    Column("award", Serial),
    Column("finish_by", Text),
    Column("last_seen", Serial),
    _partial_index("open_tasks", "reply_by", where="outcome IS NULL"),
    _partial_index("followed_tasks", "award", where="award IS NOT NULL"),
)

# The latest of each key on a blackboard. One that is removed stays for a time with null content, to tell its readers.
marks = Table(
    "marks",
    metadata,
    _key("board"),
    _key("key"),
    _required("version", Serial),
    _required("author"),
    _required("ontology"),
    Column("content", Text),
    Column("revision", Integer),
    Column("expires_at", Text),
    _required("at", Text),
    Index("marks_by_version", "board", "version"),
    _partial_index("expiring_marks", "expires_at", where="expires_at IS NOT NULL"),
)

# The boards that are limited to some agents, and the serial at which those were named.
boards = Table("boards", metadata, _key("name"), _required("agents", JsonText), _required("serial", Serial))

# The version of the latest removal that retention has dropped from each board.
board_horizons = Table("board_horizons", metadata, _key("board"), _required("version", Serial))
