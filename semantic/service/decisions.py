"""Which mappings are a person's word, with who and when."""

from dataclasses import replace

from semantic.model import Alignment, Mapping, Method, Status

from .mapping_rows import mapping_id
from .names import timestamp


def decided(mapping: Mapping, status: Status, by: str) -> Mapping:
    return replace(mapping, status=status, method=Method.MANUAL, decided_by=by, decided_at=timestamp())


def signed(reviewed: Alignment, stored: Alignment, by: str) -> tuple[Mapping, ...]:
    """A reviewed file's mappings, with who and when on each that is a decision. A guess that came back stays one."""
    before = {mapping_id(mapping): mapping for mapping in stored}
    return tuple(_signed(mapping, before.get(mapping_id(mapping)), by) for mapping in reviewed)


def _signed(mapping: Mapping, before: Mapping | None, by: str) -> Mapping:
    if before and before.status == mapping.status and before.decided_by:
        return replace(mapping, method=before.method, decided_by=before.decided_by, decided_at=before.decided_at)
    # An edited row still carries the name of whoever decided it last.
    if mapping.decided_by and not (before and before.decided_by == mapping.decided_by):
        return replace(mapping, decided_at=mapping.decided_at or timestamp())
    if mapping.status == Status.REVIEW and (mapping.method != Method.MANUAL or (before and not before.decided_by)):
        return replace(mapping, decided_by=None, decided_at=None)
    if mapping.method != Method.COMPOSITE or (before and before.status != mapping.status):
        return decided(mapping, mapping.status, by)
    return mapping
