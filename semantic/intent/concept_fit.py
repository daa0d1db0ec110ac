"""Compares a request with one concept, word by word."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from semantic.matching.background import Link, is_action_verb
from semantic.matching.embeddings import Embedder
from semantic.matching.words import Phrase, opposite_words, stem, words_of

from . import english
from .concept_index import ConceptEntry
from .english import bundled_background, content_words, is_change, is_verb
from .request_parser import ParsedRequest

_LINKS = {Link.SAME: 1.0, Link.NARROWER: 0.85, Link.BROADER: 0.5, Link.RELATED: 0.6, None: 0.0}
_MEDIA = ("image", "audio", "video")
_SAME_THING, _LIKE_THING = 0.75, 0.5
_SAME_DETAIL, _CLEARLY = 0.6, 0.3


class WordSimilarity:
    """Between a word of one request and the words of its candidates, from 0 to 1."""

    def __init__(self, request: ParsedRequest, entries: list[ConceptEntry], embedder: Embedder | None) -> None:
        self._vectors = {}
        asked = [*dict.fromkeys([*content_words(request.words), *request.verb[:1]])]
        if embedder and asked:
            offered = [*dict.fromkeys(word for entry in entries for word in entry.vocabulary)]
            self._vectors = dict(zip(offered, embedder.embed(offered), strict=True))
            self._vectors.update(zip(asked, embedder.embed_unsaved(asked), strict=True))

    def best(self, word: str, others: Iterable[str]) -> float:
        return max((self._between(word, other) for other in others), default=0.0)

    def _between(self, word: str, other: str) -> float:
        if stem(word) == stem(other):
            return 1.0
        linked = _LINKS[bundled_background().link((stem(word),), (stem(other),))]
        if word not in self._vectors or other not in self._vectors:
            return linked
        # Opposites and rivals lie as near as synonyms do, so the model alone never makes two words the same.
        return max(linked, min(float(self._vectors[word] @ self._vectors[other]), 0.8))


class ConceptFit:
    """How well a request fits one concept."""

    def __init__(self, request: ParsedRequest, entry: ConceptEntry, similarity: WordSimilarity) -> None:
        self.request, self.entry, self._similarity = request, entry, similarity
        self._said = (*content_words(request.words), *request.verb)
        self.asks_for_information = not request.verb or (
            request.verb[0] in english.FETCHING_VERBS and request.verb[1:] in ((), ("up",), ("out",))
        )
        """Whether the request asks for information."""
        covers = [[self._cover(word) for word in _required_words(name)] for name in entry.names if name]
        self.named = max((min(each) + sum(each) / len(each) for each in covers), default=0.0) / 2
        """How fully the request says one of the concept's names."""

    def _cover(self, word: str) -> float:
        """How nearly the request says a word of the concept's."""
        if stem(word) in self.request.implied:
            return 1.0
        if word in english.PARTICLES:
            return 0.0
        is_implied = self.asks_for_information and word in english.FETCHING_VERBS
        return max(self._similarity.best(word, self._said), 0.8 if is_implied else 0.0)

    @property
    def coverage(self) -> float:
        """How well the concept's words account for the request's."""
        words = [word for word in content_words(self.request.words) if not english.is_carrier(word)]
        return sum(self._similarity.best(word, self.entry.vocabulary) for word in words) / (len(words) or 1)

    @cached_property
    def accounts(self) -> dict[str, float]:
        """How well the concept accounts for each word that says what is asked."""
        request = self.request
        aside = {*request.verb, *request.names, *english.LANGUAGES, *english.VAGUE_TIMES, *english.AMOUNTS}
        words = [word for word in content_words(request.words) if word not in aside]
        accounts = {word: self.explains_thing((word,)) for word in words}
        for phrase in (pair for pair in pairwise(words) if self.explains_thing(pair) == 1):
            accounts.update(dict.fromkeys(phrase, 1.0))
        return accounts

    def outdoes(self, rival: "ConceptFit") -> bool:
        """Whether it has a word of the request that the rival lacks, and the rival has none that it lacks."""
        pairs = [(own, rival.accounts[word]) for word, own in self.accounts.items()]
        if not self.asks_for_information:
            pairs.append((self.explains_verb(), rival.explains_verb()))
        has_more = any(own >= _SAME_THING and theirs <= own - _CLEARLY for own, theirs in pairs)
        return has_more and all(theirs <= max(own, _LIKE_THING) for own, theirs in pairs)

    @property
    def has_other_effect(self) -> bool:
        """Whether the request reads and the concept changes something, or the other way round."""
        if self.asks_for_information:
            return self.entry.changes
        return self.entry.only_reads and is_change(self.request.verb[0]) and self.explains_verb() < 1

    def explains_verb(self) -> float:
        plain = ((verb,) for verb in english.PHRASAL_VERBS.get(self.request.verb, ()))
        return max(self._explains(verb, self.entry.verbs) for verb in (self.request.verb, *plain))

    def explains_thing(self, words: Phrase) -> float:
        """A thing may also be one of the concept's fields, or a word such as `file` for whatever it works on."""
        fields = (word for own in self.entry.concept.fields for word in words_of(own.name))
        own = (*self.entry.vocabulary, *fields)
        takes_content = self.entry.only_reads or any(map(english.is_carrier, own))
        if len(words) == 1 and english.is_carrier(words[0]) and takes_content:
            return 1.0
        # The verb must not explain the object: `toilet` is close to `flush`, but does not fit `flush cache`.
        verb = {*map(stem, self.request.verb)} - {*map(stem, words)}
        return self._explains(words, tuple(word for word in own if stem(word) not in verb))

    def _explains(self, words: Phrase, own: Phrase) -> float:
        """How well some of the concept's words account for a word or phrase of the request."""
        stems = {*map(stem, own)}
        synonyms = bundled_background().synonyms(tuple(map(stem, words)))
        # The words of `speech to text` are those of `text to speech`, so a longer synonym must stand in one text.
        texts = [tuple(map(stem, text)) for text in (*self.entry.names, words_of(self.entry.description))]
        if any(stems.issuperset(each) and (not each[1:] or _in_order(each, texts)) for each in synonyms):
            return 1.0
        return min((self._similarity.best(word, own) for word in content_words(words)), default=0.0)

    @cached_property
    def opposition(self) -> tuple[str, str] | None:
        """A word of the request, and its opposite in the concept's name; or two media, where they share none."""
        unsaid = [word for word in _required_words(self.entry.own_names[0]) if self._cover(word) < 1]
        if opposed := opposite_words(" ".join(self._said), " ".join(unsaid)):
            return opposed
        asked, offered = _media(self._said), _media(self.entry.vocabulary)
        return (min(asked), min(offered)) if asked and offered and not asked & offered else None

    @property
    def other_medium(self) -> str | None:
        """The image, audio or video of a request, where the concept speaks only of text."""
        is_for_text = "text" in self.entry.vocabulary and not _media(self.entry.vocabulary)
        return min(_media(self._said), default=None) if is_for_text else None

    @property
    def substitution(self) -> tuple[str, str] | None:
        """Two words that qualify one noun differently, as in `water usage` for `energy usage`."""
        if self.named == 1:
            return None
        # A description's first word is its verb.
        pairs = (*pairwise(words_of(self.entry.description)[1:]), *pairwise(self.entry.own_names[0]))
        qualifiers = {stem(noun): word for word, noun in pairs if len(content_words((word, noun))) == 2}
        for word, noun in pairwise(self.request.words):
            own = qualifiers.get(stem(noun))
            if not own or is_verb(own) or not content_words((word,)) or word in self.request.verb:
                continue
            if self._cover(own) < _SAME_THING and self.explains_thing((word,)) < _SAME_THING:
                return word, own
        return None

    @property
    def has_other_object(self) -> bool:
        """Whether the concept's object is only an aside, as in `delete the link from the email` for `delete email`."""
        request = self.request
        if not request.object or self._says_name():
            return False
        cores = [english.core_of(words) for words in (*self.entry.names, words_of(self.entry.description))]
        alike = [core for core in cores if self._similarity.best(request.verb[0], core[:1]) == 1]
        nouns = [noun for core in alike for noun in core[1:]]
        in_object = max(self._similarity.best(word, nouns) for word in request.object)
        if any(self._cover(noun) == 1 for noun in nouns):
            return in_object < _SAME_THING
        # To `read this scan` is to read its text, but to `delete this record` is not to remove its names.
        is_input = self.entry.only_reads and request.object[-1] in request.handed
        return bool(nouns) and in_object < _LIKE_THING and not is_input

    def _says_name(self) -> bool:
        """Whether its verb and its object are those of the concept's name, as in `book a demo` for `schedule demo`."""
        name, request = english.core_of(self.entry.own_names[0]), self.request
        has_object = stem(request.object[-1]) in map(stem, name[1:][-1:])
        return has_object and self._similarity.best(request.verb[0], name[:1]) >= _SAME_THING

    @property
    def other_detail(self) -> Phrase:
        """A phrase that stands where the concept has another, as `as PDF` does for `saves them as CSV`."""
        own = english.details_of(words_of(self.entry.description))
        for preposition, phrase in english.details_of(self.request.words).items():
            if preposition in own and not all(map(english.is_carrier, own[preposition])):
                accounts = [self.accounts[word] for word in phrase if word in self.accounts]
                if accounts and max(accounts) < _SAME_DETAIL:
                    return phrase
        return ()

    @property
    def has_other_goal(self) -> bool:
        """Whether the request asks for another result, as `convert it to Word` does of `convert to PDF`."""
        goal = _goal(self.request.words)
        if not goal:
            return False
        if not _goal(self.entry.own_names[0]):
            is_result = "into" in self.request.words and not self.entry.changes and english.LANGUAGES.isdisjoint(goal)
            return is_result and max(self.explains_thing((word,)) for word in goal) < _LIKE_THING
        own = [word for words in (*self.entry.names, words_of(self.entry.description)) for word in _goal(words)]
        return max(self._similarity.best(word, own) for word in goal) < _SAME_THING

    @property
    def runs_backwards(self) -> bool:
        """Whether the request starts from what the concept ends with, as `PDF to Word` does for `convert to PDF`."""
        start, end = _ends(self.request.words)
        converts = not english.CONVERTING_VERBS.isdisjoint(self.request.verb)
        for words in (*self.entry.names, words_of(self.entry.description)):
            takes, gives = _ends(words)
            starts_wrong = start & (gives - takes)
            ends_wrong = converts and end & takes and not start & takes
            if end and gives and not end & (gives - takes) and (starts_wrong or ends_wrong):
                return True
        return False


