"""Who a use case is run for."""

from dataclasses import dataclass

from bot.services.library import Viewer


@dataclass(frozen=True)
class Caller:
    """A member, and where they are asking from."""

    member_id: int
    server_id: int | None = None  # None in a direct message or on the command line
    adult: bool = False  # whether adult titles may be shown there

    @property
    def viewer(self) -> Viewer:
        """The caller as the library sees them."""
        return Viewer(self.member_id, self.adult)
