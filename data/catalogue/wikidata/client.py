"""Asking Wikidata's query service, and Wikipedia for pictures, within their limits."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Collection
from dataclasses import replace
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import aiohttp
from yarl import URL

from data.catalogue.title import Title
from data.catalogue.wikidata import queries
from data.catalogue.wikidata.works import Row, items_in, works_in

BATCH = 50  # the most articles that Wikipedia answers for at once

_WINDOW_SECONDS = 60  # the service allows each client 60 s of work in this time
_LEAST_CHARGE = 1.0  # seconds counted for a query, however quick, which caps their number too
_PAUSE_SECONDS = 60
_BANNED_SECONDS = 24 * 3600
_LONGEST_ADDRESS = 1000


class UnavailableError(Exception):
    """The service did not answer, and should be left alone for `seconds`."""

    def __init__(self, reason: str, seconds: float = _PAUSE_SECONDS) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Client:
    """Sends title text and ids, and nothing else. `contact` goes in the User-Agent."""

    def __init__(self, sparql_url: str, wikipedia_url: str, contact: str = "") -> None:
        self._sparql_url = sparql_url
        self._wikipedia_url = wikipedia_url
        about = "; ".join(filter(None, ["a self-hosted film club bot", contact]))
        self._agent = f"Matinee/{version('matinee')} ({about}) aiohttp/{aiohttp.__version__}"
        self._work: deque[tuple[float, float]] = deque()  # when each query ended, and its seconds
        self._no_pictures_until = 0.0

    def spent(self) -> float:
        """Give the seconds of the service's work that this client has used in the last minute."""
        while self._work and self._work[0][0] < time.monotonic() - _WINDOW_SECONDS:
            self._work.popleft()
        return sum(seconds for _, seconds in self._work)

    async def items(self, query: str, patience: float) -> list[str]:
        """Run one of the `queries` that lists items."""
        return items_in(await self._select(query, patience))

    async def titles(self, items: Collection[str], patience: float) -> list[Title]:
        """Fetch up to `BATCH` items as titles, leaving out any that is not a film or series."""
        if not items:
            return []
        rows = await self._select(queries.facts(items), patience)
        works = await asyncio.to_thread(works_in, rows)
        pictures = await self._pictures([work.article for work in works if work.article], patience)
        return [replace(title, picture=pictures.get(article or "")) for title, article in works]

    async def _select(self, query: str, patience: float) -> list[Row]:
        started = time.monotonic()
        try:
            answer = await self._post(self._sparql_url, {"query": query}, patience)
            return list(answer["results"]["bindings"])
        except (KeyError, TypeError) as error:
            raise UnavailableError("its answer was not a SPARQL result") from error
        finally:
            ended = time.monotonic()
            self._work.append((ended, max(_LEAST_CHARGE, ended - started)))

    async def _pictures(self, articles: list[str], patience: float) -> dict[str, str]:
        """Give the address of each article's picture. Titles are worth having without them."""
        if not articles or time.monotonic() < self._no_pictures_until:
            return {}
        form = {
            "action": "query",
            "format": "json",
            "formatversion": "2",
            "prop": "pageimages",
            "piprop": "thumbnail",
            "pithumbsize": "330",
            "pilimit": str(BATCH),
            "pilicense": "any",  # posters are not freely licensed
            "titles": "|".join(articles),
        }
        try:
            pages = (await self._post(self._wikipedia_url, form, patience))["query"]["pages"]
            found = {p["title"]: URL(p["thumbnail"]["source"]) for p in pages if "thumbnail" in p}
        except UnavailableError as error:
            self._no_pictures_until = time.monotonic() + error.seconds
            return {}
        except (KeyError, TypeError, ValueError):
            return {}
        return {
            article: str(address)
            for article, address in found.items()
            if address.scheme == "https" and address.host and len(str(address)) <= _LONGEST_ADDRESS
        }

    async def _post(self, url: str, form: dict[str, str], patience: float) -> Any:
        headers = {
            "User-Agent": self._agent,
            "Accept": "application/sparql-results+json, application/json",
        }
        try:
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(patience)) as session,
                session.post(url, data=form, headers=headers) as response,
            ):
                if response.status != HTTPStatus.OK:
                    raise UnavailableError(f"it answered {response.status}", _pause(response))
                return await asyncio.to_thread(json.loads, await response.read())
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise UnavailableError(str(error) or "it took too long") from error


def _pause(response: aiohttp.ClientResponse) -> float:
    """Read Retry-After, which holds seconds or a date."""
    asked = response.headers.get("Retry-After", "")
    try:
        seconds = int(asked) if asked.isdecimal() else _until(asked)
    except ValueError:
        return _BANNED_SECONDS if response.status == HTTPStatus.FORBIDDEN else _PAUSE_SECONDS
    return min(max(seconds, 1), 7 * _BANNED_SECONDS)


def _until(http_date: str) -> float:
    return parsedate_to_datetime(http_date).timestamp() - time.time()
