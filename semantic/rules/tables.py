"""The table of a rule's `values`."""

from dataclasses import dataclass
from functools import cached_property

from semantic.errors import Code, SemanticError
from semantic.model import Json, Scalar
from semantic.model.content import identity_of
from semantic.model.pointers import is_index
from semantic.model.wording import listing, show

from .keys import CONSTANT, FileValue, KeyType


@dataclass(frozen=True)
class ValueTable:
    rows: tuple[tuple[Scalar, Json], ...]
    """Pairs, because a dict would take `true` and `1` for one key."""
    spellings: tuple[str, ...]
    """Each key as it is written. YAML reads an unquoted 250.10 as a number, though the sender's code may be text."""

    @property
    def changes_nothing(self) -> bool:
        return all(identity_of(key) == identity_of(out) for key, out in self.rows)

    def __str__(self) -> str:
        return listing(
            show(key) if isinstance(key, str) else text
            for text, (key, _) in zip(self.spellings, self.rows, strict=True)
        )

    def look_up(self, value: Json, subject: object) -> Json:
        if isinstance(value, dict | list | tuple) or (key := identity_of(value)) not in self._results:
            detail = f"the rule's table for {subject} lacks {show(value)}; send one of {self}, or add a row"
            raise SemanticError(Code.UNALIGNED_VALUE, detail)
        return self._results[key]

    @cached_property
    def _results(self) -> dict[object, Json]:
        written = zip(self.spellings, self.rows, strict=True)
        by_text: dict[object, Json] = {text: out for text, (key, out) in written if key is not None}
        by_number: dict[object, Json] = {int(str(key)): out for key, out in self.rows if _is_whole_number(key)}
        return by_text | by_number | {identity_of(key): out for key, out in self.rows}


def _is_whole_number(key: Json) -> bool:
    return isinstance(key, str) and is_index(key) and str(int(key)) == key


def _read_table(table: FileValue) -> ValueTable:
    if not table.value or not isinstance(table.value, dict):
        raise table.error(f"`values` is a table such as {{OPEN: opened}}, not {table}")
    rows: dict[tuple[bool, Scalar], tuple[Scalar, Json]] = {}
    for text in table.value:
        key = CONSTANT.read(table[text].typed_key())
        if (isinstance(key, bool), key) in rows:
            raise table[text].error(f"the table has {show(key)} twice; put codes in quotes")
        rows[isinstance(key, bool), key] = key, CONSTANT.read(table[text])
    return ValueTable(tuple(rows.values()), tuple(table.value))


TABLE = KeyType(_read_table, {"type": "object", "minProperties": 1})
