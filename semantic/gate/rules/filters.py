"""Rules that take only some of a list's items, or append several fields of each. The items stay whole and in order."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from ..rule_binding import BoundRule
from ..rule_pointers import ItemKey, Key, star_positions

Keys = tuple[Key, ...]


def filters_by_list(rules: Sequence[BoundRule]) -> dict[Keys, list[BoundRule]]:
    """For each `*` that rules write to, those with a condition on the item, and the drops that come before them."""
    found: dict[Keys, list[BoundRule]] = defaultdict(list)
    drops = [each for each in rules if each.filters and each.sources and not each.targets]
    for bound in rules:
        read = [source.keys for source in bound.sources]
        vetoing = (each for each in drops if each.sources[0].keys in read and each.rule.comes_before(bound.rule))
        for deciding, target in product((bound, *vetoing), bound.targets):
            tested = max((pointer.stars for pointer in deciding.conditions), default=0)
            for star in star_positions(target.keys)[:tested]:
                found[target.keys[: star + 1]].append(deciding)
    return dict(found)


def item_by_item(rules: Sequence[BoundRule]) -> list[list[BoundRule]]:
    """Groups the rules that append from one list to another, where they filter it or fill different fields."""
    by_lists: dict[object, list[BoundRule]] = defaultdict(list)
    for bound in rules:
        by_lists[_lists_of(bound) or bound].append(bound)
    groups = {each[0]: each for each in by_lists.values() if _interleaves(each)}
    grouped = {bound for group in groups.values() for bound in group}
    return [groups.get(bound, [bound]) for bound in rules if bound in groups or bound not in grouped]


def place_in_new_item(bound: BoundRule) -> Keys:
    keys = bound.targets[0].keys
    return keys[keys.index(ItemKey.NEW_LAST) + 1 :]


def _lists_of(bound: BoundRule) -> tuple[Keys, Keys] | None:
    if not bound.sources or bound.spreads or ItemKey.NEW_LAST not in bound.targets[0].keys:
        return None
    source, target = max(bound.sources, key=lambda each: each.stars), bound.targets[0]
    if source.stars <= target.stars or bound.rule.makes_items:
        return None
    return source.keys[: star_positions(source.keys)[-1]], target.keys[: target.keys.index(ItemKey.NEW_LAST)]


def _interleaves(group: list[BoundRule]) -> bool:
    return len(group) > 1 and (any(each.filters for each in group) or len(set(map(place_in_new_item, group))) > 1)
