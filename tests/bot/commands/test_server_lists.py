from dataclasses import replace
from datetime import timedelta

import discord

from bot.services import server_lists, server_settings
from data.catalogue.matching import Mention
from data.catalogue.title import Title
from data.store import ratings
from data.store.ratings import Rating, Source
from tests.bot.club import buttons, text


def listed(shown):
    return [line.split(". ", 1)[1] for line in text(shown).splitlines() if ". " in line[:5]]


async def put(club, member, title, stars=5, days_ago=0, source=Source.DISCORD):
    rating = Rating(title.id, stars, club.env.now() - timedelta(days_ago), source)
    async with club.core.db.write() as connection:
        await ratings.put(connection, member.id, [rating])


async def test_an_empty_list_is_one_tap_from_counting_you(club):
    await club.give(club.alice, {"matrix": 4})
    for command in ("top", "trending"):
        assert "nobody here does yet" in text(await club.run(club.alice, command))
    counted = await club.press(club.alice, await club.run(club.alice, "trending"), "Count me in")
    assert listed(counted) == ["The Matrix (1999)"]
    assert "Count me in" not in buttons(counted)


async def test_top_damps_means_and_counts_only_sharers_who_are_still_here(club):
    fans = [club.member(f"fan {number}") for number in range(4)]
    for fan in fans:
        await club.give(fan, {"fargo": 4.5, "twister": 2})
    await club.give(fans[0], {"amadeus": 5})
    await club.give(club.alice, {"twister": 5, "matrix": 5})
    await club.share(*fans)

    shown = await club.run(club.alice, "top")
    assert listed(shown) == ["Fargo (1996)", "Amadeus (1984)", "Twister (1996)"]
    assert "2.0★ from 4 members" in text(shown)
    unseen = await club.press(club.alice, shown, "Ones I haven't seen")
    assert listed(unseen) == ["Fargo (1996)", "Amadeus (1984)"]

    club.guild.remove_member(fans[0])
    assert listed(await club.run(club.alice, "top")) == ["Fargo (1996)", "Twister (1996)"]
    club.guild.add_member(fans[0].user)
    assert "the 3 members sharing" in text(await club.run(club.alice, "top"))


async def test_top_is_paged(club):
    names = [title.label for title in club.core.library.catalogue.well_known[:12]]
    await club.give(club.bob, dict.fromkeys(names, 4) | {names[0]: 1})
    await club.share(club.bob)
    second = await club.press(club.bob, await club.run(club.bob, "top"), "Next")
    assert f"12. {names[0]}" in text(second)


async def test_trending_counts_recent_viewings_only(club):
    await club.share(club.alice, club.bob)
    matrix, fargo, amadeus, twister, jaws = [
        await club.title(name) for name in ("matrix", "fargo", "amadeus", "twister", "jaws")
    ]
    for member in (club.alice, club.bob):
        await put(club, member, twister, 2, days_ago=6)
        await put(club, member, fargo, source=Source.IMPORT)
        await put(club, member, jaws, days_ago=31)
    await put(club, club.alice, matrix, 4)
    await put(club, club.bob, matrix, source=Source.START)
    await put(club, club.alice, amadeus, days_ago=8)

    week = await club.run(club.alice, "trending")
    assert listed(week) == [twister.label, matrix.label]
    month = await club.press(club.alice, week, "This month")
    assert listed(month) == [twister.label, amadeus.label, matrix.label]
    club.core.clock = club.env.now
    assert await server_lists.trending_ids(club.core, club.guild.id) == [amadeus.id, matrix.id]


async def test_private_and_adult_titles_are_not_listed(club, monkeypatch):
    library = club.core.library
    [adult] = await library.confirm([replace(Title(0, "After Dark", 1999), adult=True)])
    for title in (adult, await library.add_private(club.bob.id, Mention("Home Video", 2020))):
        await put(club, club.bob, title)
    await club.share(club.bob)
    await server_settings.change(club.core, club.guild.id, {"adult_titles": True})
    for command in ("top", "trending"):
        assert listed(await club.run(club.bob, command)) == []

    monkeypatch.setattr(discord.TextChannel, "is_nsfw", lambda _: True)  # simcord has no such flag
    assert listed(await club.run(club.bob, "top")) == [adult.label]
