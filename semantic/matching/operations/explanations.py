"""Words what two operations' routes and fields say for and against their pair."""

from collections.abc import Iterator
from operator import attrgetter

from semantic.model.wording import listing

from ..doubts.term_profiles import quoted
from ..words import phrase_key
from .coverage import WordCoverage
from .profiles import Effect, OperationProfile
from .ranking import RankedPair

_DOING = {
    Effect.READ: "read one thing",
    Effect.LIST: "list things",
    Effect.CREATE: "create something",
    Effect.UPDATE: "change something",
    Effect.DELETE: "delete something",
    Effect.OTHER: "perform an action of its own",
}
_CLOSE_PATHS = 0.6
_CLOSE_SUMMARIES = 0.5
_SHARED_FIELDS = 0.2
_SIBLINGS = 0.4


def operation_support(pair: RankedPair) -> Iterator[str]:
    one, other, features = pair.source, pair.target, pair.features
    if one.route and other.route and features["path"] >= _CLOSE_PATHS:
        yield f"their paths name like resources: {one.route} and {other.route}"
    if features.get("summary meaning", features["summary"]) >= _CLOSE_SUMMARIES:
        yield f"their summaries are close: “{one.summary}” and “{other.summary}”"
    for part, ours, theirs in ("call", one.call, other.call), ("reply", one.reply, other.reply):
        if features[f"{part} fields"] >= _SHARED_FIELDS:
            keys = set(map(phrase_key, theirs))
            if shared := [name for name in ours if phrase_key(name) in keys]:
                yield f"each {part} has {listing(shared, 5)}"
    if features["siblings match"] >= _SIBLINGS:
        yield "other operations on their resources match"


def shared_effect(pair: RankedPair) -> Iterator[str]:
    """Too common to count as support."""
    if pair.source.effect is pair.target.effect is not Effect.OTHER:
        yield f"both {_DOING[pair.source.effect]}"


def operation_doubts(pair: RankedPair, coverage: WordCoverage) -> Iterator[str]:
    one, other = pair.source, pair.target
    if pair.features["one webhook"]:
        yield "only one is a webhook"
    if one.effect is not other.effect and (Effect.OTHER not in (one.effect, other.effect) or one.reads or other.reads):
        yield f"{_title(one)} seems to {_DOING[one.effect]}, and {_title(other)} to {_DOING[other.effect]}"
    if one.route and other.route:
        for each, words in zip((one, other), coverage.unshared(one, other, attrgetter("path")), strict=True):
            if words:
                yield f"only the path of {_title(each)} names {quoted(words)}"
        if one.keys != other.keys:
            yield f"their paths take different keys: {one.route} and {other.route}"
    if pair.features["target fits another"]:
        yield f"another operation fits {other.concept.name} better"


def _title(operation: OperationProfile) -> str:
    return f"{operation.concept.name} ({operation.route})" if operation.route else operation.concept.name
