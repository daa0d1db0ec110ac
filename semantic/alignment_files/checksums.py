"""The checksum beside each row that we write, which tells what a person has since edited."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from semantic.model import Mapping

from .predicates import local_name

# The letter keeps a spreadsheet from reading it as a number. Release 0.1.0 wrote the first part alone.
_SPELLING = re.compile(r"([cd])([0-9a-f]{8})(?:-([0-9a-f]{4})([0-9a-f]{4}))?")


@dataclass(frozen=True, slots=True)
class Checksum:
    is_decision: bool
    claim: str
    signer: str | None
    evidence: str | None

    @classmethod
    def of(cls, mapping: Mapping) -> Checksum:
        return cls(mapping.is_decision, _claim(mapping), _short([mapping.decided_by or ""]), _short(mapping.evidence))

    @classmethod
    def read(cls, text: str) -> Checksum | None:
        found = _SPELLING.fullmatch(text.lower())
        return cls(found[1] == "d", found[2], found[3], found[4]) if found else None

    def __str__(self) -> str:
        return f"{'d' if self.is_decision else 'c'}{self.claim}-{self.signer}{self.evidence}"

    def fits(self, mapping: Mapping) -> bool:
        return self.claim == _claim(mapping)

    def is_signed_by(self, name: str | None) -> bool:
        return name is not None and self.signer == _short([name])

    def has_evidence(self, lines: Iterable[str]) -> bool:
        return self.evidence in (None, _short(lines))


def _claim(mapping: Mapping) -> str:
    # Namespaces are left out: moving an ontology to a new one decides nothing.
    terms = local_name(mapping.source), mapping.relation, local_name(mapping.target), mapping.status
    limits = filter(None, (local_name(mapping.operation or ""), mapping.temperature))
    return _crc(" ".join((*terms, *limits)))


def _short(lines: Iterable[str]) -> str:
    return _crc(" ".join(" ".join(lines).casefold().split()))[:4]


def _crc(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
