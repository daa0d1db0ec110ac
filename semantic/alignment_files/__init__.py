"""Alignment files."""

from .json_alignment import mapping_to_dict
from .load_save import dump_alignment, dump_table_for, format_of, load_alignment, save_alignment

__all__ = [
    "dump_alignment",
    "dump_table_for",
    "format_of",
    "load_alignment",
    "mapping_to_dict",
    "save_alignment",
]
