"""Every limit on size, nesting and rate. docs/limits.md lists them for users."""

FILE_BYTES = 512 * 2**20
"""An ontology, alignment or rules file."""

FILE_DEPTH = 128
"""Nesting in a file: XML elements, JSON and YAML collections."""

MESSAGE_BYTES = 2**20
"""One message on the wire."""

MESSAGE_DEPTH = 64
"""Objects and lists inside one another in a message."""

NUMBER_DIGITS = 1000
"""The digits of a number, and the size of its exponent."""

UNIT_LENGTH = 200
"""The characters of a unit."""

PATTERN_SECONDS = 0.25
"""The time that one value may take to match a schema's pattern."""

PROBLEMS = 1000
"""The problems that one verdict lists."""

ALIASED_VALUES = 1_000_000
"""The values that the aliases of one YAML file repeat."""

PROTOCOL_MOVES = 200
"""The moves of a protocol that a user defines."""
