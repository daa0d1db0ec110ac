"""Codes that a description explains, as in `0 = idle, 1 = charging`."""

import re
from functools import lru_cache

_CODE = r"""(?<![\w.:/+-])[`'"*]*(?P<code>-?\d{1,9}|[A-Z]{1,2}|(?<=[`'"])[a-z])[`'"*]*"""
_JOINT = r"\s*(?:=>?|->|→|:)\s*|\s+(?:[-–—]|means|indicates|for|is)\s+|\s+\("
_NEXT = r"""(?:\s+(?:and|or)\b|\s+[-*/])?\s+[`'"*]*(?:-?\d+|[A-Z]{1,2})[`'"*]*(?:\s*[=:]|\s+(?:-|means|for|is)\s)"""
_CODE_FIRST = re.compile(
    rf"""{_CODE}(?:{_JOINT})[`'"*]*(?P<label>[^\W\d][^,;()|\n]{{0,80}}?)[`'"*]*(?=\.(?:\s|\Z)|\s*(?:[,;()|\n]|\Z)|{_NEXT})"""
)
_LABEL_FIRST = re.compile(
    r"(?:[:,;]|\bor|\band)\s+(?:(?:and|or)\s+)?(?P<label>[^\W\d]\w{1,30}(?:[ -]\w{1,30}){0,2})"
    r"\s*[(=]\s*(?P<code>-?\d{1,9})(?![\w-]|\.\d)"
)
_RANGE = re.compile(r"\d\s*\([^()]*\)\s*(?:(?:up )?to|through|[-–])\s*-?\d+\s*\(")
_OF_BOUNDS = re.compile(r"(?:default|min|max)(?:imum)?(?: value)?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def read_legend(text: str) -> dict[int | str, str]:
    """Each code with its label. One entry alone is no legend, nor are the ends of a scale, or two labels for a code.

    >>> read_legend("Mode: 0 = idle, 1 = charging.")
    {0: 'idle', 1: 'charging'}
    """
    if _RANGE.search(text):
        return {}
    entries = [(found["code"], found["label"]) for found in _CODE_FIRST.finditer(text)]
    if len(entries) < 2:
        listed = ((found["code"], found["label"]) for found in _LABEL_FIRST.finditer(f": {text}"))
        entries = [entry for entry in listed if not _OF_BOUNDS.fullmatch(entry[1])]
    legend = {code if code.isalpha() else int(code): label.strip() for code, label in entries}
    return legend if len(legend) == len(set(entries)) > 1 else {}
