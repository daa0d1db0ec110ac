"""Measures the copies that a request makes: what is stored for each receiver, and repeated in the answer."""

from semantic import limits
from semantic._util.json_codec import written_size
from semantic.model import Verdict

_AROUND_EACH_REMARK = 24


def size_of(verdict: Verdict) -> int:
    """About the characters of its JSON."""
    remarks = sum([len(path) + len(detail) + _AROUND_EACH_REMARK for path, detail in verdict.listed_changes()])
    for problem in verdict.problems:
        remarks += len(problem.path) + len(problem.detail) + _AROUND_EACH_REMARK
    return written_size(verdict.content) + remarks


def copy_size(envelope: dict[str, object], verdict: Verdict) -> int:
    """Even the smallest copy costs a row and a verdict."""
    parameters = written_size(envelope | {"content": None, "receiver": None})
    return max(limits.COPY_FLOOR_BYTES, parameters + size_of(verdict))
