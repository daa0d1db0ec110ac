"""Where two descriptions disagree. No list knows every contrast, so any unexplained word counts as one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, dropwhile, pairwise, takewhile

from rapidfuzz.distance import LCSseq

from semantic.model import MINTED, Concept, UnitBasis

from ..names import GENERIC_WORDS
from ..value_agreement import compare_values
from ..words import STOP_WORDS, Phrase, opposites_of, phrase_key, split_words, stem
from .term_profiles import READING_VERBS, Keys, TermProfile, Word, quoted, unexplained

Sentence = Sequence[Word]

LIMITING = frozenset(
    phrase_key("maximum minimum limit average mean median total net gross previous next first last old new")
    + phrase_key("remaining default disable exclude skip ignore hide omit suppress")
)
"""With one of these a name means another value: `speed` is not `max_speed`."""

_NEGATIONS = frozenset(phrase_key("no not non never none nothing without false except unless instead"))
# What follows one of these says how a value is written, or what else an operation does.
_PROSE_OPENERS = frozenset({"in", "as", "("})
_FIELD_OPENERS = frozenset({"in", "as", "per", "like", "such", "with", stem("relative"), *",;:(."})
_OPERATION_OPENERS = frozenset({"and", "or", "but", "if", "as", "at", "with", "from", "for", "on", *",;:(."})
_QUANTIFIERS = frozenset(phrase_key("all every each whole entire"))
_KEYS = frozenset(phrase_key("name identifier"))
_HARMLESS_VERBS = READING_VERBS | frozenset(phrase_key("list search"))
_DIRECTING = frozenset({"to", "into", "by", "from"})
_PREPOSITIONS = _DIRECTING | {"at", "for", "in", "of", "on", "with"}
_ALIKE_PREPOSITIONS = ({"to", "into"}, {"in", "into"}, {"to", "for"}, {"from", "of"}, {"from", "in"}, {"by", "with"})
_AFTER_OBJECT = STOP_WORDS | frozenset(phrase_key("using given via within about"))
_PARALLEL = 0.6
_MOST_SHARED = 25
_FEWEST_LISTED = 3


def description_doubts(one: TermProfile, other: TermProfile, *, close_in_meaning: bool = False) -> Iterator[str]:
    """`close_in_meaning` comes from the model. It excuses a rewording but no contrast, since opposites embed close."""
    if one.text == other.text:
        return
    converted = one.unit is not None and other.unit is not None
    words = _without_key_advice(one, one.words_but_unit if converted else one.words, other)
    other_words = _without_key_advice(other, other.words_but_unit if converted else other.words, one)
    parallel = _are_parallel(words, other_words)
    if _are_free_definitions(one, other) and not parallel:
        return
    left, other_left = _leftovers(one, words, other), _leftovers(other, other_words, one)
    contrasted = parallel or bool(_slots(words, left) & _slots(other_words, other_left))
    if not contrasted:
        left, other_left = unexplained(left, other.owner_verbs), unexplained(other_left, one.owner_verbs)
        if not unexplained([*left, *other_left], one.shared_definitions(other)):
            left = other_left = ()
    measured = not parallel and _declare_one_quantity(one, other)
    reworded = measured or (not parallel and _may_be_reworded(one, other, close_in_meaning))
    both_add = not (all(map(one.is_usual, left)) or all(map(other.is_usual, other_left)))
    excused = measured or (reworded and not contrasted)
    if both_add and not excused and not _only_name_the_setting(one, left, other, other_left):
        yield f"the descriptions differ: one says {_quoted(left)}, the other {_quoted(other_left)}"
        return
    for profile, own, rest, counterpart in (one, words, left, other), (other, other_words, other_left, one):
        added: Sentence = unexplained(rest, counterpart.mentioned_by_owners)
        # Nothing in a number shows what was counted or how, so whatever one side alone says of it may matter.
        if not profile.holds_numbers or (reworded and both_add) or _only_says_whose(profile, own):
            added = _qualifiers(profile, own, added, counterpart)
        if added:
            yield f"only the description of {profile.entry.short_name} says {_quoted(added)}"
            return
        if profile.is_operation and (part := _part_acted_on(own, rest, counterpart)):
            yield f"only {profile.entry.short_name} is said to act on {_quoted(part)}"
            return
    if words and other_words:
        yield from _polarity_doubts(_gist(one, words), _gist(other, other_words))
        yield from _preposition_doubts(words, other_words)
        if exchanged := _exchanged(words, other_words):
            yield f"the descriptions have {_quoted(exchanged[:1])} and {_quoted(exchanged[1:])} the other way round"


def _are_free_definitions(*profiles: TermProfile) -> bool:
    """Whether both are classes without fields, whose descriptions are freely worded definitions."""
    terms = (each.entry.term for each in profiles)
    return all(isinstance(term, Concept) and not (term.fields or term.iri.startswith(MINTED)) for term in terms)


def _may_be_reworded(one: TermProfile, other: TermProfile, close_in_meaning: bool) -> bool:
    """Whether names, units or values agree so well that a difference of wording is probably harmless."""
    if one.holds_prose and other.holds_prose:
        return True
    name, other_name = one.entry.names[0], other.entry.names[0]
    if close_in_meaning and one.unit and other.unit:
        return True
    if close_in_meaning and set(name.stems) ^ set(other_name.stems) <= GENERIC_WORDS and _list_one_set(one, other):
        return True
    if not (close_in_meaning and name.stems == other_name.stems):
        return False
    if one.is_operation:
        return name.stems[0] in _HARMLESS_VERBS
    ranges = [compare_values(*uses).same_bounds for uses in zip(one.entry.uses, other.entry.uses, strict=False)]
    return len(name.stems) > 1 or (bool(ranges) and all(ranges))


def _declare_one_quantity(*profiles: TermProfile) -> bool:
    """Whether both declare units that convert, and no field beside either has that dimension and a like name.

    A unit inferred from a description is no independent evidence.
    """
    unit = profiles[0].unit
    declared = (use.unit and use.unit.basis is UnitBasis.DECLARED for each in profiles for use in each.entry.uses)
    if unit is None or not all(declared) or not all(each.is_in(unit) for each in profiles):
        return False
    return not any(sibling.is_in(unit) and sibling.named & each.named for each in profiles for sibling in each.siblings)


def _list_one_set(one: TermProfile, other: TermProfile) -> bool:
    """Whether both list the same words as their values, and no field beside either does."""
    values = _listed(one)
    if len(values) < _FEWEST_LISTED or values != _listed(other):
        return False
    return not any(_listed(sibling) & values for sibling in (*one.siblings, *other.siblings))


def _listed(profile: TermProfile) -> set[Phrase]:
    choices = (choice.value for use in profile.entry.uses for choice in use.value.element.choices or ())
    return {split_words(value) for value in choices if isinstance(value, str) and value[:1].isalpha()}


def _slots(words: Sentence, left: Sentence) -> set[tuple[int, str]]:
    """The words just before and after the leftovers. `Working days` and `calendar days` fill one slot."""
    before = {(-1, word.stem) for word, following in pairwise(words) if following in left and word.stem.isalpha()}
    return before | {(1, word.stem) for previous, word in pairwise(words) if previous in left and word.is_content}


def _are_parallel(words: Sentence, other_words: Sentence) -> bool:
    """Whether they are for the most part one sentence, so that a differing word is a deliberate contrast."""
    stems, other_stems = ([word.stem for word in each] for each in (words, other_words))
    return bool(stems and other_stems) and LCSseq.normalized_similarity(stems, other_stems) >= _PARALLEL


def _leftovers(profile: TermProfile, words: Sentence, counterpart: TermProfile) -> Sentence:
    """The unexplained words. A field may name its own concept, since the concepts are compared separately."""
    known = counterpart.mentioned | (profile.owner_names - counterpart.owner_names)
    if profile.unit and counterpart.unit:
        known |= profile.named  # Whether the names agree is checked separately.
    singled_out = {word for word, following in pairwise(words) if _is_said_of_one(word, following, counterpart)}
    return [word for word in unexplained(words, known) if word not in singled_out]


def _is_said_of_one(word: Word, following: Word, counterpart: TermProfile) -> bool:
    """The width of "each page" is the width of "a page"."""
    return word.stem == "each" and f" a {following.written} " in f" {' '.join(split_words(counterpart.text))} "


def _without_key_advice(profile: TermProfile, words: Sentence, counterpart: TermProfile) -> Sentence:
    """Drops the end of "name of the repo, without the suffix" where the other side is silent on it.

    The field names a thing that exists, so a value that is spelt otherwise finds nothing.
    """
    stems = [word.stem for word in words]
    if "without" not in stems[3:] or stems[0] not in _KEYS or stems[1] != "of" or profile.holds_numbers:
        return words
    start = stems.index("without")
    advice = [word for word in takewhile(lambda word: word.stem not in _KEYS, words[start:]) if word.is_content]
    is_own_key = not unexplained(words[2:start], profile.named)
    return words[:start] if is_own_key and unexplained(advice, counterpart.mentioned) == advice else words


def _only_name_the_setting(one: TermProfile, left: Sentence, other: TermProfile, other_left: Sentence) -> bool:
    """In `create_event`, which "creates a calendar event", the event's title is the title in the calendar."""
    if unexplained(left, other.mentioned_by_owners) or unexplained(other_left, one.mentioned_by_owners):
        return False
    return bool(unexplained(left, other.owner_names)) != bool(unexplained(other_left, one.owner_names))


