"""The reasons not to act on the best concept. It is accepted only where there is none."""

from collections.abc import Iterator
from dataclasses import dataclass

from semantic.matching.words import Phrase, stem, words_of

from . import english
from .concept_fit import ConceptFit
from .english import bundled_background

# A request that says the concept's name needs less of a lead than one that only describes it.
_NAMED, _NAMED_LEAD = 0.75, 0.12
_DESCRIBED_LEAD = 0.19
# A described concept must be nearer in meaning where it may change something.
_MEANING_TO_READ, _MEANING_TO_CHANGE = 0.4, 0.5
# How well the concept must account for the request's verb, and for any other word that tells what is asked.
_VERB, _TELLING_WORD = 0.7, 0.45
# To the model, a `teacher` is nearly a `student`.
_OBJECT_TO_READ, _OBJECT_TO_CHANGE = 0.58, 0.75


@dataclass(frozen=True, slots=True)
class RankedConcept:
    fit: ConceptFit
    meaning: float
    score: float
    likelier: str | None
    """A common capability that fits the request better."""
    shares_capability: bool
    """Whether it is the common capability that the request asks for."""


def request_doubts(best: RankedConcept, rivals: list[RankedConcept]) -> Iterator[str]:
    fit, name = best.fit, best.fit.entry.concept.name
    yield from filter(None, (fit.request.hazard, fit.entry.unfit))
    if opposed := fit.opposition or fit.substitution:
        yield f"it says {opposed[0]!r} where {name} has {opposed[1]!r}"
    if fit.runs_backwards:
        yield f"it goes in the other direction from {name}"
    elif fit.has_other_goal:
        yield f"it asks for another result than {name} gives"
    yield from _second_request(fit, rivals)
    is_named = fit.named >= _NAMED
    is_described = best.meaning >= (_MEANING_TO_READ if fit.entry.only_reads else _MEANING_TO_CHANGE)
    if not (is_named or is_described or best.shares_capability or _is_spelt_out(fit)):
        yield "no concept fits it well"
    if best.likelier and not is_named:
        yield f"it reads more like {best.likelier} than {name}"
    lead = _NAMED_LEAD if is_named else _DESCRIBED_LEAD
    close = (rival for rival in rivals if best.score - rival.score < lead)
    if rival := next((rival for rival in close if not _outdoes(best, rival)), None):
        yield f"{rival.fit.entry.concept.name} fits about as well as {name}"
    yield from _other_action(fit, is_named)
    yield from (f"nothing says that {name} deals with {' '.join(thing)!r}" for thing in _other_things(fit))


def _outdoes(best: RankedConcept, rival: RankedConcept) -> bool:
    """Whether more than the score sets the two apart."""
    return best.fit.outdoes(rival.fit) or (best.shares_capability and not rival.shares_capability)


def _is_spelt_out(fit: ConceptFit) -> bool:
    """Whether the concept has every word of the request, and they are more than a noun for whatever is worked on."""
    own = [fit.explains_verb()] * bool(fit.request.verb) + [*fit.accounts.values()]
    return len(own) > 1 and min(own) == 1 and not all(map(english.is_carrier, (*fit.request.verb, *fit.accounts)))


def _second_request(fit: ConceptFit, rivals: list[RankedConcept]) -> Iterator[str]:
    """Another clause names a rival, as in `a flight and a hotel`."""
    aside = {stem(word) for clause in fit.request.other_clauses for word in english.content_words(clause)}
    aside -= {*map(stem, fit.entry.vocabulary), *map(stem, english.CARRIERS)}
    for rival in rivals:
        if not aside.isdisjoint(map(stem, rival.fit.entry.own_names[0])):
            yield f"it may ask for {rival.fit.entry.concept.name} as well; send one request for each"


def _other_action(fit: ConceptFit, is_named: bool) -> Iterator[str]:
    verb, name = fit.request.verb, fit.entry.concept.name
    if is_named and len(verb) == 1 and _is_light_verb(verb[0], fit):
        return
    is_explained = bool(verb) and (fit.explains_verb() >= _VERB or _both_convert(verb[0], fit))
    if not fit.asks_for_information and not is_explained:
        yield f"nothing says that {name} can {' '.join(verb)!r}"
    if fit.asks_for_information and not fit.entry.only_reads and not (is_named and is_explained):
        yield f"it asks for information, and {name} may change something"


def _is_light_verb(verb: str, fit: ConceptFit) -> bool:
    """Whether the verb adds nothing to the concept's name, as in `run OCR` and `convert speech to text`."""
    converts = verb in english.CONVERTING_VERBS and any("to" in name for name in fit.entry.names)
    return converts or verb in english.LIGHT_VERBS


def _both_convert(verb: str, fit: ConceptFit) -> bool:
    """`Put it into French` is explained by `Converts text to another language`."""
    own_verbs = {stem(word) for word in words_of(fit.entry.description)[:1] + fit.entry.own_names[0][:1]}
    has_goal = not {"to", "into", "as"}.isdisjoint(fit.request.words)
    return has_goal and verb in english.CONVERTING_VERBS and not own_verbs.isdisjoint(("convert", "turn", "translat"))


def _other_things(fit: ConceptFit) -> Iterator[Phrase]:
    request = fit.request
    head = _head_noun(request.object)
    least = _OBJECT_TO_READ if fit.entry.only_reads else _OBJECT_TO_CHANGE
    if head and not _is_any_input(fit) and (fit.has_other_object or fit.explains_thing(head) < least):
        yield head
    if fit.other_medium:
        yield (fit.other_medium,)
    if fit.other_detail:
        yield fit.other_detail
    yield from ((word,) for word in _telling_words(fit) if fit.accounts.get(word, 1) < _TELLING_WORD)


def _telling_words(fit: ConceptFit) -> Phrase:
    """Those that may change what is asked: a question's core, and what qualifies a command's object.

    In a request that says the whole name, as `lock the front door` does, a qualifier only picks one of the kind.
    """
    request = fit.request
    if not request.verb:
        return tuple(word for word in request.core if word not in request.handed)
    qualifiers = () if _is_any_input(fit) else request.object[:-1]
    return tuple(word for word in qualifiers if fit.named < 1 or word in request.acronyms)


def _is_any_input(fit: ConceptFit) -> bool:
    """As in `transcribe this lecture`: the verb alone names the concept, which takes whatever it is handed."""
    request, verb = fit.request, tuple(map(stem, fit.request.verb))
    is_capability = any(map(bundled_background().is_capability, bundled_background().senses(verb)))
    is_name = any(tuple(map(stem, name)) == verb for name in fit.entry.names)
    rest = set(english.content_words(request.words)) - {*request.verb, *request.object} - english.LANGUAGES
    return is_capability and is_name and request.handed.issuperset(request.object) and not rest


def _head_noun(noun_phrase: Phrase) -> Phrase:
    """Its last word, or its last two where they name one thing: an `email address` is no address."""
    pair = noun_phrase[-2:]
    return pair if bundled_background().senses(tuple(map(stem, pair))) else pair[-1:]
