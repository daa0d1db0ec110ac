"""Compiles a .proto file with protoc, which sees only the files that were named and Google's own."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from semantic import limits
from semantic._util.document import Document
from semantic.errors import Code, SemanticError

_IMPORT = re.compile(r"""\bimport\s+(?:\w+\s+)?["'](\w[\w./-]*)["']""", re.ASCII)
_ERROR = re.compile(r"^(?P<file>.+?):(?P<line>\d+):\d+: (?!warning:)(?P<cause>.*)", re.MULTILINE)
_MISSING = re.compile(r'Import "(.*)" was not found or had errors\.')
_COMMON_PACKAGES = ("google.api", "google.rpc", "google.type")
_UNIMPORTED = "given.proto"


def compile_proto(document: Document, imports: Sequence[Document]) -> tuple[FileDescriptorSet, dict[str, str]]:
    """The descriptors, of which the document's is the last; and each given file's name by its name among them."""
    files = _by_import_path(document, imports)
    with TemporaryDirectory() as folder:
        # The files are stored under numbers, so that no name from a file becomes a path.
        stored = {f"{number}.proto": each for number, each in enumerate(files.values())}
        for name, each in stored.items():
            Path(folder, name).write_bytes(each.text().encode())
        paths = [*(f"-I{path}={name}" for path, name in zip(files, stored, strict=True)), *_common_paths()]
        options = ["--include_imports", "--include_source_info", "--retain_options", "--descriptor_set_out=out"]
        command = [sys.executable, "-m", "grpc_tools.protoc", *paths, *options, _UNIMPORTED]
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=limits.PROTOC_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            detail = f"protoc took more than {limits.PROTOC_SECONDS} s to read it"
            raise SemanticError(Code.TOO_LARGE, detail, document.name) from None
        if done.returncode:
            raise _error(done.stderr.decode(errors="replace"), files | stored, document)
        descriptors = FileDescriptorSet.FromString(Path(folder, "out").read_bytes())
    return descriptors, {path: each.name for path, each in files.items()}


def _by_import_path(document: Document, imports: Sequence[Document]) -> dict[str, Document]:
    files, waiting = {_UNIMPORTED: document}, [document]
    for importer in waiting:
        for path in _IMPORT.findall(importer.text()):
            if path not in files and (found := _named(path, imports, importer)):
                files[path] = found
                waiting.append(found)
    return files


def _named(path: str, imports: Sequence[Document], importer: Document) -> Document | None:
    """The file whose own path ends most like the import's. An upload keeps only its last step."""
    steps = path.split("/")
    for length in range(len(steps), 1 if path.startswith("google/") and len(steps) > 1 else 0, -1):
        found = {each.data: each for each in imports if re.split(r"[/\\]", each.name)[-length:] == steps[-length:]}
        if len(found) > 1:
            detail = f"several of the imports may be {path}; give them by paths that end as the imports do"
            raise SemanticError(Code.BAD_SCHEMA, detail, importer.name)
        if found:
            return found.popitem()[1]
    return None


def _common_paths() -> Iterator[str]:
    for package in _COMMON_PACKAGES:
        spec = find_spec(package)
        for folder in (spec.submodule_search_locations or ()) if spec else ():
            yield f"-I{package.replace('.', '/')}={folder}"


def _error(output: str, files: dict[str, Document], document: Document) -> SemanticError:
    found = _ERROR.search(output)
    if found is None:
        return SemanticError(Code.BAD_SYNTAX, f"protoc can't read it: {output.strip()[-300:]}", document.name)
    file, line = files[found["file"]].name if found["file"] in files else found["file"], int(found["line"])
    if missing := _MISSING.fullmatch(found["cause"].strip()):
        detail = f"it imports {missing[1][:200]}, and nothing is fetched; name that file as an import"
        return SemanticError(Code.BAD_SCHEMA, detail, file, line)
    return SemanticError(Code.BAD_SYNTAX, found["cause"].strip().replace(_UNIMPORTED, document.name)[:500], file, line)