def _qualifiers(profile: TermProfile, words: Sentence, added: Sentence, counterpart: TermProfile) -> Sentence:
    """Those of the words that one side adds which may change the meaning."""
    if not added:
        return added
    gist = _gist(profile, words)
    marked = {word for word in gist if _narrows(word, counterpart.mentioned)}
    if profile.holds_prose:
        marked.update(word for word in gist if word.stem == stem("only"))  # It says who may read the text.
    if not (_shows_its_form(profile, counterpart) or (profile.only_reads and counterpart.only_reads)):
        if counterpart.text or not profile.is_operation:
            marked.update(filter(_is_notation, words))
            openers = _PROSE_OPENERS if profile.holds_prose else _FIELD_OPENERS
            openers = _OPERATION_OPENERS if profile.is_operation else openers
            marked.update(dropwhile(lambda word: word.stem not in openers, gist))
        if profile.is_operation or profile.holds_flags or profile.holds_numbers:
            marked.update(word for word in gist if word.stem in _QUANTIFIERS or word.written.endswith("ly"))
    return [word for word in added if word in marked]


def _only_says_whose(profile: TermProfile, words: Sentence) -> bool:
    """Whether it only adds an owner to its name, as "latitude of the place" does."""
    if len(words) < 3 or words[-2].stem != "of" or words[-1].is_figure:
        return False
    return not unexplained(words[:-2], profile.named)


