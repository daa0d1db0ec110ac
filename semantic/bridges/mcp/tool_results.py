"""Builds the result of a tool call: the server's own, translated or marked as untranslated, or an error."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from mcp_types import CallToolResult, ContentBlock, TextContent

from semantic.errors import Code
from semantic.model import Concept, Json, Problem, Rules, Verdict
from semantic.rules import DropRule
from semantic.translator import Translator

from ..float_precision import within_doubles

VERDICT_KEY = "semantic-interop/verdict"
UNTRANSLATED_KEY = "semantic-interop/untranslated"

_NOT_JSON = object()
_NOT_TRANSLATED = "The JSON above is in the server's own names and units, and is not translated."
_WITHHELD = TextContent(text="JSON that can't be translated is left out, as it may hold a field that a rule drops.")


def failure(text: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], is_error=True)


def refusal(tool: str, verdict: Verdict, *, structured: bool) -> CallToolResult:
    """Some clients check even an error's structured content against the output schema, so it may have none."""
    result = failure(f"{tool} was not called. Fix this and call again:\n{_lines(verdict.problems)}")
    result.meta = {VERDICT_KEY: verdict.to_dict()}
    if structured:
        result.structured_content = verdict.to_dict()
    return result


def unchanged(result: CallToolResult) -> CallToolResult:
    return result


def marked_untranslated(result: CallToolResult) -> CallToolResult:
    """For a caller whose ontology does not describe this result. The output schema that it sees is the server's."""
    return result.model_copy(update={"meta": {**(result.meta or {}), UNTRANSLATED_KEY: True}})


def as_text(result: CallToolResult) -> CallToolResult:
    """Without structured content, which the caller would read by its own output schema."""
    content, structured = list(result.content), result.structured_content
    if structured is not None and not any(_is_copy(block, structured) for block in content):
        content.append(_text(structured))
    if structured is not None or any(isinstance(_parsed(block), dict | list) for block in content):
        content.append(TextContent(text=_NOT_TRANSLATED))
    return marked_untranslated(result.model_copy(update={"content": content, "structured_content": None}))


@dataclass(frozen=True, slots=True)
class ResultTranslator:
    """Translates the results of one tool for the caller."""

    translator: Translator
    operation: Concept
    request: Json = None
    """The arguments of the call, which rules may read."""

    def __call__(self, result: CallToolResult) -> CallToolResult:
        if result.is_error:
            return as_text(self._showable(result))
        structured = result.structured_content
        if structured is None:
            objects = (each for each in map(_parsed, result.content) if isinstance(each, dict))
            structured = next(objects, None)
        verdict = self._check(structured)
        if verdict.status == "rejected":
            return _untranslatable_result(self._showable(result), verdict)
        content = self._content(result.content, structured, verdict.content)
        return result.model_copy(update={"content": content, "structured_content": verdict.content})

    @property
    def _drops_fields(self) -> bool:
        pair = self.translator.pair
        on_routes = (leg.opposite_rules for each in pair.routes for leg in (each.first, each.second))
        entries = [entry for rules in (pair.reply_rules or Rules(), *on_routes) for entry in rules.entries]
        return any(isinstance(rule, DropRule) for entry in entries if not entry.draft for rule in entry.rules)

    def _showable(self, result: CallToolResult) -> CallToolResult:
        """What may be shown untranslated. Its data could hold a field that a rule drops."""
        if not self._drops_fields:
            return result
        structured = result.structured_content
        prose = [
            block
            for block in result.content
            if not (isinstance(_parsed(block), dict | list) or (structured is not None and _is_copy(block, structured)))
        ]
        if structured is None and len(prose) == len(result.content):
            return result
        return result.model_copy(update={"content": [*prose, _WITHHELD], "structured_content": None})

    def _check(self, structured: Json) -> Verdict:
        if structured is None:
            return Verdict.rejection(Code.MISSING_FIELD, "", "the server declares a structured result, and sent none")
        fields = structured if isinstance(structured, dict) else {"result": structured}
        return within_doubles(self.translator.translate_reply(fields, self.operation, request=self.request))

    def _content(self, blocks: list[ContentBlock], structured: Json, delivered: Json) -> list[ContentBlock]:
        """A result holds its data twice. The copy may be spread over several blocks; prose and media stay."""
        if delivered == structured:
            return blocks
        content: list[ContentBlock] = []
        is_written = False
        for block in blocks:
            other = _parsed(block)
            if other == structured or _is_copy(block, structured):
                if not is_written:
                    bare = other != structured and delivered.keys() == {"result"}
                    content.append(_text(delivered["result"] if bare else delivered))
                is_written = True
            elif isinstance(other, dict) and (verdict := self._check(other)).status != "rejected":
                content.append(_text(verdict.content))
            elif isinstance(other, dict | list):
                content += [_WITHHELD] if self._drops_fields else [block, TextContent(text=_NOT_TRANSLATED)]
            else:
                content.append(block)
        return content


def _untranslatable_result(result: CallToolResult, verdict: Verdict) -> CallToolResult:
    lead = (
        "The call ran, so do not repeat it to get a result. Its result can't be translated:\n"
        f"{_lines(verdict.problems)}\nWhat follows is the server's own answer."
    )
    own = as_text(result)
    meta = {**(own.meta or {}), VERDICT_KEY: verdict.to_dict()}
    return CallToolResult(content=[TextContent(text=lead), *own.content], is_error=True, _meta=meta)


def _is_copy(block: ContentBlock, structured: Json) -> bool:
    """Servers wrap a result that is no object as `result`, and write it, or each of its items, as text."""
    if not isinstance(block, TextContent):
        return False
    bare = structured["result"] if isinstance(structured, dict) and structured.keys() == {"result"} else structured
    copies = [structured, bare, *(bare if isinstance(bare, list) else ())]
    return block.text in copies or _parsed(block) in copies


def _parsed(block: ContentBlock) -> Json:
    try:
        return json.loads(block.text) if isinstance(block, TextContent) else _NOT_JSON
    except (ValueError, RecursionError):
        return _NOT_JSON


def _text(value: Json) -> TextContent:
    return TextContent(text=value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _lines(problems: Iterable[Problem]) -> str:
    return "\n".join(f"- {each}" for each in problems)
