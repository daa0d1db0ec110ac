"""What the names of `format` and `contentEncoding` stand for."""

OTHER_NAMES = {"byte": "base64", "url": "uri", "guid": "uuid", "iso-duration": "duration"} | {
    f"uuid{version}": "uuid" for version in "1345678"
}
INTEGER_RANGES = {f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)} | {
    f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)
}
ASSERTED_FORMATS = frozenset(
    {"idn-email", "idn-hostname", "json-pointer", "regex", "relative-json-pointer", "uri-template"}
)
"""JSON Schema's formats that only the validator knows."""
HARMLESS_FORMATS = frozenset({"", "binary", "decimal", "double", "enum", "float", "password", "path"})
"""These say how a value is stored or shown, and constrain nothing."""
