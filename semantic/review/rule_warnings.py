"""What is likely to surprise a reviewer about the rules that were just written."""

from collections.abc import Iterator
from dataclasses import replace

from semantic._util.platforms import shell_line
from semantic.drafting.field_paths import field_path_at
from semantic.drafting.operation_rules import OperationRules, fields_read
from semantic.drafting.rules_text import parsed_rule, written_as
from semantic.model import Rule
from semantic.model.pointers import Pointer, field_names, format_pointer

from .gaps import NewRules


def rule_warnings(owner: OperationRules, written: NewRules) -> Iterator[str]:
    """`owner` has them already."""
    new = [parsed_rule(keys) for keys in written]
    read = {field for rule in new for field in fields_read(rule)}
    for old in owner.approved:
        if replace(old, line=None) not in new and (shared := read & fields_read(old)):
            yield f"{format_pointer(min(shared))} is also read by a rule that stays: {written_as(owner.rules, old)}"
    for rule in new:
        yield from _holes(owner, rule) if len(rule.sources) == len(rule.targets) == 1 else ()


def _holes(owner: OperationRules, rule: Rule) -> Iterator[str]:
    """A list can't have an item without the one before it."""
    [source], [target] = rule.sources, rule.targets
    for at, key in enumerate(target):
        if key.isascii() and key.isdecimal() and int(key) and _is_list(owner, target[:at]):
            before = (*target[:at], str(int(key) - 1))
            if not _is_always_filled(owner, before):
                appending = f"{format_pointer(source)}={format_pointer((*target[:at], '-', *target[at + 1 :]))}"
                how = shell_line(["--move", appending + ",beside={FIELD: VALUE}" * (at + 1 < len(target))])
                yield (
                    f"a message with {format_pointer(source)} is rejected unless it also fills {format_pointer(before)}"
                    f". To add an item only for what is sent, give each such field a move like {how}"
                )


def _is_list(owner: OperationRules, pointer: Pointer) -> bool:
    return field_path_at(*owner.end, field_names(pointer)).is_list


def _is_always_filled(owner: OperationRules, item: Pointer) -> bool:
    """By a field that the sender requires, or by constants alone."""
    fillers = [rule for rule in owner.approved if any(each[: len(item)] == item for each in rule.targets)]
    sources = [field_path_at(*owner.start, field_names(each)) for rule in fillers for each in rule.sources]
    return any(all(field.required for field in each.chain) for each in sources) if sources else bool(fillers)
