import discord
import pytest

from bot.services.server_settings import change, read_zone
from data.errors import RefusalError
from data.store.servers import ServerSettings
from tests.bot.club import menus, options, text


async def stored(club):
    return await change(club.core, club.guild.id, {})


async def test_each_setting_is_shown_set_and_cleared(club):
    shown = await club.run(club.admin, "admin settings")
    assert "Anyone" in text(shown)
    assert not menus(shown)

    role, channel = club.guild.create_role("Hosts"), club.channel
    await club.run(club.admin, "admin settings", time_zone="new york", night_channel=channel)
    shown = await club.run(
        club.admin, "admin settings", report_channel=channel, host_role=role, adult_titles=True
    )
    expected = ("America/New_York", channel.id, channel.id, role.id, True)
    assert await stored(club) == ServerSettings(club.guild.id, *expected)
    assert "America/New York, now Wed 19:00" in text(shown)

    for label in options(shown):
        shown = await club.choose(club.admin, shown, label)
    assert await stored(club) == ServerSettings(club.guild.id)


async def test_time_zones_are_suggested(club):
    first, *_ = await club.admin.autocomplete(club.channel, "admin settings", "time_zone", "lond")
    for sent in (first["value"], first["name"]):
        shown = await club.run(club.admin, "admin settings", time_zone=sent)
        assert "Europe/London" in text(shown)
    assert (
        len(await club.admin.autocomplete(club.channel, "admin settings", "time_zone", "a")) == 25
    )


async def test_a_channel_the_bot_cannot_post_in_changes_nothing(club):
    closed = {club.guild.default_role: discord.PermissionOverwrite(embed_links=False)}
    channel = club.guild.create_text_channel("rules", overwrites=closed)
    shown = await club.run(club.admin, "admin settings", time_zone="tokyo", night_channel=channel)
    assert "Give me Embed Links" in text(shown)
    assert await stored(club) == ServerSettings(club.guild.id)


async def test_an_admin_who_lost_the_permission_cannot_clear(club):
    shown = await club.run(club.admin, "admin settings", adult_titles=True)
    managers = club.guild.roles["Managers"]
    club.env.backend.remove_member_role(club.guild.id, club.admin.id, managers.id)
    assert "Manage Server" in text(await club.choose(club.admin, shown, "Adult"))
    assert (await stored(club)).adult_titles


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("utc", "UTC"),
        (" europe/LONDON ", "Europe/London"),
        ("São Paulo", "America/Sao_Paulo"),
        ("singapore", "Asia/Singapore"),
    ],
)
def test_zones_are_read_as_people_type_them(typed, zone):
    assert read_zone(typed) == zone


@pytest.mark.parametrize("typed", ["EST", "GMT+5", "america", "../etc/passwd", " "])
def test_what_is_not_one_place_is_refused(typed):
    with pytest.raises(RefusalError, match="does not name one time zone"):
        read_zone(typed)
