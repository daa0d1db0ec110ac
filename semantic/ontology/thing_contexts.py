"""Tells a Thing Description from other JSON-LD, without importing its reader."""

import re

from semantic.model import Json

_CONTEXT = re.compile(
    r"https?://(?:www\.)?(?:w3\.org/(?:\d{4}/wot/td|ns/td)|(?:webthings\.io|iot\.mozilla\.org)/schemas)"
)


def is_thing_description(tree: Json) -> bool:
    context = tree.get("@context") if isinstance(tree, dict) and "@graph" not in tree else None
    listed = context if isinstance(context, list) else [context]
    return any(isinstance(each, str) and _CONTEXT.match(each) for each in listed)
