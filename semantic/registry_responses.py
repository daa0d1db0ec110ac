"""The results of a change to the registry. They stand apart from `responses`, so that `semantic load` starts sooner."""

from dataclasses import dataclass, field
from enum import StrEnum

from .model import Json
from .ontology.changes import TermChange


class Subject(StrEnum):
    """What an entry of the history is about."""

    MAPPING = "mapping"
    ALIGNMENT = "alignment"
    RULES = "rules"
    ONTOLOGY = "ontology"
    UNIT = "unit"
    WAIVER = "waiver"


class Action(StrEnum):
    """How an entry of the history came about. The last four follow from a new version of an ontology."""

    SET = "set"
    IMPORTED = "imported"
    ALIGNED = "aligned"
    RESTORED = "restored"
    REOPENED = "reopened"
    SET_ASIDE = "set-aside"
    RETURNED = "returned"
    OFFERED = "offered"


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    """One recorded change."""

    id: int
    write: int = field(metadata={"description": "The id of the first entry that the same write made."})
    at: str
    by: str
    reason: str | None
    summary: str
    kind: Subject
    action: Action
    source: str
    target: str = field(metadata={"description": "Empty where it is about one ontology."})
    subject: str = field(metadata={"description": "A mapping's id, the rules' sender, a unit's field or a name."})
    revision: int = field(metadata={"description": "The one that it made: of the alignment, rules or ontology."})
    before: Json
    after: Json
    terms: list[TermChange] = field(metadata={"description": "The changes to terms that caused it."})


@dataclass(frozen=True, slots=True)
class Written:
    """The history entries of a write. In a dry run, they are those that it would make."""

    entries: list[HistoryEntry]
    dry_run: bool
    refusal: str | None = field(metadata={"description": "In a dry run, why the real one would be refused."})


@dataclass(frozen=True, slots=True)
class VersionChanges:
    """The effect of storing an ontology. In a dry run, it is what that would do."""

    added: list[TermChange] = field(default_factory=list)
    removed: list[TermChange] = field(default_factory=list)
    changed: list[TermChange] = field(default_factory=list)
    renamed: list[TermChange] = field(default_factory=list)
    entries: list[HistoryEntry] = field(
        default_factory=list, metadata={"description": "The decisions, rules, corrections and waivers affected."}
    )
    dry_run: bool = False
    refusal: str | None = field(default=None, metadata={"description": "Why the real run would be refused."})


@dataclass(frozen=True, slots=True)
class StoredOntology:
    """An ontology in the store, with counts of its terms."""

    name: str
    revision: int
    updated_at: str
    triples: int
    concepts: int
    fields: int
    quantities: int
    warnings: list[str]
    units: dict[str, str | None] = field(metadata={"description": "The user's corrections."})
    waivers: list[str] = field(metadata={"description": "The names of the constraints that a person waived."})
    changes: VersionChanges | None = field(
        default=None, compare=False, metadata={"description": "Only in the answer to a write."}
    )
