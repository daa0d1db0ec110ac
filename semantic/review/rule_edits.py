"""Rules that a reviewer asks for by pointer, and the folder's files to which a review saves rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from semantic._util.document import read_document, write_text
from semantic._util.yaml_lines import scalar
from semantic.drafting.operation_rules import OperationRules, counterpart_of, suspension_of
from semantic.drafting.rule_options import BLANK
from semantic.drafting.rules_text import written_as
from semantic.errors import Code, SemanticError
from semantic.model import Concept, Json, Rules
from semantic.translator import Pair

from .answers import read_answer, split_answers, with_answers
from .gaps import NewRules, constant_rule, drafted_rule, unmatched_drops
from .rule_warnings import rule_warnings

_JOINING, _SPLITTING = ("join", "template"), ("split", "parse")


@dataclass(frozen=True, slots=True)
class Edited:
    pair: Pair
    added: NewRules
    replaced: list[str]
    """The rules that were taken out, as they were written."""
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class RuleEdits:
    """As the command's options give them."""

    approve: Sequence[str] = ()
    move: Sequence[str] = ()
    drop: Sequence[str] = ()
    constants: Sequence[str] = ()
    drop_unmatched: bool = False
    reply: bool = False

    def __bool__(self) -> bool:
        return bool(self.approve or self.move or self.drop or self.constants or self.drop_unmatched)

    def applied(self, pair: Pair, operation: Concept) -> Edited:
        """It raises unless all fit, and a repeat changes nothing."""
        owner = self._owner(pair, operation)
        asked = [("--approve", text, _approved(owner, text)) for text in self.approve]
        settled = [text for _, text, keys in asked if not keys and "=" in text]
        asked += (("--move", text, _moved(text)) for text in self.move)
        rules = [keys for _, _, keys in asked if keys]
        rules += ({"from": _pointer(each), "drop": True} for each in self.drop)
        rules += (constant_rule(owner, _pointer(to), typed) for to, typed in _halves("--set", self.constants))
        replaced = [written_as(owner.rules, each) for each in owner.replaced_by(rules)]
        if (added := owner.lacking(rules)) or replaced:
            pair = owner.with_rules(rules)
        # A misspelt pointer, which `with_rules` reports, comes before any question about its field.
        for flag, text, keys in asked:
            if keys in added:
                _refuse_open_questions(owner, keys, flag, text)
        owner = self._owner(pair, operation)
        warnings = [f"--approve {text} changed nothing: to replace its rule, use --move" for text in settled]
        warnings += rule_warnings(owner, rules) if added else ()
        if self.drop_unmatched and (drops := unmatched_drops(owner)):
            pair, added = owner.with_rules(drops), added + drops
        return Edited(pair, added, replaced, warnings)

    def _owner(self, pair: Pair, operation: Concept) -> OperationRules:
        if not counterpart_of(pair, operation)[1]:
            if cause := suspension_of(pair, operation):
                raise SemanticError(Code.UNALIGNED_CONCEPT, cause)
            how = f"confirm one in a review, or with `semantic init --pair DIR --operation {operation.name}=NAME`"
            raise SemanticError(Code.UNALIGNED_CONCEPT, f"{operation.name} has no confirmed counterpart; {how}")
        owner = OperationRules.of(pair, operation, reply=self.reply)
        if owner is None:
            raise SemanticError(Code.UNALIGNED_CONCEPT, pair.translator.why_no_reply(operation))
        return owner


