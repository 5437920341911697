"""A title that search did not find: looking it up, and otherwise adding it as the member's own."""

from bot.services.core import Core
from bot.services.library import Viewer
from data.catalogue import names
from data.catalogue.matching import Mention, match_name
from data.catalogue.search import Found
from data.errors import RefusalError

_FIRST_FILM = 1874
_YEARS_AHEAD = 10


async def find(core: Core, viewer: Viewer, text: str) -> Found:
    """Resolve text, asking Wikidata too if nothing in the catalogue is close to it."""
    found = await core.library.resolve(viewer, text)
    if not found.close and not core.library.is_token(text) and await core.wikidata.look_up(text):
        return await core.library.resolve(viewer, text)
    return found


async def add(core: Core, viewer: Viewer, typed_name: str, typed_year: str) -> Found:
    """Give the title with this name and year, adding it if neither we nor Wikidata have it."""
    name, year = names.split_year(names.tidy(typed_name))[0], _year(core, typed_year)
    if not name:
        raise RefusalError("A title needs a name.")
    if not (listed := _listed(core, name, year)):
        await core.wikidata.look_up(name)
        listed = _listed(core, name, year)
    if not listed:
        return Found(
            [await core.library.add_private(viewer.member_id, Mention(name, year))], sure=True
        )
    if visible := Found(filter(viewer.may_see, listed), sure=listed.sure):
        return visible
    raise RefusalError("That title is not available to you here.")


def _listed(core: Core, name: str, year: int) -> Found:
    """Find the namesakes that a private title would be merged with, or mistaken for."""
    found = match_name(core.library.catalogue, Mention(name, year), near=False)
    if found.title:
        return Found([found.title], sure=found.title.year == year)
    return Found(title for title in found.candidates if title.year == year)


def _year(core: Core, text: str) -> int:
    last = core.clock().year + _YEARS_AHEAD
    if not (text.strip().isdecimal() and _FIRST_FILM <= int(text) <= last):
        raise RefusalError(f'"{text}" is not a year from {_FIRST_FILM} to {last}.')
    return int(text)
