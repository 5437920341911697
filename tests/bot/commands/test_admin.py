import discord
import pytest

from bot.views.help import SECTIONS
from tests.bot.club import text


async def test_status_counts_this_server_alone(club):
    await club.give(club.alice, {"matrix": 4, "amelie": 5})
    elsewhere = club.env.create_guild("Elsewhere")
    stranger = elsewhere.add_member(club.env.create_user("stranger"))
    await stranger.slash(
        elsewhere.create_text_channel("general"), "rate", title="matrix", rating=1.0
    )

    said = text(await club.run(club.admin, "admin status"))
    assert "2 ratings from 1 member" in said
    assert "Fitted <t:" in said


async def test_every_admin_command_checks_permission_when_a_server_overrides_the_default(club):
    admin = club.env.bot.tree.get_command("admin")
    assert admin.default_permissions == discord.Permissions(manage_guild=True)
    for stored in club.env.backend.commands[None].values():
        stored["default_member_permissions"] = None
    for command in admin.walk_commands():
        if isinstance(command, discord.app_commands.Command):
            needed = {p.name: p.choices[0].value for p in command.parameters if p.required}
            said = text(await club.run(club.alice, command.qualified_name, **needed))
            assert "Manage Server" in said or "runs this bot" in said, command.qualified_name


@pytest.mark.parametrize("operator", [False, True])
async def test_only_the_operator_can_refit(club, operator):
    await club.restart(operators=[club.admin.id] if operator else [])
    await club.give(club.alice, {"matrix": 4})
    before = club.core.models.current
    said = text(await club.run(club.admin, "admin refit"))
    assert ("Refitted" in said) == operator
    assert (club.core.models.current is not before) == operator


async def test_help_lists_every_command_and_hides_admin_from_members(club):
    names = {command.name for command in club.env.bot.tree.get_commands()} - {"help"}
    assert names == {name for section in SECTIONS.values() for name in section}
    said = text(await club.run(club.admin, "help"))
    assert all(f"`/{name}`" in said for name in names)
    assert "…" not in said
    assert "/admin" not in text(await club.run(club.alice, "help"))
