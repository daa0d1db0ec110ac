"""Finds a request's verb and object, and whatever makes it unsafe to act on."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import dropwhile, pairwise, takewhile

from semantic.matching.words import Phrase, phrase_key, stem, words_of

from . import english
from .english import bundled_background, content_words, is_verb
from .mentions import without_mentions

_CONTRACTIONS = {"n't": " not", "'d": " would", "'ll": " will", "'m": " am", "'re": " are", "'ve": " have", "'s": ""}
_CONTRACTION = re.compile(rf"(?<=\w)(?:{'|'.join(_CONTRACTIONS)})\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:!?&\n—]|\.(?!\w)|\s-+\s|\b(?:and|or|but|then|plus|as well as)\b", re.IGNORECASE)
_OPENING = re.compile(
    r"(?:(?:can|could|would|will) (?:you|someone|somebody|we)(?: mind)?|(?:i|we) (?:need|want|would like)(?: you)? to"
    r"|is it possible to|help me(?: to)?|go ahead|let us|try to) "
)
_WISH = re.compile(r"(?:(?:i|we) (?:need|want|would like)|(?:can|could|may) (?:i|we) (?:have|get)) ")
_HELD_BACK = re.compile(r"\b(?:hold off|hold back|wait with|no longer)\b")
_ABOUT = re.compile(
    r"""(?: why | how [ ] (?:do|does|can|could|would|should|to)
          | (?:\w+[ ]){0,2} (?:did|was|were)                        # the past
          | (?:\w+[ ]){1,3} (?:can|do) [ ] you (?![ ](?:see|hear))   # the receiver's abilities
          | what (?:[ ]is)? [ ] (?!this|that|it)\w+ $                # a definition
        )\b""",
    re.VERBOSE,
)
_NAME = re.compile(r"(?<=\w )[A-Z][a-z]+\b")
_ACRONYM = re.compile(r"\b[A-Z]{2,}\b")
_MOST_WORDS = 60
_INDIRECT_QUESTION = re.compile(r"\b(check|see|out|me|know|us) (?:if|when)\b|^when\b")


class Mood(Enum):
    COMMAND = auto()
    QUESTION = auto()
    STATEMENT = auto()


@dataclass(frozen=True, slots=True)
class ParsedRequest:
    sentences: list[str]
    """What is embedded: the whole, and its content words. URLs and quotations say nothing about what is asked."""
    words: Phrase
    implied: set[str]
    """The stems of its words, and of the synonyms of its phrases: `call off` implies `cancel`."""
    mood: Mood
    verb: Phrase
    """With its particle, as in `turn off`. Empty unless the mood is a command."""
    object: Phrase
    """The content words of the noun phrase that follows the verb."""
    core: Phrase
    names: frozenset[str]
    """Its words with a capital in mid-sentence. They name a person, place or day, and say nothing of what is asked."""
    acronyms: frozenset[str]
    other_clauses: tuple[Phrase, ...]
    hazard: str | None
    """Why no concept may be accepted for it."""

    @property
    def handed(self) -> set[str]:
        """The words for what is handed over to be worked on: the `review` of `is this review positive`."""
        return {word for before, word in pairwise(self.words) if before in ("this", "these")}


def parse_request(text: str) -> ParsedRequest:
    sentence = english.with_now(without_mentions(text).replace("’", "'"))
    spelt_out = _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0].casefold()], sentence)
    clauses = [clause for part in _CLAUSE_END.split(spelt_out) if (clause := _without_opening(words_of(part)))]
    clauses = [clause[:_MOST_WORDS] for clause in clauses[:_MOST_WORDS]]
    asking = [clause for clause in clauses if _asks(clause)]
    main = next(iter(asking or clauses), ())
    mood = _mood(main)
    verb = _verb(main) if mood is Mood.COMMAND else ()
    words = tuple(word for clause in clauses for word in clause)[:_MOST_WORDS]
    return ParsedRequest(
        sentences=[sentence, " ".join(content_words(words)) or sentence],
        implied=_implied(words, verb),
        words=words,
        mood=mood,
        verb=verb,
        object=_object(main[1:]) if verb else (),
        core=english.core_of(main),
        names=frozenset(word.casefold() for word in _NAME.findall(sentence)),
        acronyms=frozenset(word.casefold() for word in _ACRONYM.findall(sentence)),
        other_clauses=tuple(clause for clause in clauses if clause is not main),
        hazard=_hazard(words_of(spelt_out), main, len(asking)),
    )


def _implied(words: Phrase, verb: Phrase) -> set[str]:
    spans = (*bundled_background().spans(phrase_key(" ".join(words))), tuple(map(stem, verb)))
    synonyms = (synonym for span in spans if len(span) > 1 for synonym in bundled_background().synonyms(span))
    implied = {*map(stem, content_words(words) + verb), *(root for synonym in synonyms for root in synonym)}
    goals = {word for before, word in pairwise(words) if before in ("to", "into")}
    translates = verb[:1] in (("put",), ("turn",), ("convert",)) and goals & english.LANGUAGES
    return implied | {stem("translate")} if translates else implied


def _without_opening(words: Phrase) -> Phrase:
    """`Please could you just read` is `read`, and `I would like a map` is `need a map`."""
    text = " ".join(dropwhile(english.COURTESIES.__contains__, words)) + " "
    if opening := _OPENING.match(text):
        return _without_opening(tuple(text[opening.end() :].split()))
    wish = _WISH.match(text)
    rest = ("need", *text[wish.end() :].split()) if wish else tuple(text.split())
    return () if rest == ("you",) else rest


def _mood(clause: Phrase) -> Mood:
    first, second, *_ = (*clause, "", "")
    if first in english.QUESTION_WORDS or (
        first in english.AUXILIARIES and (first != "do" or second in english.PRONOUNS)
    ):
        return Mood.QUESTION
    return Mood.STATEMENT if not first or first in english.PRONOUNS | english.DETERMINERS else Mood.COMMAND


def _asks(clause: Phrase) -> bool:
    """A word that no list has is a verb too where an object follows it: `and frobnicate them`."""
    if _mood(clause) is not Mood.COMMAND:
        return _mood(clause) is Mood.QUESTION
    has_object = bool((english.DETERMINERS | english.PRONOUNS).intersection(clause[1:2]))
    return is_verb(clause[0]) or (has_object and clause[0] not in english.FUNCTION_WORDS)


def _verb(clause: Phrase) -> Phrase:
    """A particle follows its verb, closes the clause, or makes a known phrase: `pull the text out of it`."""
    verb, *rest = [word for word in clause if word not in english.COURTESIES]
    first = next((word for word in rest if word in english.PREPOSITIONS), "")
    known = [first] if bundled_background().senses((stem(verb), first)) else []
    return (verb, *[word for word in rest[:1] + rest[-1:] + known if word in english.PARTICLES][:1])


def _object(words: Phrase) -> Phrase:
    """Empty where a pronoun or a clause is the object: `translate this into French`, `describe what you see`."""
    lead = tuple(takewhile(lambda word: not content_words((word,)) or word in english.PARTICLES, words))
    has_pronoun = bool((english.PRONOUNS | {"this", "that", "these"}).intersection(lead))
    if (english.QUESTION_WORDS | {"into"}).intersection(lead) or (
        has_pronoun and english.PREPOSITIONS.intersection(lead[1:])
    ):
        return ()
    phrase = tuple(takewhile(lambda word: content_words((word,)), words[len(lead) :]))
    rest = words[len(lead) + len(phrase) :]
    # In `give the buyer a refund`, the first phrase says only for whom.
    return _object(rest) if phrase and {"a", "an", "the", "his", "her", "their"}.intersection(rest[:1]) else phrase


def _hazard(words: Phrase, main: Phrase, requests: int) -> str | None:
    text, mood = " ".join(words), _mood(main)
    if len(words) > _MOST_WORDS:
        return f"it has over {_MOST_WORDS} words; put the text to be worked on in quotes"
    if english.NEGATIONS.intersection(words) or _HELD_BACK.search(text):
        return "it holds a negation"
    if requests > 1:
        return "it asks for several things; send one request for each"
    if english.CONDITIONS.intersection(_INDIRECT_QUESTION.sub("", text).split()):
        return "it depends on a condition"
    if mood is Mood.QUESTION and _ABOUT.match(" ".join(main)):
        return "it asks about a thing, and not for it to be done"
    return "it is a statement, not a request" if mood is Mood.STATEMENT else None