def _approved(owner: OperationRules, text: str) -> dict[str, Json]:
    """Empty where rules settle the field already."""
    head, answers = split_answers(text)
    field, sign, typed = head.partition("=")
    if (gap := drafted_rule(owner, _pointer(field))) is None:
        return {}
    keys = gap.keys
    if keys.get("values") == BLANK:
        if not (sign or "values" in answers):
            _refuse_open_questions(owner, {"from": keys["from"], "to": keys["to"]}, "--approve", text)
    elif isinstance(rows := answers.get("values"), dict):
        answers["values"] = keys.get("values", {}) | rows
    elif gap.lacking_rows and keys["values"]:
        how = with_answers("--approve", text, {"values": BLANK})
        detail = f"its table has {gap.lacking_rows}. Add rows with {how}, or give values={{}} to reject those values"
        raise SemanticError(Code.BAD_USAGE, f"the drafted rule is {scalar(keys)}; {detail}")
    keys = keys | answers
    blanks = [key for key, value in keys.items() if value == BLANK or (key, value) == ("values", {})]
    if len(blanks) != bool(sign):
        how = with_answers("--approve", text.replace(head, field, 1), dict.fromkeys(blanks, BLANK))
        remedy = f"complete it with {how}" if blanks else "give no value"
        raise SemanticError(Code.BAD_USAGE, f"the drafted rule is {scalar(gap.keys)}; {remedy}")
    return keys | {key: read_answer(key, typed) for key in blanks}


def _moved(text: str) -> dict[str, Json]:
    [(own, rest)] = _halves("--move", [text])
    theirs, answers = split_answers(rest)
    sources = _pointers(own, answers, _JOINING, "'first,last=name,join= '")
    return {"from": sources, "to": _pointers(theirs, answers, _SPLITTING, "'name=first,last,split= '"), **answers}


def _pointers(text: str, answers: dict[str, Json], keys: tuple[str, str], example: str) -> Json:
    """One, or with one of `keys` several, separated by commas."""
    if "," not in text:
        return _pointer(text)
    if answers.keys().isdisjoint(keys):
        how = f"as in --move {example}. Write any other rule for them in the folder's rules file"
        raise SemanticError(Code.BAD_USAGE, f"the fields {text} need {' or '.join(keys)}, {how}")
    return [_pointer(each.strip()) for each in text.split(",")]


def _refuse_open_questions(owner: OperationRules, keys: dict[str, Json], flag: str, text: str) -> None:
    if questions := owner.questions(keys):
        suggested = {key: value for each in questions for key, value in each.suggested.items()}
        causes = "; ".join(each.cause for each in questions)
        how = f". Answer it with {with_answers(flag, text, suggested)}" if suggested else ""
        if choices := questions[0].choices:
            options = (f"if they are {meaning}: {with_answers(flag, text, each)}" for meaning, each in choices.items())
            how = "".join(f"\n  {each}" for each in options)
        raise SemanticError(
            Code.BAD_USAGE, f"moving {keys['from']} to {keys['to']} leaves a question open: {causes}{how}"
        )


def _pointer(text: str) -> str:
    """A field of the content itself may go without its slash."""
    return text if text.startswith("/") else f"/{text}"


def _halves(flag: str, texts: Sequence[str]) -> list[list[str]]:
    if any("=" not in each for each in texts):
        example = "/title=/subject" if flag == "--move" else "/visibility=private"
        raise SemanticError(Code.BAD_USAGE, f"{flag} takes two parts with = between them, as in {flag} {example}")
    return [each.split("=", 1) for each in texts]


class RulesDestination:
    """It refuses to write over a change that something else has made since the pair was read."""

    def __init__(self, pair: Pair) -> None:
        self._saved = {rules.file: rules.text for rules in _both(pair)}

    def save(self, pair: Pair) -> None:
        for rules in _both(pair):
            if rules.file and rules.text != self._saved[rules.file]:
                held = read_document(rules.file).text() if Path(rules.file).exists() else ""
                if held != self._saved[rules.file]:
                    detail = "something else has changed it, so the last change was not saved; run the command again"
                    raise SemanticError(Code.WOULD_OVERWRITE, detail, rules.file)
                write_text(rules.file, rules.text)
                self._saved[rules.file] = rules.text


def _both(pair: Pair) -> list[Rules]:
    return [each for each in (pair.rules, pair.reply_rules) if each]
