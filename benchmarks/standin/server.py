"""The stand-in's HTTP side, and the handles with which a test plays members."""

import asyncio
import itertools
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Self

from aiohttp import web

from benchmarks.standin import payloads
from benchmarks.standin.gateway import Gateway
from benchmarks.standin.payloads import File, Json, Person

TOKEN = "stand-in.token.for-loopback"
DEADLINE = 3.0

_MESSAGE, _THINKING, _WILL_UPDATE, _UPDATE = 4, 5, 6, 7
_REMEMBERED = 20_000  # exchanges, so that a long run does not grow


@dataclass
class Exchange:
    """One interaction and what the bot has made of it."""

    person: Person
    source: Json | None  # the message whose button was pressed
    sent_at: float = field(default_factory=perf_counter)
    acknowledged_after: float | None = None
    answered_after: float | None = None  # a deferral acknowledges, but does not answer
    answer: Json | None = None  # the latest message, or suggestions
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def text(self) -> str:
        """What the answer says."""
        return payloads.text_of(self.answer or {})

    async def until(
        self, wanted: Callable[[Self], object] = lambda _: True, seconds: float = 60
    ) -> Self:
        """Wait for an answer, or for one that is `wanted`."""
        async with asyncio.timeout(seconds):
            while self.answer is None or not wanted(self):
                self.changed.clear()
                await self.changed.wait()
        return self

    def note(self, answer: Json) -> None:
        """Record an answer or a change to it."""
        self.answer = answer
        self.answered_after = self.answered_after or perf_counter() - self.sent_at
        self.changed.set()


