"""A term's name as words, with its head word and its direction."""

from dataclasses import dataclass

from .words import Phrase, opposite_words, phrase_key, read_rows, stem

GENERIC_WORDS = frozenset(stem for (word,) in read_rows("generic-words.txt") for stem in phrase_key(word))

_AFTER_HEAD = frozenset({"of", "for", "in", "by", "with"})


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    words: Phrase
    stems: Phrase
    language: str
    is_guess: bool = False
    """Whether we cut it out of a name that runs its words together."""

    @property
    def spelt(self) -> Phrase:
        """The word behind each stem."""
        by_stem = {stem(word): word for word in self.words}
        return tuple(by_stem.get(each, each) for each in self.stems)


def head(name: Name) -> int:
    """The position of the head word's stem: `member` in `committee member` and in `member of committee`."""
    for at, word in enumerate(name.words[1:-1], 1):
        if word in _AFTER_HEAD:
            return min(len(phrase_key(" ".join(name.words[:at]))), len(name.stems)) - 1
    return len(name.stems) - 1


def opposition(one: Name, other: Name) -> tuple[str, str] | None:
    """Two opposite words that set the names apart. `text from speech` is no opposite of `speech to text`."""
    ends = direction(one)
    if one.words == other.words or (ends and ends == direction(other)):
        return None
    return opposite_words(one.text, other.text)


def is_reversed(one: Name, other: Name) -> bool:
    """Whether what goes into one comes out of the other, as with `speech to text` and `speech from text`."""
    ends, other_ends = direction(one), direction(other)
    if not (ends and other_ends):
        return False
    (given, made), (other_given, other_made) = ends, other_ends
    return bool((given - made) & (other_made - other_given) or (made - given) & (other_given - other_made))


def direction(name: Name) -> tuple[set[str], set[str]] | None:
    """What goes in and what comes out, where the name says."""
    for at, word in enumerate(name.words[1:-1], 1):
        if word in ("to", "2", "into", "from"):
            before, after = (set(phrase_key(" ".join(part))) for part in (name.words[:at], name.words[at + 1 :]))
            return (after, before) if word == "from" else (before, after)
    return None
