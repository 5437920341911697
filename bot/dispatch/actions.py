"""Actions: the handlers behind buttons, menus and forms, found by the name in a component's id."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from types import NoneType
from typing import Any, TypeVar, get_args

from bot.dispatch.access import caller_of
from bot.dispatch.handling import Interaction, answer
from bot.views.components import Address
from bot.views.reply import CHOICE, Argument, Reply
from data.catalogue.title import Title
from data.errors import RefusalError

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Reply | None]])

_OUTDATED = "That button is out of date. Run the command again."

ACTIONS: dict[str, tuple[Callable[..., Awaitable[Reply | None]], list[inspect.Parameter]]] = {}


def action(name: str) -> Callable[[Handler], Handler]:
    """Register `handler(interaction, *args)` under a name that sent messages will go on using.

    Arguments arrive as their annotations say: int, float, str, an enum, any of those or None, or
    a `Title` (sent as its id) that the caller is allowed to see.
    """

    def register(handler: Handler) -> Handler:
        if name in ACTIONS:
            raise ValueError(f"two actions are called {name}")
        ACTIONS[name] = handler, list(inspect.signature(handler).parameters.values())[1:]
        return handler

    return register


async def route(interaction: Interaction) -> None:
    """Answer a pressed button, a chosen option or a submitted form."""
    data: Any = interaction.data
    address = Address.parse(data["custom_id"])
    args = [data["values"][0] if arg == CHOICE else arg for arg in address.args]

    async def work() -> Reply | None:
        if address.owner_id not in (None, interaction.user.id):
            raise RefusalError("Those buttons are someone else's. Run the command to get your own.")
        return await perform(interaction, address.action, args)

    await answer(interaction, work)


async def perform(
    interaction: Interaction, name: str, args: Sequence[Argument | Title]
) -> Reply | None:
    """Run an action by name."""
    if name not in ACTIONS:
        raise RefusalError(_OUTDATED)
    handler, parameters = ACTIONS[name]
    required = sum(parameter.default is parameter.empty for parameter in parameters)
    if not required <= len(args) <= len(parameters):
        raise RefusalError(_OUTDATED)
    values = [
        await _converted(interaction, arg, parameter.annotation) if isinstance(arg, str) else arg
        for arg, parameter in zip(args, parameters, strict=False)
    ]
    return await handler(interaction, *values)


async def _converted(interaction: Interaction, text: str, annotation: Any) -> Any:
    kind, *others = get_args(annotation) or [annotation]
    if not text and NoneType in others:
        return None
    try:
        value = int(text) if kind is Title else kind(text)
    except ValueError:
        raise RefusalError(_OUTDATED) from None
    if kind is not Title:
        return value
    caller = await caller_of(interaction)
    if title := await interaction.client.core.library.visible(caller.viewer, value):
        return title
    raise RefusalError("That title is not available to you here.")
