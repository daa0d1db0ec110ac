"""Signing the decisions in an uploaded file with who and when."""

from dataclasses import replace

from semantic.model import Alignment, Mapping

from .mapping_rows import mapping_id
from .names import timestamp


def signed(reviewed: Alignment, stored: Alignment, by: str) -> tuple[Mapping, ...]:
    """A reviewed file's mappings, with who and when on each that is a decision. A guess that came back stays one."""
    before = {mapping_id(mapping): mapping for mapping in stored}
    return tuple(_signed(mapping, before.get(mapping_id(mapping)), by) for mapping in reviewed)


def _signed(mapping: Mapping, before: Mapping | None, by: str) -> Mapping:
    if not mapping.is_decision:
        return mapping
    if before and before.is_decision and before.status == mapping.status:
        mapping = replace(mapping, in_bulk=before.in_bulk or mapping.in_bulk)
        return replace(mapping, method=before.method, decided_by=before.decided_by, decided_at=before.decided_at)
    # An edited row still carries the name of whoever decided it last.
    if mapping.decided_by and not (before and before.decided_by == mapping.decided_by):
        return replace(mapping, decided_at=mapping.decided_at or timestamp())
    return mapping.decided(mapping.status, by, in_bulk=mapping.is_bulk_acceptance)
