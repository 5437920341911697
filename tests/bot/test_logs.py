import logging

from bot.logs import DiscreetFormatter
from bot.settings import Settings


def test_secrets_and_rows_are_blanked_even_in_tracebacks():
    settings = Settings(token="a.secret.token", database_url="postgresql://me:hunter2@db/films")
    error = OSError(
        "Bot a.secret.token at postgresql://me:hunter2@db/films, /api/webhooks/12/aW50?wait\n"
        "DETAIL:  Failing row contains (1, 2, 4.5)."
    )
    record = logging.makeLogRecord({"msg": "/rate failed", "exc_info": (OSError, error, None)})
    assert DiscreetFormatter(settings).format(record).splitlines()[1:] == [
        "OSError: Bot [hidden] at postgresql://[hidden]@db/films, /api/webhooks/12/[hidden]?wait",
        "DETAIL:  [hidden]",
    ]
