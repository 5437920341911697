"""Lists: open nights, past nights and `/pick`'s titles."""

from collections.abc import Mapping, Sequence

from bot.services.nights.scenes import Summary
from bot.services.nights.shortlist import Pick
from bot.views import text
from bot.views.nights import wording
from bot.views.reply import Reply, card, page_buttons
from bot.views.sharing import MEANING, count_me_in, member_name
from data.catalogue.title import Title
from data.store.nights import Stage

_NOT_YET = {
    Stage.DECIDED: "won, not confirmed as watched",
    Stage.CALLED_OFF: "won, but not watched",
}
_NAMED = 6  # members whose own predictions fit on a line or two


def open_nights(summaries: Sequence[Summary]) -> Reply:
    """List a server's open nights, each with a link to its message."""
    if not summaries:
        return Reply(card("Movie nights", ["None is open. `/night start` begins one."]))
    fields = []
    for night, winner, _, posted in summaries:
        lines = [wording.state(night), *([f"**{wording.short_name(winner)}**"] if winner else [])]
        lines.append(f"Show {text.moment(night.starts_at)}")
        if posted is not None:
            lines[-1] += f" · [go to it]({wording.address(night, posted)})"
        if posted is None or night.failures:
            lines.append(
                f"I am having trouble posting in <#{night.channel_id}>. "
                "The host can move it with `/night repost`."
            )
        fields.append((wording.heading(night), "\n".join(lines)))
    return Reply(card("Movie nights", fields=fields))


def history(summaries: Sequence[Summary], page: int, pages: int) -> Reply:
    """List past nights, newest first."""
    if not summaries:
        return Reply(card("Past movie nights", ["None has had a winner yet. Try `/night start`."]))
    lines = []
    for night, winner, verdict, _ in summaries:
        outcome = _NOT_YET.get(Stage(night.stage), "watched")
        if verdict is not None:
            outcome = f"{text.predicted(verdict.stars)} from {verdict.raters}, "
            outcome += f"predicted {text.predicted(verdict.predicted)}"
        name = wording.short_name(winner) if winner else "A title that I cannot show here"
        lines += [
            f"**{night.number} · {name}**",
            f"{text.moment(night.starts_at, 'D')} · {outcome}",
        ]
    embed = card("Past movie nights", lines, footer=f"Page {page + 1} of {pages}" * (pages > 1))
    return Reply(embed, [page_buttons("night-history", page, pages)], share=True)


def picks(
    found: Sequence[Pick],
    titles: Mapping[int, Title],
    names: Mapping[int, str],
    left_out: Sequence[str],
) -> Reply:
    """Show the best titles for some members who share, and say who was left out."""
    lines = [f"For {_names(sorted(names.values(), key=str.casefold))}"]
    for entry, stars in found:
        title = titles[entry.title_id]
        lines.append(
            " · ".join(
                [f"\n**{entry.number} · {wording.short_name(title)}**", *wording.facts(title)]
            )
        )
        mean = [f"{text.predicted(entry.predicted)} predicted"] if entry.predicted else []
        lines.append(" · ".join([wording.reason(entry, titles), *mean]))
        if 1 < len(stars) <= _NAMED:
            lines.append(
                " · ".join(f"{member_name(names[m])} {own:.1f}" for m, own in stars.items())
            )
    if not found:
        lines.append("I found nothing new that suits you all. Try with fewer limits.")
    note = ""
    if left_out:
        note = f"Left out, as they do not share here: {_names(left_out)}. {MEANING}"
    rows = [[count_me_in()]] if left_out else []
    return Reply(card("Watch together", lines), rows, note, public=True)


def nobody_shares() -> Reply:
    """Explain why there is nobody to pick for."""
    return Reply(
        text="`/pick` uses only members who share in this server, and none of you does yet. "
        f"{MEANING} `/night start` works without sharing.",
        rows=[[count_me_in()]],
    )


def _names(names: Sequence[str]) -> str:
    more = [f"{len(names) - 10} more"] if len(names) > 10 else []
    return text.listing([*map(member_name, names[:10]), *more])
