"""Where two names disagree."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from ..background import is_action_verb
from ..comparison import ScoredPair
from ..name_similarity import WordMatch
from ..names import GENERIC_WORDS, Name, direction, head, is_reversed, opposition
from ..words import STOP_WORDS, is_credential, phrase_key, split_words, stem
from .description_doubts import LIMITING
from .term_profiles import READING_VERBS, Keys, TermProfile, quoted, unexplained

# In a name these stand for each other, though they are no synonyms elsewhere.
_INTERCHANGEABLE = [frozenset(phrase_key(words)) for words in ("maximum limit", "url uri", "number no")]
_FORMS = frozenset(phrase_key("address url uri link date time timestamp"))
"""These only repeat what a format says."""
_PARTICLES = frozenset({"at", "by", "in", "on"})
_VERBAL_ENDINGS = ("ing", "ion", "ment", "al")
_CLOSE_NAMES = 0.5

Spelt = dict[str, str]
"""Stems, each with its word."""


def name_doubts(pair: ScoredPair) -> Iterator[str]:
    """The doubts that hold even where reviewed alignments join the terms."""
    names = [name.text for entry in (pair.source, pair.target) for name in entry.names]
    if not pair.source.is_concept and any(map(is_credential, names)):
        yield "it looks like a credential, which must not reach another vendor unasked"
    closest = pair.similarity.source.name, pair.similarity.target.name
    for one, other in dict.fromkeys((closest, (pair.source.names[0], pair.target.names[0]))):
        if is_reversed(one, other):
            yield "the names run in different directions"
        if opposites := opposition(one, other):
            yield f"“{opposites[0]}” and “{opposites[1]}” are opposites"


def wording_doubts(pair: ScoredPair, source: TermProfile, target: TermProfile) -> Iterator[str]:
    """The doubts that a chain of reviewed alignments lifts."""
    one, other = pair.similarity.source.name, pair.similarity.target.name
    for name, profile in (one, source), (other, target):
        if name.is_guess:
            yield f"“{name.text}” is only a guess at what {profile.entry.short_name} stands for"
    if one.words != other.words:
        yield from _form_doubts(one, other, source, target)
    endings = [word for each in (source, target) for word in split_words(each.entry.term.name)[-1:]]
    if len(_PARTICLES.intersection(endings)) == 2 and set(endings) != {"at", "on"}:
        yield f"one name ends in “{endings[0]}”, and the other in “{endings[1]}”"
    left, other_left = _unshared(pair, source, target)
    if limits := [word for each, word in (left | other_left).items() if each in LIMITING]:
        yield f"only one name says {quoted(limits)}"
    elif _restates(source, left, target, other_left) or _restates(target, other_left, source, left):
        return
    elif left and other_left:
        yield f"the names differ: one says {quoted([*left.values()])}, the other {quoted([*other_left.values()])}"
    else:
        for profile, added, counterpart in (source, left, target), (target, other_left, source):
            if words := _unmentioned(pair, added, counterpart) or _in_other_names(pair, profile, counterpart):
                yield f"only {profile.entry.short_name} is named with {quoted(words)}, so it may mean something else"


def _form_doubts(one: Name, other: Name, source: TermProfile, target: TermProfile) -> Iterator[str]:
    """The same stems may make another name: in another order, number or form."""
    if bool(direction(one)) != bool(direction(other)) and set(one.stems) == set(other.stems):
        yield "only one name says what goes in and what comes out"
    if _is_reordered(one, other, source.entry.is_concept):
        yield f"the names “{one.text}” and “{other.text}” have their words in another order"
    spelt, actions = _spelt(other), _actions(one) ^ _actions(other)
    for each, word in _spelt(one).items():
        counterpart = spelt.get(each, word)
        if counterpart == word or (source.entry.is_concept and each in actions):
            continue
        if not _differ_in_number(word, counterpart):
            yield f"“{word}” and “{counterpart}” are forms of one word, which may name different things"
        elif source.is_operation and target.is_operation and not _agree_elsewhere(each, source, target):
            yield f"one name says “{word}” and the other “{counterpart}”, so one may act on many"


def _actions(name: Name) -> set[str]:
    """A head that makes a noun of a verb: `image resizing` is `resize image`, but `resting room` is no `rest room`."""
    at = head(name)
    return {name.stems[at]} if name.spelt[at].endswith(_VERBAL_ENDINGS) else set()


def _differ_in_number(*words: str) -> bool:
    short, long = sorted(words, key=len)
    return long in (short + "s", short + "es", short[:-1] + "ies")


def _agree_elsewhere(stemmed: str, *profiles: TermProfile) -> bool:
    """`issues/get` and `issueGet` are both labelled "Get an issue", so the plural only names a group."""
    one, other = (_spelt(each.entry.names[0]).get(stemmed) for each in profiles)
    return None in (one, other) or one == other


def _is_reordered(one: Name, other: Name, may_have_verb: bool) -> bool:
    """`date of birth` is `birth date` and `face compare` is `compare faces`, but `lat lng` is no `lng lat`."""
    if one.stems == other.stems or sorted(one.stems) != sorted(other.stems) or direction(one) or direction(other):
        return False
    if {*one.words, *other.words} & STOP_WORDS and (may_have_verb or one.stems[head(one)] == other.stems[head(other)]):
        return False
    moved = (each for each in one.stems if _stems_but(one, each) == _stems_but(other, each))
    verbs = {stem(word) for word in (*one.words, *other.words) if is_action_verb(word)}
    verbs |= _actions(one) ^ _actions(other)
    return not any((may_have_verb and each in verbs) or each in LIMITING for each in moved)


def _stems_but(name: Name, stemmed: str) -> list[str]:
    return [each for each in name.stems if each != stemmed]


def _spelt(name: Name) -> Spelt:
    return dict(zip(name.stems, name.spelt, strict=True))


def _unshared(pair: ScoredPair, source: TermProfile, target: TermProfile) -> tuple[Spelt, Spelt]:
    """Each name's words that the other has no sure match for. A similar spelling is no match: `payer` is no `payee`."""
    similarity = pair.similarity
    sure = {WordMatch.SAME, WordMatch.SYNONYM, WordMatch.SWAP}
    if pair.features.get("name meaning", 0) >= _CLOSE_NAMES:
        sure.add(WordMatch.ABBREVIATION)  # `temp` may be a temperature or a template, so the model must agree.
    left, other_left = _spelt(similarity.source.name), _spelt(similarity.target.name)
    for span, other_span, match in similarity.links:
        # Two words run together are stemmed as one, which may cut off what sets them apart.
        both_joined = match is WordMatch.SAME and min(span[1] - span[0], other_span[1] - other_span[0]) > 1
        if match in sure and not both_joined:
            for rest, keyed, run in (left, similarity.source, span), (other_left, similarity.target, other_span):
                for each in keyed.name.stems[slice(*run)]:
                    rest.pop(each, None)
    ignored = set(GENERIC_WORDS | source.profiles.brand | target.profiles.brand)
    ignored |= source.implied & target.implied
    for group in [*_INTERCHANGEABLE, READING_VERBS] if source.is_operation else _INTERCHANGEABLE:
        if left.keys() & group and other_left.keys() & group:
            ignored |= group
    if source.is_operation and target.is_operation and left and other_left:
        ignored -= GENERIC_WORDS  # `run job`, `list job`
    one, other = ({each: word for each, word in rest.items() if each not in ignored} for rest in (left, other_left))
    return one, other


