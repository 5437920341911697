"""Two servers and Pia, who shares in the other one but not in the club.

Commands come from the command tree and buttons from the replies, so a new one is walked without
being listed here, and an action that no walk reaches fails the test.
"""

import re
import shutil
from contextlib import asynccontextmanager

import discord
import simcord

from bot.app import create_bot
from bot.dispatch.actions import ACTIONS
from bot.services import sharing
from bot.services.experiments import Question
from bot.settings import Settings
from data.catalogue.matching import Mention
from data.catalogue.title import Title
from data.store.marks import Mark
from tests.bot.club import Club, text
from tests.bot.traces import files_naming
from tests.bot.walker import Walker, note_actions, public, reading

FILMS = [
    "matrix",
    "fargo",
    "amadeus",
    "jaws",
    "twister",
    "casablanca",
    "alien 1979",
    "toy story 1995",
]
ENDINGS = {"night-hurry", "night-not-watched", "night-cancel", "night-leave", "forget"}
CONSENT = {"share", "sharing", "count-me-in", "night-shared"}
PIAS_OWN = {"night-shared", "stop-sharing", "forget"}  # reached by the second test alone
OTHER_SERVER = re.compile("Secret Society|secret-room|secret zed|secret pia")
TYPED = ["", "secret"]
SHEET = b"title,year,rating\nHeat,,4\nVertigo,1958,3\nA Film Nobody Knows,2001,2\n"


@asynccontextmanager
async def world(fitted_home, home, secret):
    """Worlds with another `secret` differ only in what the club must not learn."""
    shutil.copytree(fitted_home, home)
    bot = create_bot(Settings(home=home, database_url=None))
    async with simcord.run(bot, settle_timeout=120) as env:
        club = Club(env)
        club.pia = club.member("pia")
        await env.settle()
        for shift, member in enumerate((club.alice, club.bob, club.admin)):
            await club.give(member, {name: 5 - (at + shift) % 4 for at, name in enumerate(FILMS)})
            await club.share(member)
        known = club.core.library.catalogue.well_known[40:80]
        await club.give(club.admin, {t.label: 5 if "Comedy" in t.genres else 2 for t in known})
        await club.mark(club.admin, Mark.WATCHLIST, await club.title("back to the future 3"))
        await give_secrets(club, secret)
        await run_other_server(club, secret)
        yield club
    await bot.core.close()


async def give_secrets(club, secret):
    library, stars = club.core.library, (5.0, 0.5)[secret]
    niches = await library.confirm([Title(0, f"Niche {word}", 1931) for word in ("Ash", "Elm")])
    own = await library.add_private(club.pia.id, Mention(f"Secret Diary {secret}", 2020))
    await club.give(club.pia, dict.fromkeys([*FILMS[secret:][:6], niches[secret].name], stars))
    for title in (own, await club.title(FILMS[secret])):
        await club.run(club.pia, "rate", title=library.token(title), rating=stars)
    await club.mark(club.pia, Mark.WATCHLIST, await club.title(("vertigo", "psycho 1960")[secret]))
    await club.mark(club.pia, Mark.FAVOURITE, niches[secret])


async def run_other_server(club, secret):
    guild = club.env.create_guild(f"Secret Society {secret}")
    room = guild.create_text_channel("secret-room")
    managers = guild.create_role("Secret", permissions=discord.Permissions(manage_guild=True))
    zed = guild.add_member(club.env.create_user(f"secret zed {secret}"), roles=[managers])
    pia = guild.add_member(club.pia.user, nick=f"secret pia {secret}")
    guild.add_member(club.admin.user)
    await club.env.settle()
    for member in (zed, pia):
        await sharing.choose(club.core, guild.id, member.id, True)
    await zed.slash(room, "admin settings", time_zone=("tokyo", "lima")[secret], night_channel=room)
    await zed.slash(room, "admin experiment start", compare=list(Question)[secret].value)
    await zed.slash(room, "rate", title=FILMS[secret], rating=(1.0, 5.0)[secret])
    await zed.slash(room, "recommend", genre=("horror", "western")[secret])
    await zed.slash(room, "night start", genre=("horror", "western")[secret], closes="5 days")
    await zed.slash(room, "night nominate", title=("Niche Ash", "Niche Elm")[secret])
    assert f"secret pia {secret}" in text(await zed.slash(room, "title", title="jaws"))


