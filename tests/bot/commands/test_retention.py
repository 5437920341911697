from datetime import timedelta

import discord
import pytest
from simcord.backend.serializers import guild_create_payload

from bot.commands.retention import erase_former_servers
from bot.services import backups, server_settings
from data.store import personal, servers
from tests.bot.traces import files_naming


@pytest.fixture
async def club(club):
    await club.give(club.alice, {"matrix": 4})
    await server_settings.change(club.core, club.guild.id, {"time_zone": "Asia/Tokyo"})
    return club


async def held(club):
    async with club.core.db.read() as connection:
        return await personal.everyone(connection, "server")


async def removals(club):
    async with club.core.db.read() as connection:
        return await servers.removals(connection)


async def check_after(club, days):
    """Run the job on a later day, without simulating every other job's ticks until then."""
    club.core.clock = lambda: club.env.now() + timedelta(days)
    await erase_former_servers(club.env.bot)


async def remove(club):
    club.env.backend.remove_guild(club.guild.id)
    await club.env.settle()


async def test_a_server_is_erased_thirty_days_after_removal(club, settings):
    await remove(club)
    await check_after(club, 29.9)
    assert await held(club) == [club.guild.id]
    await check_after(club, 30.1)
    assert files_naming(club.guild.id, settings.home) == []
    assert await club.stars(club.alice, "matrix") == 4


async def test_a_removal_while_offline_is_noticed_at_start(club):
    del club.env.backend.guilds[club.guild.id]  # with no event
    await club.restart()
    assert list(await removals(club)) == [club.guild.id]
    await check_after(club, 31)
    assert await held(club) == []


@pytest.mark.parametrize("online", [True, False])
async def test_adding_the_bot_back_cancels_it(club, online):
    backend = club.env.backend
    guild = backend.guilds[club.guild.id]
    await remove(club)
    assert await removals(club)
    backend.guilds[guild.id] = guild
    guild.channel_ids.clear()
    if online:
        backend.emit("GUILD_CREATE", guild_create_payload(backend, guild) | {"unavailable": None})
        await club.env.settle()
    else:
        await club.restart()
    assert await removals(club) == {}
    await check_after(club, 31)
    assert (await server_settings.change(club.core, guild.id, {})).time_zone == "Asia/Tokyo"


async def test_an_outage_is_not_a_removal(club):
    club.env.backend.emit("GUILD_DELETE", {"id": str(club.guild.id), "unavailable": True})
    await club.env.settle()
    assert club.env.bot.get_guild(club.guild.id).unavailable
    await check_after(club, 0)
    assert await removals(club) == {}


async def test_nothing_is_erased_without_discords_word(club):
    await remove(club)
    club.env.inject_error("GET", "/guilds/*", status=503)
    with pytest.raises(discord.HTTPException):
        await check_after(club, 31)
    assert await held(club) == [club.guild.id]


async def test_a_process_judges_only_its_own_shards(club):
    mine, theirs = 1 << 30, 1 << 30 | 1 << 22
    for server_id in (mine, theirs):
        await server_settings.change(club.core, server_id, {"adult_titles": True})
    await club.restart(shard_count=2, shards="0")
    assert mine in await removals(club)
    assert theirs not in await removals(club)


async def test_the_running_bot_backs_up(club, settings):
    await club.env.advance_time(1300)
    taken = [entry.path.name[-9:] for entry in backups.listed(settings)]
    assert taken == (["-daily.db"] if club.core.db.is_sqlite else [])
