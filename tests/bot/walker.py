"""A member who tries every command, option list, button, menu and form that they can find."""

import io
import re
import zipfile
from collections import Counter

from discord import app_commands

from bot.app import create_bot
from bot.dispatch.actions import ACTIONS
from bot.views.components import Address
from tests.bot.club import components, text
from tests.bot.payloads import walk

_PER_ACTION = 4  # differently labelled buttons, such as a ballot's
_RETRIES = 12  # of a command, since a press can replace the message with the other buttons
_FORM_ANSWERS = {"when": "in 3 days", "closes": "2 days", "year": "1999"}


def note_actions(monkeypatch):
    """Give a set that collects the name of each action as it runs."""
    create_bot()  # which registers the actions
    ran = set()
    for name, (handler, parameters) in ACTIONS.items():

        def noting(*args, name=name, handler=handler):
            ran.add(name)
            return handler(*args)

        monkeypatch.setitem(ACTIONS, name, (noting, parameters))
    return ran


class Walker:
    """`seen` collects all that the member was shown. They leave the actions in `avoid` alone."""

    def __init__(self, env, member, channel, avoid=()):
        self.env, self.member, self.channel = env, member, channel
        self.avoid = set(avoid)
        self.seen = []
        self._pressed = set()
        self._presses = Counter()

    async def everything(self, variants, typed, skip=()):
        """Run each command in the tree with its required options, then with its `variants`."""
        available = self.member.available_commands(self.channel)
        for command in self.env.bot.tree.walk_commands():
            name = command.qualified_name
            if isinstance(command, app_commands.Group) or name in skip or name not in available:
                continue
            for option in command.parameters:
                for start in typed if option.autocomplete else ():
                    offered = await self.member.autocomplete(self.channel, name, option.name, start)
                    self.seen.append(f"/{name} {option.name}: {[c['name'] for c in offered]}")
            required = {
                option.name: option.choices[0].value if option.choices else "matrix"
                for option in command.parameters
                if option.required
            }
            for options in [{}, *variants.get(name, ())]:
                await self.command(name, **required | options)

    async def command(self, name, /, **options):
        for _ in range(1 if name.startswith("night") else _RETRIES):
            before = len(self._pressed)
            await self._explore(f"/{name}", await self.member.slash(self.channel, name, **options))
            if len(self._pressed) == before:
                break
        await self.channel_buttons()

    async def channel_buttons(self):
        """Press whatever is new on the channel's public messages."""
        for message in public(self.channel):
            for node in components(message):
                if self._is_new(node) and (now := self._find(node["custom_id"])):
                    await self._press(*now)

    def can_press(self, action):
        return self._find(f"{action}:") is not None

    async def press(self, action):
        """Press the newest button for an action, even one to avoid."""
        found = self._find(f"{action}:")
        assert found, f"no button runs {action}"
        await self._press(*found)

    def _find(self, start):
        for message in reversed(self.channel.history(viewer=self.member)):
            for node in components(message):
                if node.get("custom_id", "").startswith(start) and not node.get("disabled"):
                    return message, node
        return None

    def _is_new(self, node):
        if "custom_id" not in node or node.get("disabled"):
            return False
        action = Address.parse(node["custom_id"]).action
        fresh = _identity(node) not in self._pressed and self._presses[action] < _PER_ACTION
        return fresh and action not in self.avoid

    async def _press(self, message, node):
        action, label = _identity(node)
        self._pressed.add((action, label))
        self._presses[action] += 1
        if "options" in node:
            values = [node["options"][0]["value"]]
            result = await self.member.select(message, values, custom_id=node["custom_id"])
        else:
            result = await self.member.click(message, custom_id=node["custom_id"])
        if result.modal:
            fields = [field["custom_id"] for field in walk(result.modal) if field.get("type") == 4]
            answers = {field: _FORM_ANSWERS.get(field, "Amadeus") for field in fields}
            result = await self.member.submit_modal(result, answers)
        await self._explore(f"{action} {label}", result)

    async def _explore(self, step, result):
        assert result.acknowledged, step
        shown = [message for message in [result.response, *result.followups] if message]
        self.seen += [f"{step}: {await reading(message)}" for message in shown]
        for message in shown:
            while node := next(filter(self._is_new, components(message)), None):
                await self._press(message, node)


def public(channel):
    return [message for message in channel.history() if not message.flags.ephemeral]


async def reading(message):
    """Give all the words of a message: its text, its controls and what is attached."""
    parts = [text(message)]
    for node in components(message):
        parts += [node.get("label", ""), node.get("placeholder", "")]
        parts += [f"{o['label']} {o.get('description', '')}" for o in node.get("options", ())]
    for attachment in message.attachments:
        content = await attachment.read()
        if attachment.filename.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                content = b"\n".join(map(archive.read, archive.namelist()))
        elif attachment.filename.endswith(".png"):
            content = f"{attachment.description} {zipfile.crc32(content)}".encode()
        parts.append(content.decode())
    return "\n".join(filter(None, parts))


def _identity(node):
    label = node.get("label") or node.get("placeholder", "")
    return Address.parse(node["custom_id"]).action, re.sub(r"\d+", "", label)
