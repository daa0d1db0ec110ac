"""The files of a pair folder: reading and writing them, and loading the two sides that they describe."""

from .examples import Example, dump_examples, examples_of, read_examples, with_examples
from .folder import (
    ALIGNMENT,
    EXAMPLES,
    MANIFEST,
    REPLY_RULES,
    RULES,
    PairFolder,
    read_folder,
    write_folder,
    write_meanings,
)
from .manifest import Manifest
from .meanings import Meanings
from .schemaless import ONLY_OPERATION, WHOLE_CONTENT, is_schemaless, reply_name, schemaless
from .sides import Side

__all__ = [
    "ALIGNMENT",
    "EXAMPLES",
    "MANIFEST",
    "ONLY_OPERATION",
    "REPLY_RULES",
    "RULES",
    "WHOLE_CONTENT",
    "Example",
    "Manifest",
    "Meanings",
    "PairFolder",
    "Side",
    "dump_examples",
    "examples_of",
    "is_schemaless",
    "read_examples",
    "read_folder",
    "reply_name",
    "schemaless",
    "with_examples",
    "write_folder",
    "write_meanings",
]
