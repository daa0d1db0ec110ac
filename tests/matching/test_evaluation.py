import pytest

from semantic.matching.evaluation import Score, evaluate
from semantic.model import Mapping, Relation, Status


def row(source, target, status="accepted", relation="=", confidence=0.9):
    return Mapping(source, target, Relation(relation), confidence, Status(status))


REFERENCE = [row("a", "A"), row("b", "B"), row("c", "C"), row("d", "D")]
FOUND = [
    row("a", "A"),
    row("a", "A", "review"),
    row("b", "B", "review"),
    row("c", "C", "rejected"),
    row("c", "D", "review"),
    row("e", "E", confidence=0.6),
    row("f", "F", "review", confidence=0.7),
    row("d", "D", relation="<"),
]


def test_figures_and_errors():
    result = evaluate(FOUND, REFERENCE)
    assert (result.overall, result.accepted, result.unscored) == (Score(2, 5, 4), Score(1, 2, 4), 1)
    assert (result.overall.precision, result.overall.recall, result.overall.f1) == pytest.approx((0.4, 0.5, 4 / 9))
    assert [mapping.source for mapping in result.wrong] == ["e", "c", "f"]
    assert [mapping.source for mapping in result.missed] == ["c", "d"]


def test_likely_rows_count_with_the_accepted():
    likely = Mapping("b", "B", status=Status.REVIEW, likely=True)
    assert evaluate([row("a", "A"), likely, row("c", "C", "review")], REFERENCE).accepted == Score(2, 2, 4)


def test_a_reference_may_run_the_other_way():
    assert evaluate(FOUND, [mapping.reversed() for mapping in REFERENCE]) == evaluate(FOUND, REFERENCE)


def test_relations_count_where_the_reference_has_them():
    result = evaluate(
        [row("a", "A", relation="<"), row("b", "B")], [row("a", "A", relation="<"), row("b", "B", relation=">")]
    )
    assert (result.overall, result.unscored) == (Score(1, 2, 2), 0)


def test_nothing_scores_zero():
    score = evaluate([], []).overall
    assert (score.precision, score.recall, score.f1) == (0, 0, 0)


def test_scores_add_up():
    assert Score(1, 2, 3) + Score(10, 20, 30) == Score(11, 22, 33)
