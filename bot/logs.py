"""The running bot's log, which holds no secret and no rating."""

import logging
import re
from urllib.parse import urlsplit

from bot.settings import Settings

_HIDDEN = "[hidden]"
# Libraries' errors quote addresses, which hold an interaction's token, and PostgreSQL's quote rows.
_QUOTED = re.compile(r"(/(?:interactions|webhooks)/\d+/)[^/?\s']+|(DETAIL: +).*")


class DiscreetFormatter(logging.Formatter):
    """Blanks out the settings' secrets, wherever in a message or traceback they turn up."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = []
        if settings.token:
            self._secrets.append(settings.token.get_secret_value().strip())
        if settings.database_url:
            login = urlsplit(settings.database_url.get_secret_value()).netloc.rpartition("@")[0]
            self._secrets.append(login if ":" in login else "")

    def format(self, record: logging.LogRecord) -> str:
        """Write a record as a line."""
        line = super().format(record)
        for secret in filter(None, self._secrets):
            line = line.replace(secret, _HIDDEN)
        return _QUOTED.sub(rf"\1\2{_HIDDEN}", line)


def start_logging(settings: Settings) -> None:
    """Log to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(DiscreetFormatter(settings))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    for chatty in ("alembic", "matplotlib"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
