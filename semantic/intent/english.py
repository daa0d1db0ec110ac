"""The classes of words by which a request is parsed."""

import re
from functools import cache

from semantic.matching.background import Background, is_action_verb
from semantic.matching.words import STOP_WORDS, Phrase, read_rows

_CLASSES = {name: frozenset(words.split()) for name, words in read_rows("request_words.tsv")}

COURTESIES = _CLASSES["courtesy"]
DETERMINERS = _CLASSES["determiner"]
PRONOUNS = _CLASSES["pronoun"]
POSSESSIVES = _CLASSES["possessive"]
DEMONSTRATIVES = _CLASSES["demonstrative"]
PERSONS = _CLASSES["person"]
PREPOSITIONS = _CLASSES["preposition"]
AUXILIARIES = _CLASSES["auxiliary"]
QUESTION_WORDS = _CLASSES["question"]
NEGATIONS = _CLASSES["negation"]
CONDITIONS = _CLASSES["condition"]
VAGUE_TIMES = _CLASSES["vague time"]
AMOUNTS = _CLASSES["amount"]
"""Words for how much, how long and which day."""
LANGUAGES = _CLASSES["language"]
SELECTORS = _CLASSES["selector"]
"""Small words that say which or how many, and so must not be lost."""
WRAPPERS = _CLASSES["wrapper"]
"""What vendors put around the name of a capability: `StartTranslationJob`."""
LIGHT_VERBS = _CLASSES["light verb"]
"""Verbs whose object says what is wanted: `run OCR`, `make a summary`."""
FETCHING_VERBS = _CLASSES["fetching verb"]
"""Verbs that ask for information, as a question does."""
MAKING_VERBS = _CLASSES["making verb"]
CONVERTING_VERBS = _CLASSES["converting verb"]
LOOK_UP_VERBS = _CLASSES["look-up verb"] | FETCHING_VERBS
"""Verbs that change nothing, so a question may stand for them."""
STORING_VERBS = _CLASSES["storing verb"]
"""A description that begins with one changes something, whatever its concept is called."""
CARRIERS = _CLASSES["carrier"]
"""Nouns for whatever is worked on."""
VERBS = _CLASSES["verb"] | LIGHT_VERBS | CONVERTING_VERBS | LOOK_UP_VERBS

PHRASAL_VERBS = {tuple(verb.split()): plain.split() for verb, plain in read_rows("phrasal_verbs.tsv")}
AT_ONCE = _CLASSES["at once"]

PARTICLES = frozenset({"on", "off", "up", "down", "in", "out", "back"})
FUNCTION_WORDS = STOP_WORDS | COURTESIES | DETERMINERS | PRONOUNS | PREPOSITIONS | AUXILIARIES | QUESTION_WORDS


def with_now(text: str) -> str:
    """With `now` for each phrase that means it."""
    return re.sub(r"(?i)\b(?:right (?:now|away)|at once|straight away|this instant)\b", "now", text)


def is_carrier(word: str) -> bool:
    return word in CARRIERS or word.removesuffix("s") in CARRIERS


def core_of(words: Phrase) -> Phrase:
    """The content words before the first preposition or relative clause, where the details begin."""
    end = (at for at, word in enumerate(words) if word in PREPOSITIONS or (at > 1 and word in ("that", "which")))
    return content_words(words[: next(end, len(words))])


def details_of(words: Phrase) -> dict[str, Phrase]:
    """The content words that follow each preposition, up to the next."""
    details: dict[str, Phrase] = {}
    preposition = None
    for word in words:
        preposition = word if word in PREPOSITIONS else preposition
        if preposition and content_words((word,)):
            details[preposition] = (*details.get(preposition, ()), word)
    return details


def content_words(words: Phrase) -> Phrase:
    return tuple(word for word in words if word not in FUNCTION_WORDS and not word.isdigit())


@cache
def bundled_background() -> Background:
    return Background()


def is_verb(word: str) -> bool:
    return word in VERBS or is_action_verb(word)


def is_change(word: str) -> bool:
    return is_verb(word) and word not in LOOK_UP_VERBS
