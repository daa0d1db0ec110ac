"""The exceptions that callers see, and the codes of verdicts."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any


class Code(StrEnum):
    """Why a message is rejected."""

    MALFORMED_MESSAGE = "malformed-message"
    UNKNOWN_AGENT = "unknown-agent"
    UNKNOWN_CONCEPT = "unknown-concept"
    UNKNOWN_FIELD = "unknown-field"
    UNALIGNED_CONCEPT = "unaligned-concept"
    UNALIGNED_FIELD = "unaligned-field"
    UNALIGNED_VALUE = "unaligned-value"
    MISSING_FIELD = "missing-field"
    WRONG_TYPE = "wrong-type"
    OUT_OF_RANGE = "out-of-range"
    UNKNOWN_UNIT = "unknown-unit"
    AMBIGUOUS_UNIT = "ambiguous-unit"
    UNIT_MISMATCH = "unit-mismatch"
    UNIT_MISSING = "unit-missing"
    PRECISION_LOSS = "precision-loss"
    PROTOCOL_VIOLATION = "protocol-violation"
    DEADLINE_PASSED = "deadline-passed"
    AMBIGUOUS_CONTENT = "ambiguous-content"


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


class RejectedError(SemanticError):
    """The gate rejected content where no verdict can be returned. `code` is the first problem's."""

    verdict: Any
    """With every problem, in the form in which its raiser gives verdicts: a dict from a `Hub`, else a `Verdict`."""


def rejected(code: str, path: str, detail: str, verdict: object) -> RejectedError:
    """From a verdict and its first problem."""
    error = RejectedError(code, f"{path}: {detail}" if path else detail)
    error.verdict = verdict
    return error


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to append to an error, or nothing where no known name is close."""
    from rapidfuzz import fuzz, process

    close = process.extractOne(word[:100], list(known), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=70)
    return f"; did you mean {close[0]}?" if close else ""
