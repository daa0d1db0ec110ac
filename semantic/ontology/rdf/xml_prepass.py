"""One pass through expat, which finds XML's faults with their lines and leaves plain, complete UTF-8 markup.

pyoxigraph alone takes a cut-off file without complaint, reads only UTF-8 and aborts on nested entities.
"""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from semantic import limits
from semantic._util.document import Document
from semantic.errors import Code, SemanticError

from ..warnings import LoadWarnings
from .namespaces import RDF

_LEAD = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_REFERENCE = re.compile(r"&([^#;&\s]+);")
_NEEDS_ESCAPE = re.compile(r'[&<>"\t\n\r]')
_RDF_ATTRIBUTES = frozenset(("about", "ID", "resource", "parseType"))
_INVALID_TOKEN = expat.errors.codes[expat.errors.XML_ERROR_INVALID_TOKEN]
_BARE_AMPERSAND = re.compile(rb"&[\w.:-]*[^;]?\Z")
_CUT_OFF = {expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN}


@dataclass(slots=True)
class Markup:
    root: str = ""
    """The IRI of the root element."""
    uses_rdf: bool = False
    """Whether the root has an attribute such as rdf:about."""
    pieces: list[str] = field(default_factory=list)
    """Tags and texts, without entities, comments or a prologue."""
    lines: list[int] = field(default_factory=list)
    """The line of the file on which each piece was."""


def read_markup(document: Document, warnings: LoadWarnings) -> Markup:
    return _Pass(document, warnings).run()


def _escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"&#{ord(found[0])};", text)


class _Pass:
    def __init__(self, document: Document, warnings: LoadWarnings) -> None:
        self._file, self._warnings = document.name, warnings
        # Blank lines above the XML declaration are an error that harms nothing.
        self._data = _LEAD.sub(b"", document.data, count=1)
        self._lines_skipped = document.data.count(b"\n", 0, len(document.data) - len(self._data))
        self._room = limits.XML_GROWTH * len(self._data) + 2**20
        self._depth = 0
        self._rdf_prefix = ""
        self._entity_sizes: dict[str, int] = {}
        self._markup = Markup()
        self._add_piece, self._add_line = self._markup.pieces.append, self._markup.lines.append
        self._attributes: dict[tuple[str, str], str] = {}
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._entity
        parser.SkippedEntityHandler = lambda name, _: self._unread_entity(name)

    def run(self) -> Markup:
        try:
            self._parser.Parse(self._data, True)
        except expat.ExpatError as error:
            cause = expat.errors.messages[error.code]
            cause = "it ends too soon, as if cut off" if cause in _CUT_OFF else cause
            # The parser stops at the end of what it took for an entity's name.
            before = self._data[: max(self._parser.ErrorByteIndex, 0) + 1][-200:]
            if error.code == _INVALID_TOKEN and _BARE_AMPERSAND.search(before):
                cause = "it has a bare &; write it as &amp;"
            raise self._error(Code.BAD_SYNTAX, f"this is not valid XML: {cause}") from None
        except (ValueError, LookupError) as error:
            raise self._error(Code.BAD_ENCODING, f"its encoding can't be read ({error}); save it as UTF-8") from None
        return self._markup

    def _error(self, code: str, detail: str) -> SemanticError:
        return SemanticError(code, detail, self._file, self._parser.CurrentLineNumber + self._lines_skipped)

    def _write(self, piece: str) -> None:
        self._room -= len(piece)
        if self._room < 0:
            raise self._error(Code.TOO_LARGE, f"its entities make it more than {limits.XML_GROWTH} times as large")
        self._add_piece(piece)
        self._add_line(self._parser.CurrentLineNumber + self._lines_skipped)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._depth:
            self._note_root(name, attributes)
        self._depth += 1
        if self._depth > limits.RDF_XML_DEPTH:
            raise self._error(Code.TOO_DEEP, f"its elements nest more than {limits.RDF_XML_DEPTH} levels deep")
        # Most attributes, such as a datatype, a language or a class's IRI, come many times.
        known = self._attributes if self._depth > 1 else {}
        tag = ["<", name]
        for pair in attributes.items():
            tag.append(known.get(pair) or known.setdefault(pair, self._attribute(*pair)))
        self._write("".join(tag) + ">")

    def _attribute(self, key: str, value: str) -> str:
        """Rewrites what pyoxigraph refuses although RDF/XML allows it or other readers tolerate it."""
        prefix, _, name = key.rpartition(":")
        if name in _RDF_ATTRIBUTES:
            value = value.strip()
            key = f"{self._rdf_prefix}:{name}" if self._rdf_prefix and not prefix else key
        elif (key in ("xml:lang", "xml:base") and not value) or (self._depth == 1 and key == "version"):
            return ""
        return f' {key}="{_escape(value)}"'

    def _end(self, name: str) -> None:
        self._depth -= 1
        self._add_piece(f"</{name}>")
        self._add_line(self._parser.CurrentLineNumber + self._lines_skipped)

    def _text(self, text: str) -> None:
        if "&" in text or "<" in text or ">" in text or "\r" in text:
            text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")
        self._write(text)

    def _note_root(self, name: str, attributes: dict[str, str]) -> None:
        def namespace(qualified: str) -> str:
            return attributes.get(f"xmlns:{qualified.rpartition(':')[0]}".rstrip(":"), "")

        self._rdf_prefix = next((key.partition(":")[2] for key in attributes if attributes[key] == str(RDF)), "")
        self._markup.root = namespace(name) + name.rpartition(":")[2]
        self._markup.uses_rdf = any(":" in key and namespace(key) == str(RDF) for key in attributes)

    def _entity(self, name: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None:
            self._unread_entity(name)
            return
        sizes = self._entity_sizes
        sizes[name] = len(value) + sum(sizes.get(used, 0) for used in _REFERENCE.findall(value))
        if sizes[name] > limits.ENTITY_LENGTH:
            raise self._error(Code.TOO_LARGE, f"the entity {name} expands past {limits.ENTITY_LENGTH} characters")
        if len(sizes) > limits.ENTITIES:
            raise self._error(Code.TOO_LARGE, f"it declares more than {limits.ENTITIES} entities")

    def _unread_entity(self, name: str) -> None:
        cause = "an entity from outside the file is never read, and counts as empty"
        self._warnings.add_unread(cause, f"&{name};", f"entity.{name}")
