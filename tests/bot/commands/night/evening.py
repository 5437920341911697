"""Playing a night in the simulated server."""

import re
from datetime import timedelta

from data.store import night_votes, nights, servers
from tests.bot.club import buttons, text

HORROR_FAN = {"The Shining": 5, "Alien 1979": 5, "Psycho 1960": 4.5, "Jaws": 4, "Grease": 1}
ROMANTIC = {"amelie": 5, "Casablanca": 5, "Annie Hall": 4.5, "Notting Hill": 4, "Saw": 1}
GEEK = {"matrix": 5, "Blade Runner": 5, "Memento": 4.5, "Inception": 4.5, "Titanic 1997": 2}


class Evening:
    """Alice hosts, unless a test says otherwise."""

    def __init__(self, club):
        self.club, self.env = club, club.env

    async def start(self, *guests, host=None, **options):
        reply = await self.club.run(host or self.club.alice, "night start", **options)
        for guest in guests:
            await self.press(guest, "Join")
        return reply

    def posts(self, kind, channel=None):
        """The messages in the channel that are, as they stand, that kind of post."""
        history = (channel or self.club.channel).history()
        return [m for m in history if m.embeds and str(m.embeds[0].footer.text).endswith(kind)]

    def sent(self, kind):
        """Every request that posted that kind of post, whatever became of the message."""
        bodies = [
            request.json
            for request in self.env.http_requests
            if request.method == "POST" and request.path.endswith("/messages")
        ]
        return [body for body in bodies if body["embeds"][0]["footer"]["text"].endswith(kind)]

    def pinged(self, kind):
        [body] = self.sent(kind)
        return set(map(int, body["allowed_mentions"].get("users", [])))

    @property
    def card(self):
        """The newest public message with an embed."""
        history = self.club.channel.history()
        return next(m for m in reversed(history) if m.embeds and not m.flags.ephemeral)

    async def press(self, member, label):
        """Press the button on the newest public message that has it."""
        history = [m for m in self.club.channel.history() if not m.flags.ephemeral]
        holder = next(m for m in reversed(history) if label in buttons(m))
        return await self.club.press(member, holder, label)

    async def hurry(self, *labels):
        for label in labels:
            await self.press(self.club.alice, label)

    @property
    def shortlist(self):
        """The labels of the titles on the newest vote."""
        return re.findall(r"^\d+ · (.*?\(\d{4}\))", text(self.posts("vote")[-1]), re.MULTILINE)

    async def vote(self, member, *numbers, veto=None):
        for number in numbers:
            [label] = [b for b in buttons(self.posts("vote")[-1]) if b.startswith(f"{number} ·")]
            ballot = await self.press(member, label)
        if veto is not None:
            ballot = await self.press(member, "My ballot")
            ballot = await self.club.choose(member, ballot, self.shortlist[veto - 1])
        return ballot

    async def rate(self, member, label):
        return await self.club.choose(member, self.posts("ratings")[-1], label)

    async def wait(self, **span):
        await self.env.advance_time(timedelta(**span).total_seconds())

    async def wait_until(self, moment):
        await self.env.advance_time((moment - self.env.now()).total_seconds() + 1)

    async def outage(self, **span):
        """Let time pass with no bot running, then start one."""
        self.env.backend.advance_clock(timedelta(**span).total_seconds())
        await self.club.restart()

    async def night(self, number=None):
        async with self.club.core.db.read() as connection:
            found = await nights.of_server(connection, self.club.guild.id)
        return next(night for night in found if number in (None, night.number))

    async def entries(self):
        night = await self.night()
        async with self.club.core.db.read() as connection:
            return await night_votes.entries_of(connection, night.id)

    async def settings(self, **changes):
        async with self.club.core.db.write() as connection:
            await servers.change_settings(connection, self.club.guild.id, **changes)

    async def events(self):
        with self.env.time_context():
            return await self.env.bot.guilds[0].fetch_scheduled_events()
