"""Reading and changing a server's settings."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from anyascii import anyascii

from bot.services.core import Core
from data.errors import RefusalError
from data.store import servers
from data.store.servers import ServerSettings

_COMMON = (
    *("UTC", "America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York"),
    *("America/Sao_Paulo", "Europe/London", "Europe/Berlin", "Europe/Athens", "Africa/Lagos"),
    *("Asia/Kolkata", "Asia/Singapore", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland"),
)


async def change(core: Core, server_id: int, changes: dict[str, Any]) -> ServerSettings:
    """Apply changes to fields of `ServerSettings`, if there are any, and give the result."""
    async with core.db.write() if changes else core.db.read() as connection:
        if changes:
            await servers.change_settings(connection, server_id, **changes)
        return await servers.settings_of(connection, server_id)


def zones_like(typed: str) -> list[str]:
    """List the time zones that half-typed text may mean. The first call reads the disk."""
    if not (wanted := _key(typed)):
        return list(_COMMON)
    found = [zone for zone, key in _zones().items() if f" {wanted}" in f" {key}"]
    return sorted(found, key=lambda zone: (zone not in _COMMON, zone))


def read_zone(typed: str) -> str:
    """Give the time zone with that name, or the only one for that city."""
    wanted, like = _key(typed), zones_like(typed)
    named = [zone for zone in like if _key(zone) == wanted]
    cities = [zone for zone in like if _key(zone.rpartition("/")[2]) == wanted]
    if len(fitting := named or cities) == 1:
        return fitting[0]
    advice = f"Did you mean {' or '.join(like[:3])}?" if like else "Type the nearest large city."
    raise RefusalError(f"“{typed}” does not name one time zone. {advice}")


@cache
def _zones() -> dict[str, str]:
    # "EST" would ignore daylight saving, and "Etc/GMT+5" is five hours behind.
    places = (zone for zone in available_timezones() if "/" in zone and "Etc/" not in zone)
    return {zone: _key(zone) for zone in ("UTC", *places)}


def _key(text: str) -> str:
    return " ".join(anyascii(text).casefold().replace("_", " ").replace("/", " ").split())
