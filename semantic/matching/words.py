"""Identifiers and labels as words and stems."""

import unicodedata
from functools import lru_cache
from threading import Lock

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
