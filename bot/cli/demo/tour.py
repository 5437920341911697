"""A short tour of real commands, with the bot's replies printed as text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import simcord
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

_console = Console(width=min(Console().width, 100), highlight=False)


@dataclass(frozen=True)
class Cast:
    """The demo's channels and members. The tour leaves `channel` and `visitor` as they are."""

    channel: simcord.ChannelHandle
    last_night: simcord.ChannelHandle
    visitor: simcord.MemberActor
    newcomer: simcord.MemberActor
    regulars: list[simcord.MemberActor]


async def give_tour(cast: Cast, spreadsheet: bytes) -> None:
    """Run the commands and print each with its reply. The newcomer imports `spreadsheet`."""

    async def run(who: simcord.MemberActor, command: str, /, **options: Any) -> None:
        typed = (f" {name}: {_typed(value)}" for name, value in options.items())
        result = await who.slash(cast.last_night, command, **options)
        _show(
            f"{who.name} types /{command}{''.join(typed)}",
            [result.response, *result.followups][-1],
        )

    newcomer, regular = cast.newcomer, cast.regulars[0]
    await run(newcomer, "start")
    await run(newcomer, "rate", title="spirited away", rating=5.0)
    await run(newcomer, "rate", title="armagedon", rating=1.0)
    await run(newcomer, "recommend")
    await run(newcomer, "import", file=("my-films.csv", spreadsheet))
    await run(regular, "recommend", genre="comedy", years="before 1990")
    await run(regular, "why", title="blade runner")
    await run(regular, "match")
    await _movie_night(cast.last_night, cast.regulars)


async def _movie_night(channel: simcord.ChannelHandle, members: list[simcord.MemberActor]) -> None:
    def latest() -> Any:
        return next(m for m in reversed(channel.history()) if m.embeds and not m.flags.ephemeral)

    host, *guests = members
    await host.slash(channel, "night start")
    for guest in guests:
        await guest.click(latest(), label="Join")
    await host.click(latest(), label="Open voting")
    _show(
        f"{host.name} types /night start, {len(guests)} others join, and voting opens",
        latest(),
        members,
    )
    titles = [button.label for button in latest().components[0].children]
    for turn, member in enumerate(members):
        for label in dict.fromkeys([titles[turn % 3], titles[1]]):
            await member.click(latest(), label=label)
    await host.click(latest(), label="Close voting")
    _show("Everyone taps a title or two, and voting closes", latest(), members)
    await host.click(latest(), label="We watched it")
    card = latest()
    menu = card.components[0].children[0]
    for member, stars in zip(members, menu.options, strict=False):
        await member.select(card, [stars.value], custom_id=menu.custom_id)
    await host.click(card, label="Reveal now")
    _show("They watch it, rate it in secret, and the host reveals", latest(), members)


def _typed(value: Any) -> Any:
    return value[0] if isinstance(value, tuple) else value  # a file is its name and its content


def _show(heading: str, message: Any, members: Sequence[simcord.MemberActor] = ()) -> None:
    parts = [message.content, *_passages(message.components)]
    for embed in message.embeds:
        parts += [f"**{embed.title}**", embed.description or ""]
        parts += [f"**{field.name}**\n{field.value}" for field in embed.fields]
        parts.append(embed.footer.text or "")
    said = "\n".join(filter(None, parts))
    for member in members:
        said = said.replace(f"<@{member.id}>", f"@{member.name}")
    _console.print(Text(f"\n{heading}", "bold cyan"))
    _console.print(Panel(_styled(said), border_style="dim"))


def _passages(components: Sequence[Any]) -> Iterator[str]:
    """Give the text of a message that is laid out in components."""
    for each in components:
        part = each if isinstance(each, dict) else each.to_dict()
        yield part.get("content", "")
        yield from _passages(part.get("components", ()))


def _styled(markdown: str) -> Text:
    styled = Text()
    markdown = re.sub(r"<t:\d+:\w>", "soon", re.sub(r"(?m)^(-#|##) ", "", markdown))
    for number, part in enumerate(re.split(r"(?<!\\)\*\*", markdown)):
        styled.append(re.sub(r"\\(.)|`|\u200b", r"\1", part), "bold" if number % 2 else "")
    return styled
