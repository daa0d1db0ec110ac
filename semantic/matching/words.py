"""Turns text into words, stems and phrase keys, with the bundled lists of abbreviations, opposites and credentials."""

import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise, product
from threading import Lock
from typing import NamedTuple

import regex
import Stemmer

Phrase = tuple[str, ...]

_WORD = regex.compile(
    r"""
      [\p{Han}\p{Hiragana}\p{Katakana}]     # scripts without spaces: a character stands for a word
    | \p{Lu}{2,}s(?!\p{Ll})                 # URLs
    | \p{Lu}+(?!\p{Ll})                     # the HTTP of HTTPServer
    | \p{Lu}?[\p{Ll}\p{M}]+
    | [[\p{L}\p{M}]--[\p{Lu}\p{Ll}\p{Han}\p{Hiragana}\p{Katakana}]]+
    | \p{N}+
    """,
    regex.VERBOSE | regex.VERSION1,
)
_ACCENT = regex.compile(r"(?<=\p{Latin}|\p{Greek})\p{Mn}+")
_POSSESSIVE = regex.compile(r"(?<=\p{L})['’]s\b")

STOP_WORDS = frozenset(
    "a an and are as at be been by for from has have in into is it its of on or that the this to was which with".split()  # noqa: SIM905
)
# At either end of a name these change its meaning: `log in`, `created by`, `to language`.
_PARTICLES = frozenset({"at", "by", "from", "in", "on", "to"})
_NEGATING_PREFIXES = ("un", "de", "dis", "non")
# These negate a few words and merely begin many (`input`, `import`), so they are trusted before long ones only.
_DOUBTFUL_PREFIXES = ("in", "im")
_NEGATIONS = frozenset({"no", "non", "not", "without", "never"})
# Elsewhere these are no secrets: `max_tokens`, `page_token`, `gpio_pin`.
_SECRETS_ALONE = frozenset({"token", "pin", "auth", "authorization"})

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = Lock()  # PyStemmer's objects are not thread-safe.


def split_words(text: str) -> Phrase:
    """The words of a name or sentence, in lower case and without accents.

    >>> split_words("maxHTTPRetries_v2")
    ('max', 'http', 'retries', 'v', '2')
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return tuple(word.casefold() for word in _WORD.findall(_POSSESSIVE.sub("", text)))


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def stems(text: str) -> Phrase:
    """The stems of the words that carry meaning, in order. A name of stop words alone, such as `to`, keeps them."""
    words = split_words(text)
    return tuple(stem(word) for word in [word for word in words if word not in STOP_WORDS] or words)


def read_rows(file_name: str) -> list[list[str]]:
    lines = (files("semantic._data") / file_name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def words_of(text: str) -> Phrase:
    """Its words with abbreviations spelt out, in American spelling."""
    spelt_out = _expansions()
    return tuple(part for word in split_words(text) for part in spelt_out.get(word, (word,)))


def is_abbreviation(word: str) -> bool:
    return word in _expansions()


def phrase_key(text: str) -> Phrase:
    """The form under which a name is looked up.

    >>> phrase_key("msgColours"), phrase_key("logged_in")
    (('messag', 'color'), ('log', 'in'))
    """
    return tuple(map(stem, _meaningful(words_of(text))))


def _meaningful(words: Phrase) -> Phrase:
    ends = (0, len(words) - 1)
    kept = (word for at, word in enumerate(words) if word not in STOP_WORDS or (word in _PARTICLES and at in ends))
    return tuple(kept) or words


def opposite_words(first: str, second: str) -> tuple[str, str] | None:
    """A word that only the first name has, and its opposite that only the second has."""
    (whole, meaningful), (other_whole, other_meaningful) = _stemmed(first), _stemmed(second)
    # An inner particle counts only as the sole difference: `ship_from_city`, but not `text_from_image`.
    differ_more = len(whole.by_stem.keys() ^ other_whole.by_stem.keys()) > 2
    names = (meaningful, other_meaningful) if differ_more else (whole, other_whole)
    left, right = names[0].by_stem, names[1].by_stem
    for one, other in product(sorted(left.keys() - right), sorted(right.keys() - left)):
        if (one, other) in _opposites() or negates(one, other) or negates(other, one):
            return left[one], right[other]
    if names[0].is_negated != names[1].is_negated and left.keys() & right:
        return " ".join(names[0].words), " ".join(names[1].words)
    return None


class _Stemmed(NamedTuple):
    words: Phrase
    by_stem: dict[str, str]
    is_negated: bool


@lru_cache(maxsize=2**14)
def _stemmed(text: str) -> tuple[_Stemmed, ...]:
    """All its words, and those that carry meaning. Cached, since each name is compared with many."""
    every = words_of(text)
    return tuple(
        _Stemmed(words, {stem(word): word for word in words}, _is_negated(words))
        for words in (every, _meaningful(every))
    )


@lru_cache(maxsize=2**14)
def opposites_of(stemmed: str) -> frozenset[str]:
    return frozenset(other for one, other in _opposites() if one == stemmed)


def negates(longer: str, root: str) -> bool:
    if not longer.endswith(root):
        return False
    prefix = longer.removesuffix(root)
    return (prefix in _NEGATING_PREFIXES and len(root) > 2) or (prefix in _DOUBTFUL_PREFIXES and len(root) > 4)


def _is_negated(words: Phrase) -> bool:
    """In `order_no` and `no_of_guests`, the word stands for `number`."""
    return any(word in _NEGATIONS and following != "of" for word, following in pairwise(words))


def is_credential(text: str) -> bool:
    words = tuple(word.removesuffix("s") for word in words_of(text))
    if text.casefold() in _SECRETS_ALONE:
        return True
    return any(words[start : start + size] in _credentials() for size in (1, 2) for start in range(len(words)))


@cache
def _expansions() -> dict[str, Phrase]:
    table = {short: tuple(long.split()) for short, long in read_rows("abbreviations.tsv")}
    for british, american in read_rows("spellings.tsv"):
        table[british] = (american,)
        table[british + "s"] = (american + "s",)
        for ending in ("ed", "ing"):
            table[british.removesuffix("e") + ending] = (american.removesuffix("e") + ending,)
    return table


@cache
def _opposites() -> frozenset[tuple[str, str]]:
    pairs = [(stem(one), stem(other)) for one, other in read_rows("opposites.tsv")]
    return frozenset(pairs + [(other, one) for one, other in pairs])


@cache
def _credentials() -> frozenset[Phrase]:
    phrases = (phrase for (phrase,) in read_rows("credentials.txt"))
    return frozenset(tuple(word.removesuffix("s") for word in phrase.split()) for phrase in phrases)
