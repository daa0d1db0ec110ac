"""What a message costs to carry and to read."""

from collections.abc import Mapping

from semantic._util.json_codec import write_json
from semantic.model import Json

# The usual rule of thumb for language models' tokenizers, which work on UTF-8.
_BYTES_PER_TOKEN = 4


def cost_of(message: Mapping[str, Json]) -> tuple[int, int]:
    """The bytes of a message as compact JSON, and the approximate tokens of the text in its content."""
    return len(write_json(message).encode()), -(-_text_bytes(message.get("content")) // _BYTES_PER_TOKEN)


def _text_bytes(value: Json) -> int:
    if isinstance(value, dict):
        return sum(_text_bytes(item) for name, item in value.items() if name not in ("type", "@type"))
    if isinstance(value, list):
        return sum(map(_text_bytes, value))
    return len(value.encode()) if isinstance(value, str) else 0
