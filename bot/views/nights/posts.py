"""What a night posts in its channel."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from discord import ButtonStyle
from discord.utils import as_chunks

from bot.services.nights.entries import PER_MEMBER
from bot.services.nights.scenes import Scene
from bot.services.nights.verdicts import FEWEST_HIDDEN
from bot.services.nights.voting import Move
from bot.views import text
from bot.views.nights import tally, wording
from bot.views.ratings import star_menu
from bot.views.reply import Button, Link, Reply, Row, card
from bot.views.sharing import count_me_in, member_name
from data.store.nights import WATCHED, Night, Post, PostKind, Stage

_MOST_PINGED = 80  # mentions that fit in a message
_HURRY = {
    Stage.GATHERING: "Open voting",
    Stage.VOTING: "Close voting",
    Stage.DECIDED: "We watched it",
    Stage.RATING: "Reveal now",
}


def signature(night: Night, kind: str) -> str:
    """Give a post's footer, by which it can be found again in the channel's history."""
    return f"{wording.heading(night)} · {kind}"


def post(scene: Scene, kind: str) -> Reply:
    """Draw a post as it stands now."""
    reply = _POSTS[PostKind(kind)](scene)
    if reply.embed is not None:
        reply.embed.set_footer(text=signature(scene.night, kind))
    return reply


def retired(scene: Scene, kind: str, current: Post | None) -> Reply:
    """Draw a post that the night has moved on from, with a link to the one that carries it."""
    night = scene.night
    rows = [[Link("Go to the night", wording.address(night, current))]] if current else []
    if kind == PostKind.RESULT and night.stage != Stage.DECIDED:
        return replace(post(scene, kind), text="", rows=[], ping=())
    return Reply(
        text=f"**{wording.heading(night)}.** {wording.state(night)}", rows=rows, public=True
    )


def _invite(scene: Scene) -> Reply:
    night = scene.night
    lines = [*wording.timetable(night), *wording.theme(night)]
    if night.weekly_slot:
        lines.append("It repeats every week.")
    lines.append(
        "\nI make the shortlist from the taste of those who join. It shows nobody's private "
        f"ratings. You can each nominate {PER_MEMBER} titles too."
    )
    nominated = [wording.short_name(scene.titles.get(entry.title_id)) for entry in scene.entries]
    fields = [("Nominated", "\n".join(nominated))]
    embed = card(f"{wording.heading(night)}: who is in?", lines, fields=fields)
    # A client shows an id in place of the name unless the mention is outside embeds and allowed.
    # Nobody is notified: an invitation is sent quietly, and edits never notify.
    host = f"**Host:** <@{night.host_id}>\n" if night.host_id else ""
    joined = f"{host}**Joined: {len(scene.guests)}** {wording.mentions(scene.guests)}"
    rows = [[*_door(night), _nominate(night)], _controls(night)]
    return Reply(embed, rows, joined, public=True, ping=scene.guests)


def _vote(scene: Scene) -> Reply:
    night, titles = scene.night, scene.titles
    entries = [entry for entry in scene.entries if entry.title_id in titles]
    lines = [*wording.timetable(night), *wording.theme(night), ""]
    for entry in entries:
        title = titles[entry.title_id]
        stars = [f"{text.predicted(entry.predicted)} predicted"] if entry.predicted else []
        lines.append(
            " · ".join([f"**{entry.number} · {wording.short_name(title)}**", *wording.facts(title)])
        )
        lines.append(" · ".join([wording.reason(entry, titles), *stars]))
    how = (
        "Tap your favourite, then more to rank them. **My ballot** has your one veto. "
        "Ballots are secret, and you can change yours until the close."
    )
    fields = [(f"{scene.voters} of {len(scene.guests)} voted", how)]
    choices = [
        Button(
            f"{entry.number} · {text.plain(titles[entry.title_id].name, 24)}",
            "night-vote",
            (night.id, Move.RANK, entry.number),
            ButtonStyle.primary,
        )
        for entry in entries
    ]
    ballot = Button("My ballot", "night-vote", (night.id, Move.SHOW))
    rows = [*as_chunks(choices, 5), [ballot, _nominate(night), *_door(night)], _controls(night)]
    return _to(
        scene.guests, "Voting is open.", f"{wording.heading(night)}: vote", lines, fields, rows
    )


def _result(scene: Scene) -> Reply:
    night, winner = scene.night, scene.winner
    lines = [" · ".join(wording.facts(winner))] if winner and wording.facts(winner) else []
    if night.stage == Stage.DECIDED:
        lines.append(f"**Show:** {wording.when(night.show_at) if night.show_at else 'now. Enjoy!'}")
    else:
        lines.append("Watched." if night.stage in WATCHED else wording.state(night))
    fields = tally.fields(scene)
    heading = f"The winner is {wording.short_name(winner)}"
    rows = [_door(night), _controls(night)] if night.stage == Stage.DECIDED else []
    reply = _to(scene.guests, "The result is in.", heading, lines, fields, rows)
    if reply.embed is not None and winner is not None and winner.picture:
        reply.embed.set_thumbnail(url=winner.picture)
    return reply


def _moved(scene: Scene) -> Reply:
    night = scene.night
    return _to(
        scene.guests, "", f"{wording.heading(night)} has a new time", wording.timetable(night)
    )


def _reminder(scene: Scene) -> Reply:
    line = f"**{wording.short_name(scene.winner)}** starts {text.moment(scene.night.starts_at)}."
    return _to(scene.guests, "", "Nearly show time", [line])


def _question(scene: Scene) -> Reply:
    night = scene.night
    line = "It counts as watched, and the rating card goes up, once one of you says so."
    rows = [[hurry_button(night), Button("We did not", "night-not-watched", (night.id,))]]
    host = [night.host_id] if night.host_id in scene.guests and night.host_id else scene.guests
    return _to(host, "", f"Did you watch {wording.short_name(scene.winner)}?", [line], rows=rows)


def _rating(scene: Scene) -> Reply:
    night = scene.night
    lines = [
        f"Ratings stay hidden until the reveal {text.moment(night.due_at or night.starts_at)}, or "
        "sooner once everyone has rated. **Then they will be shown**, beside what I predicted:",
        "- by name, if you share in this server;",
        f"- otherwise only within the average, and only if {FEWEST_HIDDEN} or more rate privately.",
    ]
    fields = [(f"{scene.raters} rated so far", "Yours also joins your ratings, at the reveal.")]
    rows: list[Row] = [
        star_menu("Your rating", "night-rate", night.id),
        [count_me_in(), hurry_button(night)],
    ]
    heading = f"How was {wording.short_name(scene.winner)}?"
    return Reply(card(heading, lines, fields=fields), rows, public=True)


def _reveal(scene: Scene) -> Reply:
    night, verdict = scene.night, scene.verdict
    lines = [] if scene.raters else ["Nobody rated it in time. `/rate` still works."]
    if verdict is not None:
        ratings = text.count(verdict.raters, "rating")
        lines.append(f"**{text.predicted(verdict.stars)}** from {ratings}")
        lines.append(f"I had predicted {text.predicted(verdict.predicted)}.")
    best_first = sorted(scene.shared, key=lambda named: -named[1].stars)
    lines += [""] * bool(best_first) + [
        f"{text.stars(given.stars)} {member_name(name)} · predicted {given.predicted:.1f}"
        for name, given in best_first[:50]
    ]
    rows = []
    private = scene.raters - len(scene.shared)
    if private and night.verdict_count:
        lines.append(f"\nThe average includes {text.count(private, 'private rating')}.")
    elif private:
        lines.append(
            f"\nLeft out: {text.count(private, 'private rating')}, too few to hide in an average. "
            "If you rated, **Count me in** shares your ratings with this server and adds yours."
        )
        rows = [[count_me_in("night-shared", night.id)]]
    return Reply(
        card(f"The verdict on {wording.short_name(scene.winner)}", lines), rows, public=True
    )


def _called_off(scene: Scene) -> Reply:
    night = scene.night
    return _to(scene.guests, "", f"{wording.heading(night)} is off", [wording.state(night)])


def hurry_button(night: Night) -> Button:
    """Offer to take a night past its present stage."""
    return Button(_HURRY[Stage(night.stage)], "night-hurry", (night.id, night.stage))


def _to(
    member_ids: Sequence[int],
    news: str,
    heading: str,
    lines: Iterable[str],
    fields: Iterable[tuple[str, str]] = (),
    rows: Sequence[Row] = (),
) -> Reply:
    """Build a post that notifies some members."""
    said = f"{news} {wording.mentions(member_ids, _MOST_PINGED)}".strip()
    embed = card(heading, lines, fields=fields)
    return Reply(embed, rows, said, public=True, ping=member_ids[:_MOST_PINGED])


def _door(night: Night) -> list[Button]:
    style = ButtonStyle.success if night.stage == Stage.GATHERING else ButtonStyle.secondary
    return [
        Button("Join", "night-join", (night.id,), style),
        Button("Leave", "night-leave", (night.id,)),
    ]


def _nominate(night: Night) -> Button:
    return Button("Nominate", "night-nominate-form", (night.id,))


def _controls(night: Night) -> list[Button]:
    return [hurry_button(night), Button("Manage", "night-manage", (night.id,))]


_POSTS = {
    PostKind.INVITE: _invite,
    PostKind.VOTE: _vote,
    PostKind.RESULT: _result,
    PostKind.MOVED: _moved,
    PostKind.REMINDER: _reminder,
    PostKind.QUESTION: _question,
    PostKind.RATING: _rating,
    PostKind.REVEAL: _reveal,
    PostKind.CALLED_OFF: _called_off,
}