def _restates(profile: TermProfile, own: Spelt, counterpart: TermProfile, others: Spelt) -> bool:
    """Whether a field's description is no more than the other's name: `paper_width` is "the width of a page".

    Its own word may stand there only as a modifier of the other's, as `scan` does in "the scanned document".
    """
    stems = [word.stem for word in profile.words]
    if profile.entry.is_concept or not (own and others) or not others.keys() <= set(stems):
        return False
    if any(each in own and following not in others for each, following in pairwise([*stems, ""])):
        return False
    return not unexplained(profile.words, profile.named | counterpart.named | _FORMS)


def _unmentioned(pair: ScoredPair, added: Spelt, counterpart: TermProfile) -> list[str]:
    """The words that one name adds and the other term never mentions."""
    if not added:
        return []
    if counterpart.is_operation:
        known = _subject(counterpart)
    else:
        known = counterpart.mentioned | counterpart.mentioned_by_owners
        if "same format" in pair.features:
            known |= _FORMS
        if counterpart.entry.names[0].stems == ("text",) and counterpart.text:
            known |= {"input"}  # The text that an operation is given is its input.
    return [word for each, word in added.items() if known.isdisjoint(counterpart.profiles.keys_of((each,))[0])]


def _subject(operation: TermProfile) -> Keys:
    """What the operation acts on. To "delete a project and its members" is not to delete a member."""
    opening = takewhile(lambda word: word.stem.isalnum() and word.stem not in STOP_WORDS, operation.words)
    return operation.named.union(*(word.keys for word in opening))


def _in_other_names(pair: ScoredPair, profile: TermProfile, counterpart: TermProfile) -> list[str]:
    """The closest two names may leave out what matters: `delete-for-user` is labelled "Delete a user's avatar"."""
    if not profile.is_operation or len(profile.entry.names) + len(counterpart.entry.names) == 2:
        return []
    known = _subject(counterpart).union(pair.similarity.source.name.stems, pair.similarity.target.name.stems)
    return [word.written for word in unexplained(profile.profiles.read(profile.entry.names[0].text), known)]