def _in_order(stems: Phrase, texts: list[Phrase]) -> bool:
    return any(all(each in rest for each in stems) for rest in map(iter, texts))


def _media(words: Phrase) -> set[str]:
    """Which of image, audio and video the words name. The model holds them nearly alike."""
    link, kinds = bundled_background().link, (Link.SAME, Link.NARROWER)
    return {medium for medium in _MEDIA for word in words if link((stem(word),), (stem(medium),)) in kinds}


def _required_words(name: Phrase) -> Phrase:
    """The words of a name that a request must say, with the `on` of `turn on`."""
    kept = tuple(word for word in name if word not in english.FUNCTION_WORDS or word in english.PARTICLES)
    return kept or name


def _ends(words: Phrase) -> tuple[set[str], set[str]]:
    """The stems of what something starts from, and of its goal. To `make audio from text` starts from text."""
    if words and stem(words[0]) in map(stem, english.MAKING_VERBS) and "from" in words:
        at = words.index("from")
        return {*map(stem, content_words(words[at:]))}, {*map(stem, content_words(words[1:at]))}
    return {*map(stem, content_words(words[: _turning_point(words)]))}, {*map(stem, _goal(words))}


def _goal(words: Phrase) -> Phrase:
    return content_words(words[_turning_point(words) :])


def _turning_point(words: Phrase) -> int:
    """The place of the last `to` or `into` that no verb follows."""
    pairs = enumerate(pairwise(words))
    places = (at for at, (word, following) in pairs if word in ("to", "into") and not is_action_verb(following))
    return max(places, default=len(words))
