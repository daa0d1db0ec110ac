"""Serves the review page's files. They hold no data, so they need no token."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

router = APIRouter(include_in_schema=False)

# Not left to `mimetypes`, which on Windows may call a script plain text.
_MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {path.name: path for path in Path(__file__).with_name("review").iterdir() if path.suffix in _MEDIA_TYPES}
_HEADERS = {
    # With trusted types, the browser itself refuses to make markup out of a string.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> Response:
    return await page_file("index.html")


@router.get("/review/{name}")
async def page_file(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404, "the review page has no such file")
    return FileResponse(_FILES[name], headers=_HEADERS, media_type=_MEDIA_TYPES[_FILES[name].suffix])
