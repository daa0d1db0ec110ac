"""How content names its concept: under `@type` where it has that key, else under `type`."""

from collections.abc import Mapping

from .values import Json


def type_key_in(content: Mapping[str, Json]) -> str:
    return "@type" if "@type" in content else "type"


def type_in(content: Json) -> Json:
    """None for content that is no object or names nothing. What it names need not be text."""
    return content.get(type_key_in(content)) if isinstance(content, dict) else None
