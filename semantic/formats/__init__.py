"""Alignment and rules files."""

from .alignments import dump_alignment, format_of, load_alignment, save_alignment
from .files import write_text
from .json_alignment import mapping_to_dict
from .rules import load_rules

__all__ = [
    "dump_alignment",
    "format_of",
    "load_alignment",
    "load_rules",
    "mapping_to_dict",
    "save_alignment",
    "write_text",
]