class StandIn:
    """Use it with `async with`. It listens on a free port of 127.0.0.1."""

    def __init__(self, servers: int = 2) -> None:
        self.gateway = Gateway([payloads.server_id(number) for number in range(servers)])
        self.commands: list[Json] = []
        self.syncs = 0
        self.messages: dict[int, Json] = {}  # those that everyone in a channel sees
        self.files: dict[str, bytes] = {}
        self.downloads: list[str] = []
        self.stalled = False  # whether a download stops half way
        self._failures: list[tuple[str, int]] = []
        self._exchanges: dict[str, Exchange] = {}
        self._nonces: dict[str, int] = {}
        self._ids = itertools.count(1 << 60)

    async def __aenter__(self) -> Self:
        app = web.Application(client_max_size=25 << 20, middlewares=[self._failing])
        app.add_routes(
            [
                web.post("/api/interactions/{id}/{token}/callback", self._callback),
                web.route("*", "/api/webhooks/{id}/{token}{original:.*}", self._webhook),
                web.route("*", "/api/channels/{channel}/messages{message:.*}", self._channel),
                web.route("*", "/api/applications/{id}/commands", self._commands),
                web.get("/api/users/@me", self._log_in),
                web.get("/api/oauth2/applications/@me", self._application),
                web.get("/gateway", self.gateway.handle),
                web.get("/files/{name}", self._file),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.port = self._runner.addresses[0][1]
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    def person(self, number: int, server: int = 0) -> Person:
        """Give the nth member, acting in the nth server."""
        return Person(10**17 + number, self.gateway.servers[server])

    def upload(self, name: str, content: bytes) -> File:
        """Make a file to attach to a command."""
        self.files[name] = content
        return File(name, f"http://127.0.0.1:{self.port}/files/{name}", len(content))

    def fail_next(self, path: str, *statuses: int) -> None:
        """Answer the next requests whose path matches with these statuses."""
        self._failures += [(path, status) for status in statuses]

    async def command(self, person: Person, name: str, /, **options: Any) -> Exchange:
        """Send a slash command."""
        return await self._send(payloads.COMMAND, person, payloads.command(name, options))

    async def ask(self, person: Person, name: str, /, **options: Any) -> Exchange:
        """Send a slash command and wait for its answer."""
        return await (await self.command(person, name, **options)).until()

    async def type(self, person: Person, name: str, text: str) -> Exchange:
        """Type into a command's title option."""
        data = payloads.command(name, {"title": text}, focused="title")
        return await self._send(payloads.AUTOCOMPLETE, person, data)

    async def use(self, person: Person, message: Json, control: Json, *values: str) -> Exchange:
        """Press one of a message's buttons, or choose from one of its menus."""
        data = {"custom_id": control["custom_id"], "component_type": control["type"]}
        return await self._send(payloads.COMPONENT, person, data | {"values": values}, message)

    async def _send(
        self, kind: int, person: Person, data: Json, source: Json | None = None
    ) -> Exchange:
        event = payloads.interaction(next(self._ids), kind, person, data)
        if source is not None:
            event["message"] = source
        exchange = self._exchanges[event["token"]] = Exchange(person, source)
        self._exchanges.pop(f"secret{int(event['id']) - _REMEMBERED}", None)
        await self.gateway.send(person.server_id, "INTERACTION_CREATE", event)
        return exchange

    @web.middleware
    async def _failing(self, request: web.Request, handler: Any) -> web.StreamResponse:
        for failure in self._failures:
            if re.search(failure[0], request.path):
                self._failures.remove(failure)
                body = {"message": "Try later", "code": 0, "retry_after": 0.2, "global": False}
                return _json(body, failure[1])
        try:
            return await handler(request)
        except ConnectionError:  # the bot was killed while it sent this
            return web.Response(status=400)

    async def _callback(self, request: web.Request) -> web.Response:
        exchange, sent = self._exchanges.get(request.match_info["token"]), await _body(request)
        if exchange is None or (waited := perf_counter() - exchange.sent_at) > DEADLINE:
            return _json({"message": "Unknown interaction", "code": 10062}, 404)
        if exchange.acknowledged_after is not None:
            return _json({"message": "Already acknowledged", "code": 40060}, 400)
        exchange.acknowledged_after = waited
        resource = {"type": sent["type"]}
        if sent["type"] in (_MESSAGE, _UPDATE):
            edited = exchange.source if sent["type"] == _UPDATE else None
            resource["message"] = self._answer(exchange, sent["data"], edited)
        elif sent["type"] == _THINKING:  # a placeholder, whose privacy later edits keep
            channel = payloads.channel_of(exchange.person.server_id)
            exchange.source = self._store(channel, sent.get("data") or {}, None)
        elif sent["type"] != _WILL_UPDATE:
            exchange.note(sent["data"])
        return _json({"interaction": {"id": request.match_info["id"]}, "resource": resource})

    async def _webhook(self, request: web.Request) -> web.Response:
        if (exchange := self._exchanges.get(request.match_info["token"])) is None:
            return _json({"message": "Unknown webhook", "code": 10015}, 404)
        if request.method == "GET":
            return _json(exchange.answer)
        edited = (exchange.answer or exchange.source) if request.match_info["original"] else None
        return _json(self._answer(exchange, await _body(request), edited))

    def _answer(self, exchange: Exchange, sent: Json, edited: Json | None) -> Json:
        message = self._store(payloads.channel_of(exchange.person.server_id), sent, edited)
        exchange.note(message)
        return message

    async def _channel(self, request: web.Request) -> web.Response:
        sent = await _body(request) if request.can_read_body else {}
        named = request.match_info["message"].strip("/")
        earlier = self.messages.get(int(named) if named else self._nonces.get(sent.get("nonce"), 0))
        if named and earlier is None:
            return _json({"message": "Unknown message", "code": 10008}, 404)
        message = self._store(int(request.match_info["channel"]), sent, earlier)
        if "nonce" in sent:
            self._nonces[sent["nonce"]] = int(message["id"])
        return _json(message)

    def _store(self, channel_id: int, sent: Json, edited: Json | None) -> Json:
        message_id = int(edited["id"]) if edited else next(self._ids)
        message = payloads.message(message_id, channel_id, (edited or {}) | sent)
        if not message["flags"] & 64:  # ephemeral
            self.messages[message_id] = message
        return message

    async def _commands(self, request: web.Request) -> web.Response:
        if request.method == "PUT":
            self.syncs += 1
            own = {"id": "1", "application_id": str(payloads.APPLICATION)}
            self.commands = [command | own for command in await request.json()]
        return _json(self.commands)

    async def _log_in(self, request: web.Request) -> web.Response:
        if request.headers.get("Authorization") != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        return _json(payloads.user(payloads.APPLICATION))

    async def _application(self, _: web.Request) -> web.Response:
        return _json(payloads.application())

    async def _file(self, request: web.Request) -> web.StreamResponse:
        name = request.match_info["name"]
        self.downloads.append(name)
        if name not in self.files:
            raise web.HTTPNotFound
        if not self.stalled:
            return web.Response(body=self.files[name])
        response = web.StreamResponse(headers={"Content-Length": str(len(self.files[name]))})
        await response.prepare(request)
        await response.write(self.files[name][: len(self.files[name]) // 2])
        await asyncio.Event().wait()
        return response


async def _body(request: web.Request) -> Json:
    if request.content_type == "multipart/form-data":
        return json.loads(await (await (await request.multipart()).next()).text())
    return json.loads(await request.read())


def _json(body: object, status: int = 200) -> web.Response:
    # discord.py wants exactly this type, and takes a 429 without Via for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)