def variants(club):
    """Options that reach more than a command's bare form does."""
    return {
        "admin settings": [{"adult_titles": True}],
        "import": [{"file": ("films.csv", SHEET)}],
        "match": [{"member": club.pia}, {"member": club.bob}],
        "pick": [{"member": club.pia, "member2": club.bob}],
        "recommend": [
            {"avoid": "horror"},
            {"like": "aliens 1986", "genre": "sci-fi"},
            {"pool": "my watchlist"},
        ],
        "title": [{"title": name} for name in ("fargo", "zzqxj")],
        "watchlist add": [{"title": name} for name in ("vertigo", "godfather 2")],
    }


async def finish_night(club, host, guest):
    """Take the open night to its reveal, with the guest pressing all they can on the way."""
    for _ in ("joining", "voting", "watching"):
        await guest.channel_buttons()
        if not host.can_press("night-rate"):
            await host.press("night-hurry")
    await guest.channel_buttons()
    await host.channel_buttons()
    await club.env.advance_time(150)
    await guest.channel_buttons()
    await host.command("night history")


async def abandon_nights(host):
    await host.command("night start")
    await host.press("night-leave")
    await host.command("night cancel")
    await host.press("night-cancel")
    await host.command("night start")
    for action in ("night-hurry", "night-vote", "night-hurry", "night-manage", "night-not-watched"):
        await host.press(action)


async def channel_text(club):
    return [await reading(message) for message in public(club.channel)]


async def test_nothing_that_the_club_sees_depends_on_a_secret(fitted_home, tmp_path, monkeypatch):
    ran = note_actions(monkeypatch)
    seen = []
    for secret in (0, 1):
        async with world(fitted_home, tmp_path / str(secret), secret) as club:
            admin = Walker(club.env, club.admin, club.channel, avoid=ENDINGS)
            # The evaluation takes seconds and reports its timings; the next test reads it.
            await admin.everything(variants(club), TYPED, skip={"admin evaluate"})
            await finish_night(club, admin, admin)
            await abandon_nights(admin)
            seen.append(admin.seen + await channel_text(club))
    for first, second in zip(*seen, strict=True):
        assert first == second
    assert not OTHER_SERVER.search("\n".join(seen[0]))
    assert ACTIONS.keys() - ran <= PIAS_OWN | {"night-history"}  # which is all of /night history


async def test_a_private_member_can_use_everything_unseen_and_then_vanish(
    fitted_home, tmp_path, monkeypatch
):
    ran = note_actions(monkeypatch)
    async with world(fitted_home, tmp_path / "home", 0) as club:
        pia = Walker(club.env, club.pia, club.channel, avoid=ENDINGS | CONSENT)
        admin = Walker(club.env, club.admin, club.channel, avoid=ENDINGS)
        names = club.pia.available_commands(club.channel)
        together = {name for name in names if name.startswith(("night", "pick"))}
        await pia.everything(variants(club), TYPED, skip=together)
        assert await channel_text(club) == []

        await pia.everything(variants(club), TYPED, skip=set(names) - together)
        await finish_night(club, admin, pia)
        for name in ("top", "trending", "match", "admin status", "admin report", "admin evaluate"):
            await admin.command(name)
        shown = "\n".join(admin.seen + await channel_text(club))
        assert "The verdict on" in shown
        assert not re.search("Secret Diary|Niche|Nobody Knows", shown)
        assert not re.search(rf"(?m)^(?=.*(\bpia\b|{club.pia.id})).*(★|½|[Ss]een)", shown)
        assert not OTHER_SERVER.search(shown)

        [export] = [seen for seen in pia.seen if seen.startswith("/export")]
        assert "Secret Diary" in export
        assert not any(str(other.id) in export for other in (club.alice, club.bob, club.admin))
        assert not OTHER_SERVER.search("\n".join(set(pia.seen) - {export}))

        await pia.press("count-me-in")
        await club.choose(club.pia.user, await club.pia.user.slash("privacy"), "Every server")
        await club.press(club.pia, await club.run(club.pia, "forget"), "Erase everything")
        assert files_naming(club.pia.id, tmp_path / "home") == []
        await admin.command("night history")
    assert ran >= PIAS_OWN
