"""Searches for translations that break the laws in docs/architecture.md.

Two vendors are generated from one meaning, and seeded edge cases are sent between them at every position in a message.
What each side reads must agree, `compat` must agree with the verdicts, and ordinary messages must be delivered.

To cover a kind of rule, or another way in which vendors differ, add a `@kind()` function to `kinds` or `rule_kinds`.
It returns each side's fields and their meaning, a generator of records, the mappings, and the rules both ways.
To cover a wire format or a bridge, add a `@route()` function to `routes`, with `is_stored=True` if it needs the hub.
"""
