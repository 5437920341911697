"""`matinee` with every outside address pointed at the stand-in on STAND_IN_PORT.

Workers import their parent's main module, so they are pointed there too.
"""

import os
import sys
from pathlib import Path

_HOST = f"127.0.0.1:{int(os.environ['STAND_IN_PORT'])}"


def _point_downloads() -> None:
    from data.corpora.downloads import SOURCES

    for name, files in SOURCES.items():
        SOURCES[name] = {f"http://{_HOST}/files/{url.rpartition('/')[2]}": None for url in files}


def _point_discord() -> None:
    import discord
    import yarl

    discord.http.Route.BASE = f"http://{_HOST}/api"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{_HOST}/gateway")


os.environ["MATINEE_WIKIDATA"] = "false"
if os.environ.setdefault("MATINEE_CORPUS", "none") != "none" or "corpus" in sys.argv:
    _point_downloads()

if scripts := os.environ.get("MATINEE_STAND_IN_MIGRATIONS"):  # as if from a later release
    from data.store import migrate

    migrate.SCRIPTS = Path(scripts)

if __name__ == "__main__":
    if sys.argv[1] in ("run", "trivial"):
        _point_discord()
    if sys.argv[1:] == ["trivial"]:
        from benchmarks.standin.trivial import main
    else:
        from bot.cli import app as main
    main()
