"""How Matinee stands in one server."""

from dataclasses import dataclass
from datetime import datetime

from bot.services.core import Core
from data import corpora
from data.store import ratings, servers


@dataclass(frozen=True)
class Status:
    """One server's own figures, and public facts about the model."""

    raters: int
    ratings: int
    sharing: int
    titles: int
    corpora: list[tuple[str, int]]  # names and rating counts
    fitted_at: datetime | None


async def status(core: Core, server_id: int) -> Status:
    """Gather a server's status."""
    async with core.db.read() as connection:
        raters, total = await ratings.server_summary(connection, server_id)
        sharing = await servers.members_of(connection, server_id, sharing=True)
    installed = corpora.installed(core.settings.corpora_folder)
    return Status(
        raters,
        total,
        len(sharing),
        len(core.library.catalogue),
        [(corpus.name, corpus.ratings) for corpus in installed],
        core.models.info.fitted_at if core.models.info else None,
    )
