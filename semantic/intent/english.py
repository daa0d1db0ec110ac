"""The classes of words by which a request is parsed."""

from functools import cache
from itertools import takewhile

from semantic.matching.background import Background, is_action_verb
from semantic.matching.words import STOP_WORDS, Phrase, read_rows

from . import english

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
LANGUAGES = _CLASSES["language"]
SELECTORS = _CLASSES["selector"]
"""Small words that say which or how many, and so must not be lost."""
WRAPPERS = _CLASSES["wrapper"]
"""What vendors put around the name of a capability: `StartTranslationJob`."""
LIGHT_VERBS = _CLASSES["light verb"]
"""Verbs whose object says what is wanted: `run OCR`, `make a summary`."""
FETCHING_VERBS = _CLASSES["fetching verb"]
"""Verbs that ask for information, as a question does."""
CONVERTING_VERBS = _CLASSES["converting verb"]
LOOK_UP_VERBS = _CLASSES["look-up verb"] | FETCHING_VERBS
"""Verbs that change nothing, so a question may stand for them."""
CARRIERS = _CLASSES["carrier"]
"""Nouns for whatever is worked on."""
VERBS = _CLASSES["verb"] | LIGHT_VERBS | CONVERTING_VERBS | LOOK_UP_VERBS

PARTICLES = frozenset({"on", "off", "up", "down", "in", "out", "back"})
FUNCTION_WORDS = STOP_WORDS | COURTESIES | DETERMINERS | PRONOUNS | PREPOSITIONS | AUXILIARIES | QUESTION_WORDS


def is_carrier(word: str) -> bool:
    return word in CARRIERS or word.removesuffix("s") in CARRIERS


def core_of(words: Phrase) -> Phrase:
    """The content words before the first preposition, where the details begin."""
    return content_words(tuple(takewhile(lambda word: word not in PREPOSITIONS, words)))


def content_words(words: Phrase) -> Phrase:
    return tuple(word for word in words if word not in FUNCTION_WORDS and not word.isdigit())


@cache
def bundled_background() -> Background:
    return Background()


def is_verb(word: str) -> bool:
    return word in english.VERBS or is_action_verb(word)


def is_change(word: str) -> bool:
    return is_verb(word) and word not in english.LOOK_UP_VERBS
