"""The replies to /match."""

from collections.abc import Mapping, Sequence

from bot.services.matches import FEWEST_IN_COMMON, Agreement, Comparison, Verdicts
from bot.views import text
from bot.views.ratings import GETTING_STARTED
from bot.views.reply import CHOICE, Button, Menu, Option, Reply, card
from bot.views.sharing import MEANING, count_me_in, member_name

_LISTED = 8
_NOTICEABLE_LEAN = 0.3
_MEASURE = "A match is how often you rank two titles the same way round. About 50% is chance."
_VERDICTS = (
    (0.72, "taste twins"),
    (0.62, "close"),
    (0.53, "some overlap"),
    (0.45, "little overlap"),
    (0, "opposites"),
)


def must_share(other_id: int | None) -> Reply:
    """Ask the caller to share, since a match shows each side to the other."""
    lines = ["Matches are between members who share in this server, and you do not yet.", MEANING]
    return Reply(card("Taste match", ["\n\n".join(lines)]), [[count_me_in("match", other_id)]])


def not_sharing(other_id: int) -> Reply:
    """Say the same whether or not that member has ever used Matinee."""
    line = f"<@{other_id}> does not share in this server. They can turn it on with `/privacy`."
    return Reply(card("Taste match", [line]), [[_closest_button()]])


def closest(own_name: str, ranked: Sequence[Agreement], names: Mapping[int, str]) -> Reply:
    """List who is closest, with a menu of everyone to compare with."""
    heading = f"Closest in taste to {member_name(own_name)}"
    if not names:
        return Reply(card(heading, ["Nobody else shares here yet. They can with `/privacy`."]))
    lines = [
        f"**{place}. {member_name(names[each.member_id])}**\n"
        f"{each.same_order:.0%} over {text.count(each.titles, 'title')} · {_verdict(each)}"
        for place, each in enumerate(ranked[:_LISTED], 1)
    ]
    order = dict.fromkeys([*(each.member_id for each in ranked), *names])
    menu = Menu("Compare with…", "match", (CHOICE,), [Option(names[i], i) for i in order])
    if not lines:
        few = f"Nobody sharing here has rated {FEWEST_IN_COMMON} of the same titles as you yet."
        return Reply(card(heading, [f"{few} {GETTING_STARTED}"]), [menu])
    footer = f"{_MEASURE} The order also weighs how many titles are behind it."
    return Reply(card(heading, lines, footer=footer), [menu], share=True)


def comparison(own_name: str, other_name: str, found: Comparison) -> Reply:
    """Show two members side by side, by name so that it still reads well once shared."""
    own, other = member_name(own_name), member_name(other_name)
    titles = text.count(found.in_common, "title")
    if (agreed := found.agreement) is None:
        lines = [f"{titles} in common so far, and a score needs {FEWEST_IN_COMMON}."]
        lines.append(GETTING_STARTED)
    else:
        lines = [
            f"**{agreed.same_order:.0%} match**: {_verdict(agreed)}",
            f"{text.predicted(agreed.gap)} apart on average over {titles}.",
        ]
        if abs(agreed.lean) >= _NOTICEABLE_LEAN:
            kinder = other if agreed.lean > 0 else own
            lines.append(f"{kinder} is more generous, by {text.predicted(abs(agreed.lean))}.")

    def with_stars(each: Verdicts) -> str:
        both = f"{own} {text.stars(each.own or 0)} · {other} {text.stars(each.theirs)}"
        return f"**{text.name(each.title)}**\n{both}"

    fields = [
        ("Shared loves", "\n".join(text.name(each.title) for each in found.loves)),
        ("Biggest disagreements", "\n".join(map(with_stars, found.quarrels))),
        (
            f"{other} loves, new to {own}",
            "\n".join(f"{text.name(each.title)} {text.stars(each.theirs)}" for each in found.tips),
        ),
    ]
    embed = card(f"{own} and {other}", lines, fields=fields, footer=_MEASURE if agreed else "")
    return Reply(embed, [[_closest_button()]], share=True)


def _verdict(agreement: Agreement) -> str:
    return next(words for least, words in _VERDICTS if agreement.believed >= least)


def _closest_button() -> Button:
    return Button("Who is closest?", "match")
