from dataclasses import replace
from functools import cache

import pytest

from bot.services.evaluation import Report
from bot.views.evaluation import message, tables
from bot.views.evaluation.verdict import verdict
from engine.evaluation.plan import Plan
from engine.evaluation.suite import evaluate
from tests.engine.made_up import SCALE, made_up


@cache
def report(*methods, tested=60):
    return Report(evaluate(*made_up(), SCALE, 4, Plan(methods, most_tested=tested)), "club")


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (lambda: report("baseline", "random"), "% closer than the better guess"),
        (lambda: report("baseline", "random"), "No other method did clearly better"),
        (lambda: report("random", "baseline"), "further off than the better guess"),
        (lambda: report("random", "baseline"), "On ratings, baseline did clearly better"),
        (lambda: report("baseline", tested=2), "within noise"),
        (lambda: report("neighbour-vote"), "predicted no ratings"),
        (lambda: report("ubcf:neighbours=1"), "% of the ratings"),
    ],
)
def test_the_verdict_follows_the_figures(found, words):
    assert words in " ".join(verdict(found()))


def test_only_a_difference_within_noise_is_marked():
    found = report("baseline", "0.9*baseline+0.1*baseline", "random").evaluation
    marked = [rmse.startswith("≈") for _, rmse in tables.rows(found, ["rmse"])[1:4]]
    assert marked == [False, True, False]


def test_a_method_keeps_its_row_when_it_scores_nothing_but_not_where_it_has_no_figure():
    found = report("neighbour-vote").evaluation
    nothing = replace(found, table=found.table.assign(precision=0.0, recall=0.0))
    assert tables.rows(nothing, tables.BRIEF)[1] == [
        "neighbour-vote",
        "–",
        "–",
        "0%",
        "0.000",
        "0.000",
    ]
    assert tables.rows(found, ["rmse", "predicted", "true_high"])[1][0] == "guess: mean"


async def test_a_corpus_name_stays_text():
    reply = await message.result(replace(report("neighbour-vote"), source="<script>**@everyone"))
    page = reply.files[-1].content.decode()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert r"\<script\>\*\*@" + "\u200b" in reply.embed.fields[-1].value