def _gist(profile: TermProfile, words: Sentence) -> Sentence:
    """A text field's first sentence, since the rest is mostly advice. For other terms, all the words."""
    if profile.entry.is_concept or profile.holds_numbers or profile.holds_flags:
        return words
    return list(takewhile(lambda word: word.stem != ".", words))


def _narrows(word: Word, known: Keys) -> bool:
    limits = word.stem in LIMITING and word.stem not in ("new", "default")
    return limits or word.stem in _NEGATIONS or not known.isdisjoint(opposites_of(word.stem))


def _is_notation(word: Word) -> bool:
    """Such as `UTC`, `base64` or `E.164`."""
    return any(map(str.isdigit, word.written)) or word.written[1:] != word.written[1:].lower() or word.stem == "%"


def _shows_its_form(*profiles: TermProfile) -> bool:
    """Whether the schemas themselves say how both values are written, so that the gate checks it."""
    values = [use.value.element for each in profiles for use in each.entry.uses]
    return bool(values) and all(value.choices or value.format in ("email", "uri") for value in values)


def _polarity_doubts(words: Sentence, other_words: Sentence) -> Iterator[str]:
    """Negations and prepositions that reverse a sentence's meaning."""
    counts, other_counts = (Counter(word.stem for word in each) for each in (words, other_words))
    if sum(counts[each] for each in _NEGATIONS) != sum(other_counts[each] for each in _NEGATIONS):
        negations = [word for word in (*words, *other_words) if word.stem in _NEGATIONS]
        yield f"the descriptions don't negate the same things: see {_quoted(negations)}"
    towards = counts["to"] + counts["into"] - other_counts["to"] - other_counts["into"]
    if towards * (counts["from"] - other_counts["from"]) < 0:
        yield "one description says “from” where the other says “to”"


