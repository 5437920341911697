"""A short tour of real commands, with the bot's replies printed as text."""

import re
from dataclasses import dataclass
from typing import Any

import simcord
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

_console = Console(width=min(Console().width, 100), highlight=False)


@dataclass(frozen=True)
class Cast:
    """The demo's channel and members. The tour leaves `visitor` without ratings."""

    channel: simcord.ChannelHandle
    visitor: simcord.MemberActor
    newcomer: simcord.MemberActor
    regulars: list[simcord.MemberActor]


async def give_tour(env: simcord.Env, cast: Cast) -> None:
    """Run the commands and print each with its reply."""

    async def run(member: simcord.MemberActor, command: str, **options: Any) -> Any:
        typed = " ".join([f"/{command}", *(f"{key}: {value}" for key, value in options.items())])
        return _shown(
            f"{member.name} types {typed}", await member.slash(cast.channel, command, **options)
        )

    newcomer, regular = cast.newcomer, cast.regulars[0]
    await run(newcomer, "recommend")
    await run(newcomer, "rate", title="spirited away", rating=5.0)
    await run(newcomer, "rate", title="amelie", rating=4.5)
    await run(newcomer, "rate", title="armagedon", rating=1.0)
    await run(newcomer, "recommend")
    await run(regular, "recommend", genre="comedy", years="before 1990")
    await run(regular, "why", title="blade runner")
    await run(regular, "admin status")


def _shown(heading: str, result: simcord.InteractionResult) -> Any:
    message = result.followups[-1] if result.followups else result.response
    if message is None:
        raise RuntimeError(f"no reply when {heading}")
    parts = [message.content]
    for embed in message.embeds:
        parts += [f"**{embed.title}**", embed.description or ""]
        parts += [f"**{field.name}**\n{field.value}" for field in embed.fields]
        parts.append(embed.footer.text or "")
    _console.print(Text(f"\n{heading}", "bold cyan"))
    _console.print(Panel(_styled("\n".join(filter(None, parts))), border_style="dim"))
    return message


def _styled(markdown: str) -> Text:
    styled = Text()
    markdown = re.sub(r"<t:\d+:\w>", "just now", markdown)
    for number, part in enumerate(re.split(r"(?<!\\)\*\*", markdown)):
        styled.append(re.sub(r"\\(.)|`|\u200b", r"\1", part), "bold" if number % 2 else "")
    return styled
