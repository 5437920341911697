"""What an evaluation means, and how it was made, in plain sentences."""

import pandas as pd

from bot.services.evaluation import Report, Subject
from bot.views.text import count, listing
from engine.evaluation.bootstrap import Estimate
from engine.evaluation.metrics import HEADLINE
from engine.evaluation.plan import HYBRID
from engine.evaluation.splits import Protocol
from engine.evaluation.suite import AVERAGE, OWN_AVERAGE, Evaluation

_WHO = {
    Subject.RATERS: "these raters",
    Subject.MEMBERS: "this server's members",
    Subject.SHARING_MEMBERS: "the members who share here",
    Subject.CORPUS_INSTEAD: "the corpus's raters",
}
_TOO_FEW = (
    "This server has too few ratings to judge by: that takes five members, or three who share, "
    "and about a hundred ratings{more}. So this is a report on the public corpus."
)


def gap(row: pd.Series, figure: str) -> Estimate:
    """Return how far a method's figure is above the reference method's."""
    return Estimate(row[f"{figure}_gap"], row[f"{figure}_gap_margin"])


def verdict(report: Report) -> list[str]:
    """Say how good the first method is. No sentence holds anybody's own text."""
    found = report.evaluation
    more = {
        Protocol.BY_TIME: ", with both early and recent ones from each member",
        Protocol.GIVEN_N: f", with over {found.plan.given} from each member",
    }.get(found.plan.protocol, "")
    opening = [_TOO_FEW.format(more=more)] if report.subject is Subject.CORPUS_INSTEAD else []
    sentences = [*_on_ratings(found, _WHO[report.subject]), _on_ranges(found), _on_picks(found)]
    return [*opening, *filter(None, [*sentences, _on_rivals(found)])]


def _name(found: Evaluation) -> str:
    return "Matinee" if found.reference == HYBRID else found.reference


def _on_ratings(found: Evaluation, who: str) -> list[str]:
    table = found.table
    row, unit = table.iloc[0], "stars" if found.scale[1] == 5 else "points"
    if pd.isna(row.mae):
        return [f"For {who}, {_name(found)} predicted no ratings."]
    margin = "" if pd.isna(row.mae_margin) else f", give or take {row.mae_margin:.2f}"
    share = "" if row.predicted > 0.995 else f" It predicted {row.predicted:.0%} of the ratings."
    # The guesses are measured on the ratings that the method predicted.
    average, own = gap(table.loc[AVERAGE], "mae"), gap(table.loc[OWN_AVERAGE], "mae")
    lead = min(average, own)
    if not lead.beyond_noise:
        outcome = "The difference from the better guess is within noise"
    else:
        size = f"{abs(lead.value) / (row.mae + lead.value):.0%} " if row.mae + lead.value else ""
        way = "closer than" if lead.value > 0 else "further off than"
        outcome = f"{_name(found)} is {size}{way} the better guess, which is more than noise"
    return [
        f"For {who}, {_name(found)}'s predictions are off by {row.mae:.2f} {unit} on average"
        f"{margin}.{share}",
        f"Guessing the average rating would be off by {row.mae + average.value:.2f}, and each "
        f"person's own average by {row.mae + own.value:.2f}. {outcome}.",
    ]


def _on_ranges(found: Evaluation) -> str:
    held = found.table.range_coverage.iloc[0]
    return "" if pd.isna(held) else f"Its 80% ranges held {held:.0%} of the real ratings."


def _on_picks(found: Evaluation) -> str:
    table = found.table
    if pd.isna(precision := table.precision.iloc[0]):
        return ""
    sentence = (
        f"Of its first {HEADLINE} picks, {HEADLINE * precision:.1f} were hidden titles that the "
        f"person had rated {found.good:g} or more"
    )
    if "popular" not in table.index[1:]:
        return f"{sentence}."
    popular = table.loc["popular"]
    noise = "" if gap(popular, "precision").beyond_noise else ", a difference within noise"
    return f"{sentence}, against {HEADLINE * popular.precision:.1f} for popular titles{noise}."


def _on_rivals(found: Evaluation) -> str:
    rivals = found.table.iloc[1:].drop([AVERAGE, OWN_AVERAGE])
    if rivals.empty:
        return ""
    wins = []
    for figure, sign, what in (("rmse", -1, "ratings"), ("ndcg", 1, "picks")):
        gaps = {str(method): gap(row, figure) for method, row in rivals.iterrows()}
        if ahead := [m for m, g in gaps.items() if g.beyond_noise and sign * g.value > 0]:
            wins.append(f"On {what}, {listing(ahead)} did clearly better.")
    return " ".join(wins) or "No other method did clearly better."


def method_notes(report: Report) -> list[str]:
    """Say what was hidden from whom, and what was sampled. `report.source` is not included."""
    found, plan = report.evaluation, report.evaluation.plan
    protocol = {
        Protocol.HOLD_OUT: "Hold-out: a random fifth of the ratings was hidden.",
        Protocol.K_FOLD: f"{plan.folds}-fold: every rating was hidden once.",
        Protocol.BY_TIME: "By time: the latest fifth of the ratings was hidden.",
        Protocol.GIVEN_N: f"Given-{plan.given}: tested raters were new to the models, which saw "
        f"{count(plan.given, 'rating')} of each.",
    }[plan.protocol]
    notes = [
        protocol,
        f"{count(found.hidden, 'hidden rating')} of {count(found.tested, 'rater')} were tested, "
        f"out of {count(found.ratings, 'rating')} by {count(found.raters, 'rater')} "
        f"(seed {plan.seed}).",
    ]
    if report.left_out:
        notes.append(
            f"Those are a random sample of raters; {report.left_out:,} more ratings were left out "
            "to save time, so a model fitted on everything should do a little better."
        )
    sampled = found.table.raters[found.table.raters < found.tested]
    if len(sampled):
        notes.append(
            f"* marks slow methods, tested on a sample of {count(int(sampled.max()), 'rater')}."
        )
    return notes
