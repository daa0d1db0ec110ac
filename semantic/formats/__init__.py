"""Alignment files."""

from .alignments import dump_alignment, format_of, load_alignment, save_alignment
from .files import write_text
from .json_alignment import mapping_to_dict

__all__ = [
    "dump_alignment",
    "format_of",
    "load_alignment",
    "mapping_to_dict",
    "save_alignment",
    "write_text",
]
