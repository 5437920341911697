"""The two pages of /taste."""

from bot.services import portrait as portraits
from bot.services import rules as trees
from bot.services.portrait import Opinion, Portrait
from bot.services.rules import Rules, Worth, is_high
from bot.views import text
from bot.views.ratings import GETTING_STARTED
from bot.views.reply import Button, Reply, Upload, card
from bot.views.taste import wording

_SAME_AS_CROWD = 0.05  # stars
_NO_TREE = f"It takes {trees.FEWEST_RATINGS} ratings of titles that I know. `/start` adds some."


def too_few(ratings: int) -> Reply:
    """Say what to do before there is a taste to show."""
    have = f"You have {text.count(ratings, 'rating')}" if ratings else "You have no ratings yet"
    line = f"{have}, and I need {portraits.FEWEST_RATINGS} to draw your taste. {GETTING_STARTED}"
    return Reply(card("Your taste", [line]))


def overview(found: Portrait, picture: Upload, rules: Rules | None) -> Reply:
    """Show the portrait, the boldest opinions and the gist of the tree."""
    summary = (
        f"{text.count(found.spread.total(), 'rating')}, averaging {text.predicted(found.mean)}."
    )
    fields = [
        ("You liked these far more than most", _opinions(found.championed)),
        ("You liked these far less than most", _opinions(found.resisted)),
        ("Your decision tree", _NO_TREE if rules is None else _gist(rules)),
    ]
    embed = card("Your taste", [f"{summary} {_generosity(found.usual_gap)}"], fields=fields)
    buttons = [Button("Draw the tree", "taste-tree")] if rules else []
    return Reply(embed, [buttons], chart=picture, share=True)


def tree_page(rules: Rules, picture: Upload) -> Reply:
    """Show the tree, drawn and as rules."""
    high, low = wording.classes(rules)
    fields = [
        (f"You mostly give {name}", "\n".join(f"- {line}" for line in _rules(rules, side)))
        for name, side in ((high, True), (low, False))
    ]
    tested = text.count(sum(rules.confusion), "rating")
    footer = f"From {tested}, cross-validated. Your picks do not depend on this tree."
    embed = card("Your decision tree", [wording.verdict(rules)], fields=fields, footer=footer)
    return Reply(embed, [[Button("Back to your taste", "taste")]], chart=picture, share=True)


def _generosity(gap: float | None) -> str:
    if gap is None:
        return "Too few others have rated your titles to compare you with the crowd."
    if abs(gap) < _SAME_AS_CROWD:
        return "The crowd gives the same titles about the same."
    way = "more" if gap > 0 else "less"
    return f"You give {text.predicted(abs(gap))} {way} than the crowd gives the same titles."


def _opinions(opinions: list[Opinion]) -> str:
    return "\n".join(
        f"- **{stars:g}★** {text.name(title)}, crowd\u00a0{text.predicted(crowd)}"
        for title, stars, crowd in opinions
    )


def _rules(rules: Rules, high: bool) -> list[str]:
    """Word one class's rules, those with the clearest majority first."""
    found = [rule for rule in rules if is_high(rule.leaf) == high]
    found.sort(key=lambda rule: -abs(rule.leaf.high - rule.leaf.low))
    return [text.escape(wording.rule(rule), 250) for rule in found]


def _gist(rules: Rules) -> str:
    lines = []
    if rules.worth is not Worth.NO_BETTER:
        for name, side in zip(wording.classes(rules), (True, False), strict=True):
            lines += [f"- {line} got {name}" for line in _rules(rules, side)[:1]]
    return "\n".join([wording.verdict(rules), *lines])