def _preposition_doubts(words: Sentence, other_words: Sentence) -> Iterator[str]:
    """To change the stock *to* an amount is not to change it *by* that amount."""
    theirs = _prepositions(other_words)
    for slot, ours in _prepositions(words).items():
        both = {ours, theirs.get(slot, ours)}
        if len(both) == 2 and both & _DIRECTING and both not in _ALIKE_PREPOSITIONS:
            yield f"one description says “{ours}” where the other says “{theirs[slot]}”"


def _prepositions(words: Sentence) -> dict[tuple[str, str], str]:
    """Each preposition, by the words before and after it."""
    stems = [word.stem for word in words]
    runs = zip(stems, stems[1:], [*stems[2:], ""], strict=False)
    return {(before, after): each for before, each, after in runs if each in _PREPOSITIONS}


def _part_acted_on(words: Sentence, left: Sentence, counterpart: TermProfile) -> Sentence:
    """The verb's object, where it only belongs to the other's: "delete a user's avatar", "the avatar of a user"."""
    clause = list(takewhile(lambda word: word.stem.isalnum(), words[1:]))
    phrase = [word for word in takewhile(lambda word: word.stem not in _AFTER_OBJECT, clause) if word.is_content]
    names_the_whole = any(word.is_content and not counterpart.mentioned.isdisjoint(word.keys) for word in clause)
    return [word for word in phrase[-1:] if word in left and words[0] not in left and names_the_whole]


def _exchanged(words: Sentence, other_words: Sentence) -> Sentence:
    """Two words that trade places, as in `DD/MM` or `1 is high, 5 is low`. `Size of a disk` is still `disk size`."""
    stems, other_stems = ([word.stem for word in each] for each in (words, other_words))
    firsts = {word.stem: word for word in reversed(words) if word.is_content and word.stem in other_stems}
    shared = sorted((stems.index(each), other_stems.index(each), each) for each in firsts)[:_MOST_SHARED]
    is_legend = any(word.is_figure for word in firsts.values()) and _pairs_figures(words, other_words)
    for (start, other_end, first), (end, other_start, second) in combinations(shared, 2):
        if other_start < other_end:
            pivots = set(stems[start + 1 : end]) & set(other_stems[other_start + 1 : other_end])
            if pivots - {"or"} or is_legend or sorted(stems) == sorted(other_stems):
                return firsts[first], firsts[second]
    return ()


def _pairs_figures(*descriptions: Sentence) -> bool:
    """Whether both list several figures, each of which the words around it may explain."""
    return all(sum(word.is_figure for word in words) > 1 for words in descriptions)


def _quoted(words: Sentence) -> str:
    return quoted([word.written for word in words])
