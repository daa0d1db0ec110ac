"""Whether a field's words say that its temperature is a difference: 10 °C of warming is 18 °F, not 50."""

import re
from enum import Enum
from functools import lru_cache

_WORD = re.compile(r"[Δ±]|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CHANGE = (
    "(?:δ|delta|diff|difference|differential|rise|drop|change|increase|decrease|increment|decrement|offset|tolerance"
    "|deviation|hysteresis|deadband|dead band|deadzone|dead zone|margin|spread|swing|anomaly|anomalies|uncertainty"
    "|accuracy|step|step size|interval|drift|adjustment|adjust|correction|bias|error|gap|shift|variation|fluctuation"
    "|amplitude|resolution|precision|overshoot|undershoot|superheat|subcooling|gain|loss|lift|reduction|warming"
    "|stddev|stdev|std|sigma|rmse|headroom|depression|excursion|departure|discrepancy|nudge|bump|by)s?"
)
_PERHAPS = (
    "(?:range|span|band|variance|boost|setback|trim|calibration|compensation|relative|fall|raise|reduce|approach"
    "|sensitivity|allowance|slack|leeway|jitter|noise|residual|excess|droop)"
)
_HEAT = "(?:t|temp|temperature)"
_UNIT = "(?: in)?(?: (?:deg|degs|degrees?))?(?: (?:c|f|k|celsius|fahrenheit|kelvin|centigrade))?"
_BOUND = "(?: (?:max|min|maximum|minimum|limit|threshold|upper|lower|high|low|up|down|value|amount|allowed))*"
# The word must be what the name is about: `drop_off_temp`, `oil_change_temp` and `temp_at_drop` are readings.
_NAME = re.compile(
    rf"(?!.*\b(?:at|after|before|during|on|per|with|for) )(?:.* )?{_CHANGE}{_BOUND}{_UNIT}"
    rf"|(?:.* )?(?:(?:δ|delta|diff|differential) {_HEAT}|{_CHANGE} (?:in|of|between))(?: .*)?"
    rf"|(?:.* )?{_HEAT} {_CHANGE} (?:across|over|above|below|from|per|during|at|after|on|for|limit|max|min)(?: .*)?"
    r"|(?:.* )?degrees (?:above|below|over|under|warmer|cooler|colder|hotter)(?: .*)?"
)
_OPENING = re.compile(
    r"(?:(?:the|a|an|max|min|maximum|minimum|allowed|allowable|permitted|acceptable|largest|sensor) )*"
    rf"(?:{_HEAT} {_CHANGE}"
    rf"|(?!by|step){_CHANGE}(?= (?:in|of|from|between|to|applied|added|around)\b|$))\b(?! (?:off|point))"
)
_PHRASE = re.compile(
    r"±|\b(?:by (?:this|that|how) (?:much|many|amount)|how (?:much|far) "
    r"|(?:amount|degrees) (?:by which|to (?:add|raise|lower))"
    r"|(?:added to|subtracted from|plus or minus)|(?:warmer|cooler|colder|hotter) than"
    r"|degrees(?: \w+)? (?:above|below|over|under) (?!which|zero))"
)
_ABOUT_A_READING = re.compile(rf"(?:\w+ ){{0,2}}(?:{_HEAT}|setpoint)\b(?!.* by )")
_PERHAPS_IN_NAME = re.compile(rf"(?:{_CHANGE}|{_PERHAPS}) {_HEAT}{_UNIT}|(?:.* )?{_PERHAPS}{_UNIT}")
_PERHAPS_IN_PROSE = re.compile(
    rf"^(?:\w+ ){{0,3}}(?!by){_CHANGE}\b(?! (?:off|point|the)\b)"
    r"|\b(?:relative to|compared (?:to|with)|minus|difference between)\b"
    r"|\b(?:above|below|over|under) (?:the )?(?:ambient|setpoint|set point|target|baseline|normal|average|room)\b"
    r"|\b(?:raise|lower|increase|decrease|reduce|adjust|warm|cool|heat|shift|change)s?\b.* by\b"
)
_NAMES_A_READING = re.compile(
    r"\b(?:setpoint|set point|target|reference|current|ambient|actual|measured|absolute|baseline|from|to|new|old"
    r"|start|end|initial|final|before|after|reading)\b"
)
_ONLY_AN_AMOUNT = re.compile(rf"(?:amount|value|degrees|deg|{_HEAT}){_UNIT}")
_ADJUSTS = re.compile(r"\b(?:raise|lower|increase|decrease|reduce|adjust|bump|nudge|offset|shift|boost|calibrate)\b")
# An object with one of these names may as well hold readings: the steps of a recipe, the two ends of an interval.
_HOLDS_EITHER = re.compile(r"\b(?:step|interval|change|drop|error|shift|lift|departure|excursion|adjustment)s?$")


class Sense(Enum):
    READING = "reading"
    DIFFERENCE = "difference"
    UNCLEAR = "unclear"


@lru_cache(maxsize=4096)
def temperature_sense(
    names: tuple[str, ...], description: str, outer: tuple[tuple[str, str], ...] = (), message: str = ""
) -> Sense:
    """`outer` has the name and description of each enclosing object, and `message` names the concept that holds it."""
    spelt = [_words(name) for name in names]
    if _says_difference(spelt, description):
        return Sense.DIFFERENCE
    names_a_reading = any(map(_NAMES_A_READING.search, spelt))
    for name, text in outer:
        if _says_difference([_words(name)], text):
            return Sense.UNCLEAR if names_a_reading or _HOLDS_EITHER.search(_words(name)) else Sense.DIFFERENCE
    holder = _words(message)
    is_adjusted = (_ADJUSTS.search(holder) or _NAME.fullmatch(holder)) and any(map(_ONLY_AN_AMOUNT.fullmatch, spelt))
    may_be = is_adjusted or any(map(_PERHAPS_IN_NAME.fullmatch, spelt)) or _PERHAPS_IN_PROSE.search(_words(description))
    return Sense.UNCLEAR if may_be else Sense.READING


def _says_difference(names: list[str], description: str) -> bool:
    opening = _words(re.split(r"[.\n]", description, maxsplit=1)[0])
    if any(map(_NAME.fullmatch, names)) or _OPENING.match(opening):
        return True
    # A reading's description may go on to say how exact it is, or what is added to it.
    return bool(_PHRASE.search(opening)) and not _ABOUT_A_READING.match(opening)


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text[:200])).lower()
