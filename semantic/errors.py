"""The base exception, and the table of error and verdict codes."""

from collections.abc import Iterable
from enum import StrEnum


class Code(StrEnum):
    """Every public code, with the HTTP status of an error that has it. The default is 400."""

    http_status: int

    def __new__(cls, value: str, http_status: int = 400) -> "Code":
        code = str.__new__(cls, value)
        code._value_, code.http_status = value, http_status
        return code

    # Why a message is rejected.
    MALFORMED_MESSAGE = "malformed-message"
    """The envelope is invalid."""
    UNKNOWN_AGENT = "unknown-agent", 404
    """The service has no such sender or receiver."""
    UNKNOWN_ONTOLOGY = "unknown-ontology", 404
    """The message names an ontology other than its sender's. As an error, it is not in the store."""
    UNKNOWN_CONCEPT = "unknown-concept", 404
    """The sender's ontology lacks the concept."""
    UNKNOWN_FIELD = "unknown-field"
    """The sender's ontology lacks the field."""
    UNALIGNED_CONCEPT = "unaligned-concept"
    """No accepted mapping or rule covers the concept."""
    UNALIGNED_FIELD = "unaligned-field"
    """None covers the field, or its target is ambiguous."""
    UNALIGNED_VALUE = "unaligned-value"
    """None covers the value."""
    MISSING_FIELD = "missing-field"
    """A field that either side requires is absent."""
    WRONG_TYPE = "wrong-type"
    """The value has the wrong type or format."""
    OUT_OF_RANGE = "out-of-range"
    """The value violates either side's constraints, or a limit."""
    UNKNOWN_UNIT = "unknown-unit"
    """The unit can't be parsed."""
    AMBIGUOUS_UNIT = "ambiguous-unit"
    """The unit has several meanings, or the two sides hint at different ones."""
    UNIT_MISMATCH = "unit-mismatch"
    """The units measure different kinds of quantity."""
    UNIT_MISSING = "unit-missing"
    """Only one side has a unit."""
    PRECISION_LOSS = "precision-loss"
    """The converted value is more precise than the receiver allows."""
    UNENFORCEABLE = "unenforceable"
    """A receiver's constraint can't be checked, and is not waived."""
    PROTOCOL_VIOLATION = "protocol-violation"
    """The message is out of turn."""
    DEADLINE_PASSED = "deadline-passed"
    """`reply_by` has passed."""
    AMBIGUOUS_CONTENT = "ambiguous-content"
    """Text has no single reading, or is in an unsupported language."""

    # Why stored content is withheld or set aside.
    STALE_MARK = "stale-mark"
    TOO_OLD = "too-old"
    INBOX_EMPTIED = "inbox-emptied"
    KEPT_FAILING = "kept-failing"

    # Why an agent that was asked gave no result.
    REFUSED = "refused"
    FAILED = "failed"

    # Warnings of the compatibility report.
    DIFFERING_DEFAULT = "differing-default"
    NOTHING_PASSES = "nothing-passes"
    VENDOR_SCOPED_ID = "vendor-scoped-id"

    # Bad input.
    BAD_ALIGNMENT = "bad-alignment"
    BAD_ARGUMENT = "bad-argument"
    BAD_ENCODING = "bad-encoding"
    BAD_ID = "bad-id"
    BAD_MAPPING = "bad-mapping"
    BAD_NAME = "bad-name"
    BAD_PAIR = "bad-pair"
    BAD_PATTERN = "bad-pattern"
    BAD_PROTOCOL = "bad-protocol"
    BAD_REQUEST = "bad-request"
    BAD_RULES = "bad-rules"
    BAD_SCHEMA = "bad-schema"
    BAD_SYNTAX = "bad-syntax"
    BAD_TERMS = "bad-terms"
    BAD_USAGE = "bad-usage"
    DUPLICATE_KEY = "duplicate-key"
    STALE_CORRECTION = "stale-correction"
    TOO_DEEP = "too-deep", 413
    TOO_LARGE = "too-large", 413
    UNKNOWN_CONSTRAINT = "unknown-constraint"
    UNKNOWN_FORMAT = "unknown-format"
    UNKNOWN_RULES = "unknown-rules"
    UNREADABLE_FILE = "unreadable-file"
    UNWRITABLE_FILE = "unwritable-file"

    # Access and rate limits.
    NEEDS_TOKEN = "needs-token"
    UNAUTHENTICATED = "unauthenticated", 401
    FORBIDDEN = "forbidden", 403
    INBOX_FULL = "inbox-full", 429
    TOO_MANY_JOBS = "too-many-jobs", 429
    TOO_MANY_REQUESTS = "too-many-requests", 429

    # Something is not in the store.
    UNKNOWN_ALIGNMENT = "unknown-alignment", 404
    UNKNOWN_CONVERSATION = "unknown-conversation", 404
    UNKNOWN_ENTRY = "unknown-entry", 404
    UNKNOWN_JOB = "unknown-job", 404
    UNKNOWN_MAPPING = "unknown-mapping", 404
    UNKNOWN_MARK = "unknown-mark", 404
    UNKNOWN_MESSAGE = "unknown-message", 404
    UNKNOWN_PROTOCOL = "unknown-protocol", 404
    UNKNOWN_REJECTION = "unknown-rejection", 404
    UNKNOWN_REVISION = "unknown-revision", 404
    UNKNOWN_TASK = "unknown-task", 404
    UNKNOWN_TOKEN = "unknown-token", 404

    # A conflict with what is stored.
    ALREADY_REPLAYED = "already-replayed", 409
    BIDDING_OPEN = "bidding-open", 409
    IN_USE = "in-use", 409
    KEY_REUSED = "key-reused", 409
    LEASE_LOST = "lease-lost", 409
    NAME_TAKEN = "name-taken", 409
    ONLY_OBSERVED = "only-observed", 409
    ONTOLOGY_CHANGED = "ontology-changed", 409
    STALE_MESSAGE = "stale-message", 409
    STALE_RULES = "stale-rules", 409
    SUPERSEDED = "superseded", 409
    WOULD_OVERWRITE = "would-overwrite", 409
    CURSOR_EXPIRED = "cursor-expired", 410
    STALE_REVISION = "stale-revision", 412
    VERSION_CONFLICT = "version-conflict", 412

    # The store, a server or an optional program can't be used.
    BAD_ANSWER = "bad-answer"
    BAD_STORE = "bad-store"
    CANNOT_LISTEN = "cannot-listen"
    FOREIGN_STORE = "foreign-store"
    MISSING_EXTRA = "missing-extra"
    NEWER_STORE = "newer-store"
    REASONER_FAILED = "reasoner-failed"
    REASONER_UNAVAILABLE = "reasoner-unavailable"
    SERVER_UNAVAILABLE = "server-unavailable"
    STORE_NOT_EMPTY = "store-not-empty"
    UNREACHABLE = "unreachable"
    UNTRANSLATABLE_REPLY = "untranslatable-reply", 502
    UPSTREAM_BROKE_OFF = "upstream-broke-off", 502
    UPSTREAM_ERROR = "upstream-error", 502
    UPSTREAM_TIMEOUT = "upstream-timeout", 504
    INTERNAL_ERROR = "internal-error", 500
    DRAINING = "draining", 503
    INTERRUPTED = "interrupted", 503
    MODEL_UNAVAILABLE = "model-unavailable", 503
    STORE_UNAVAILABLE = "store-unavailable", 503


class SemanticError(Exception):
    """Any error that a caller can cause. `code` is stable; the wording may change."""

    def __init__(self, code: str, detail: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(code, detail, file, line)
        self.code = str(code)
        self.detail = detail
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.detail}" if place else self.detail


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to append to an error, or nothing where no known name is close."""
    from rapidfuzz import fuzz, process

    close = process.extractOne(word[:100], list(known), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=70)
    return f"; did you mean {close[0]}?" if close else ""
