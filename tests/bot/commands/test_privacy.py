import re
from pathlib import Path

from bot.services import erasure, scorecard, sharing
from bot.settings import Settings
from data.catalogue.matching import Mention
from tests.bot.club import buttons, components, message, text
from tests.bot.traces import files_naming

POLICY = (Path(__file__).parents[3] / "docs" / "privacy.md").read_text(encoding="utf-8")


async def sharers(club, guild=None):
    return await sharing.sharers(club.core, (guild or club.guild).id)


async def test_sharing_is_offered_once_and_taken_with_one_tap(club):
    first = await club.run(club.alice, "rate", title="matrix", rating=4.0)
    assert "Count me in" in buttons(first)
    assert await sharers(club) == []
    await club.restart()
    assert "Count me in" not in buttons(await club.run(club.alice, "rate", title="up", rating=3.0))

    assert "You now share" in text(await club.press(club.alice, first, "Count me in"))
    assert await sharers(club) == [club.alice.id]
    assert "Undo" in buttons(first)


async def test_privacy_counts_what_is_stored_and_switches_one_server(club):
    other = club.env.create_guild("Elsewhere")
    await sharing.choose(club.core, other.id, club.alice.id, True)
    await club.give(club.alice, {"matrix": 4, "amelie": 5})

    shown = await club.run(club.alice, "privacy")
    assert shown.ephemeral
    assert "2 ratings" in text(shown)
    assert "Sharing is off here" in text(shown)
    assert "Elsewhere" not in text(shown)
    shown = await club.press(club.alice, shown, "Count me in")
    assert await sharers(club) == [club.alice.id]
    assert "is off here" in text(await club.press(club.alice, shown, "Stop sharing here"))
    assert (await sharers(club), await sharers(club, other)) == ([], [club.alice.id])


async def test_a_direct_message_lists_servers_and_stops_one_or_all(club):
    others = [club.env.create_guild(name) for name in ("*Anime*", "Noir")]
    for guild in (club.guild, *others):
        await sharing.choose(club.core, guild.id, club.alice.id, True)
    shown = await club.alice.user.slash("privacy")
    assert "Film club, *Anime* and Noir" in text(shown)
    shown = await club.choose(club.alice.user, shown, "Anime")
    assert "Film club and Noir" in text(shown)
    assert "in no server" in text(await club.choose(club.alice.user, shown, "Every server"))
    assert await sharers(club) == []


async def test_the_policy_is_shown_whole_or_linked(club):
    shown = await club.press(club.alice, await club.run(club.alice, "privacy"), "Privacy policy")
    assert text(shown).split() == re.sub("#+ ", "", POLICY).split()

    await club.restart(privacy_url="https://example.org/privacy")
    links = [node.get("url") for node in components(await club.run(club.alice, "privacy"))]
    assert "https://example.org/privacy" in links


def test_the_policy_states_the_times_that_the_code_keeps():
    for promise in (
        f"predictions: {scorecard.KEPT.days} days",
        f"server's data: {erasure.SERVER_GRACE.days} days",
        f"Backups: {Settings().backup_days} days",
        f"within {erasure.SCRUB_MINUTES} minutes",
        "at least five members" if scorecard.QUORUM == 5 else "another quorum",
    ):
        assert promise in POLICY


async def test_forget_asks_first(club):
    assert "hold nothing" in text(await club.run(club.alice, "forget"))
    await club.give(club.alice, {"matrix": 4})
    asked = await club.alice.user.slash("forget")
    assert "1 rating" in text(asked)
    assert buttons(await club.press(club.alice.user, asked, "Keep it")) == []
    assert await club.stars(club.alice, "matrix") == 4


async def test_forget_leaves_no_trace_in_the_database_or_the_model(club, settings):
    core, alice = club.core, club.alice
    for member in (alice, club.bob):
        await club.give(member, {"matrix": 4, "amelie": 5, "fargo": 1})
    await club.share(alice, club.bob)
    await core.library.add_private(alice.id, Mention("Our Wedding Video", 2020))
    await club.run(alice, "rate", title="our wedding video", rating=5.0)
    await club.run(alice, "recommend")
    await club.run(club.bob, "match")
    assert await core.models.refit()
    assert files_naming(alice.id, settings.models_folder)
    assert files_naming(alice.id, settings.home, "matinee.db*") or not core.db.is_sqlite
    assert str(alice.id) in repr([vars(club.env.bot.roll), vars(core.library)])

    done = await club.press(alice, await club.run(alice, "forget"), "Erase everything")

    assert message(done).ephemeral
    assert "You are forgotten" in text(done)
    assert files_naming(alice.id, settings.home) == []
    assert not any(b"Wedding Video" in path.read_bytes() for path in settings.home.glob("*.db*"))
    assert str(alice.id) not in repr([vars(club.env.bot.roll), vars(core.library)])
    assert files_naming(club.bob.id, settings.models_folder)
    assert await club.stars(club.bob, "matrix") == 4
