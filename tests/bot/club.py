"""A simulated server with the real bot in it."""

import re

import discord

from bot.app import create_bot
from bot.services.library import Viewer
from bot.settings import Settings
from data.store import marks, ratings, servers
from tests.bot.payloads import walk


class Club:
    """`alice` and `bob` are members with no ratings; `admin` has Manage Server."""

    def __init__(self, env):
        self.env = env
        self.guild = env.create_guild("Film club")
        self.channel = self.guild.create_text_channel("films")
        self.alice, self.bob = self.member("alice"), self.member("bob")
        managers = self.guild.create_role(
            "Managers", permissions=discord.Permissions(manage_guild=True)
        )
        self.admin = self.member("admin", roles=[managers])

    @property
    def core(self):
        return self.env.bot.core

    def member(self, name, **details):
        return self.guild.add_member(self.env.create_user(name), **details)

    async def restart(self, **settings):
        old = self.env.bot
        await self.env.restart_bot(create_bot(Settings(**settings)))
        await old.core.close()

    async def run(self, member, command, /, **options):
        return await member.slash(self.channel, command, **options)

    async def press(self, member, shown, label):
        return await member.click(message(shown), label=label)

    async def choose(self, member, shown, label):
        """Pick the first menu option whose label contains `label`."""
        for menu in menus(shown):
            for option in menu["options"]:
                if label in option["label"]:
                    return await member.select(
                        message(shown), [option["value"]], custom_id=menu["custom_id"]
                    )
        raise AssertionError(f"no option has {label!r} among {options(shown)}")

    async def title(self, text):
        return (await self.core.library.resolve(Viewer(0, adult=True), text))[0]

    async def give(self, member, stars_by_name):
        """Store ratings directly, which is quicker than /rate."""
        given = [
            ratings.Rating((await self.title(name)).id, stars, self.env.now())
            for name, stars in stars_by_name.items()
        ]
        async with self.core.db.write() as connection:
            await ratings.put(connection, member.id, given)
            await servers.note_member(connection, self.guild.id, member.id)

    async def mark(self, member, mark, title):
        async with self.core.db.write() as connection:
            await marks.put(connection, member.id, [marks.Marked(mark, title.id, self.env.now())])

    async def share(self, *members):
        async with self.core.db.write() as connection:
            for member in members:
                await servers.set_sharing(connection, self.guild.id, member.id, True)

    async def stars(self, member, name):
        return (await self.core.taste(member.id)).ratings.get((await self.title(name)).id)


def message(shown):
    """The last message that an interaction produced, or `shown` if it is a message already."""
    if not hasattr(shown, "followups"):
        return shown
    return shown.followups[-1] if shown.followups else shown.response


def raw_text(shown):
    sent = message(shown)
    parts = [sent.content, *(node.get("content") for node in components(shown))]
    for embed in sent.embeds:
        parts += [embed.title, embed.description]
        parts += [text for field in embed.fields for text in (field.name, field.value)]
        parts.append(embed.footer.text)
    return "\n".join(filter(None, parts))


def text(shown):
    """What a member reads: the message without its emphasis and escapes."""
    return re.sub(r"\\(.)|\*\*|\u200b", lambda found: found[1] or "", raw_text(shown))


def components(shown):
    rows = message(shown).components
    return list(walk([row if isinstance(row, dict) else row.to_dict() for row in rows]))


def buttons(shown):
    return [node["label"] for node in components(shown) if node.get("type") == 2]


def menus(shown):
    return [node for node in components(shown) if node.get("type") == 3]


def options(shown):
    return [option["label"] for menu in menus(shown) for option in menu["options"]]
