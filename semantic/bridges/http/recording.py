"""Appends calls and replies to a file as examples, without credentials."""

import logging
import os
from dataclasses import replace
from os import PathLike, fspath

from semantic.errors import Code, SemanticError
from semantic.matching.words import is_credential
from semantic.model import Json, Verdict
from semantic.model.secrets import masked
from semantic.pair_files.examples import Example, dump_examples

from ..credentials import REDACTED, Secrets
from .exchange import Exchange

log = logging.getLogger(__name__)


class Recorder:
    """A new file can be read only by its owner, since it holds the content of calls."""

    def __init__(self, path: str | PathLike[str], secrets: Secrets) -> None:
        self._secrets = secrets
        try:
            self._file = open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
            if self._file.seekable() and self._file.tell():
                self._file.seek(-1, os.SEEK_END)
                self._file.write(b"" if self._file.read(1) == b"\n" else b"\n")
        except OSError as error:
            cause = (error.strerror or str(error)).lower()
            raise SemanticError(Code.UNWRITABLE_FILE, f"it can't be written: {cause}", fspath(path)) from None

    def close(self) -> None:
        self._file.close()

    def add(self, example: Example, verdict: Verdict, exchange: Exchange) -> None:
        """A failure to record is logged, and never fails the call."""
        contents = example.source, masked(verdict.content), example.request
        named = [text for content in contents for text in _credentials_in(content)]
        secrets = Secrets([*self._secrets.values, *exchange.callers_secrets().values, *named])
        source, target, request = (_without(set(named), secrets.redact_json(content)) for content in contents)
        example = replace(example, source=source, target=target, request=request, rejected=bool(verdict.problems))
        try:
            self._file.write(dump_examples([example]).encode())
        except (OSError, UnicodeError, SemanticError) as error:
            cause = getattr(error, "strerror", None) or "it holds bytes that are not text"
            log.warning("not-recorded", extra={"operation": example.concept, "cause": cause})


def _credentials_in(content: Json, is_secret: bool = False) -> list[str]:
    """The text below each key that names a credential, such as `password`."""
    if isinstance(content, dict):
        return [
            text for key, each in content.items() for text in _credentials_in(each, is_secret or is_credential(key))
        ]
    if isinstance(content, list):
        return [text for each in content for text in _credentials_in(each, is_secret)]
    # A placeholder for a variable of the environment stays, for `semantic test` to fill in.
    return [content] if is_secret and isinstance(content, str) and content and not content.startswith("${") else []


def _without(values: set[str], content: Json) -> Json:
    """For credentials that are too short to be looked for inside other text."""
    if isinstance(content, dict):
        return {key: _without(values, each) for key, each in content.items()}
    if isinstance(content, list):
        return [_without(values, each) for each in content]
    return REDACTED if isinstance(content, str) and content in values else content
