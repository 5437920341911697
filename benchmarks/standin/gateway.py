"""The stand-in's WebSocket: sessions by shard, which can be dropped and resumed."""

import asyncio
import json
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from benchmarks.standin import payloads
from benchmarks.standin.payloads import Json

_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME, _MEMBERS = 0, 1, 2, 6, 8
_INVALID_SESSION, _HELLO, _ACKNOWLEDGED = 9, 10, 11


@dataclass
class _Session:
    socket: web.WebSocketResponse
    transport: asyncio.BaseTransport
    sequence: int = 0
    recent: deque[tuple[int, str]] = field(default_factory=lambda: deque(maxlen=500))

    async def send(self, event: str, data: Json) -> None:
        self.sequence += 1
        frame = json.dumps({"op": _DISPATCH, "t": event, "s": self.sequence, "d": data})
        self.recent.append((self.sequence, frame))
        with suppress(ConnectionError):  # it is replayed on resuming
            await self.socket.send_str(frame)


class Gateway:
    """Sends each server's events to the connection that has its shard."""

    def __init__(self, servers: list[int]) -> None:
        self.servers = servers
        self.identified = self.resumed = 0
        self.refuse_with: int | None = None  # a close code in answer to identifying
        self._sessions: dict[int, _Session] = {}
        self._shard_count = 1

    def has(self, shard: int) -> bool:
        """Say whether a shard is connected."""
        return shard in self._sessions and not self._sessions[shard].transport.is_closing()

    async def send(self, server_id: int, event: str, data: Json) -> None:
        """Deliver an event, or keep it for a session that is going to resume."""
        await self._sessions[(server_id >> 22) % self._shard_count].send(event, data)

    def drop(self, *, resumable: bool = True) -> None:
        """Cut every connection without a word."""
        for session in self._sessions.values():
            session.transport.close()
        if not resumable:
            self._sessions.clear()

    async def handle(self, request: web.Request) -> web.WebSocketResponse:
        """Serve one connection."""
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        with suppress(ConnectionError):
            await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 41_250}})
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._answer(request, socket, frame.json())
        return socket

    async def _answer(self, request: web.Request, socket: web.WebSocketResponse, got: Json) -> None:
        operation, data = got["op"], got["d"]
        if operation == _HEARTBEAT:
            await socket.send_json({"op": _ACKNOWLEDGED})
        elif operation == _IDENTIFY and self.refuse_with:
            await socket.close(code=self.refuse_with)
        elif operation == _IDENTIFY:
            await self._greet(_Session(socket, request.transport), request.host, *data["shard"])
        elif operation == _RESUME:
            await self._resume(request, socket, int(data["session_id"]), data["seq"])
        elif operation == _MEMBERS:
            members = [payloads.member(int(user_id)) for user_id in data.get("user_ids", ())]
            chunk = {"members": members, "chunk_index": 0, "chunk_count": 1}
            asked = {"guild_id": str(data["guild_id"]), "nonce": data.get("nonce")}
            await self.send(int(data["guild_id"]), "GUILD_MEMBERS_CHUNK", chunk | asked)

    async def _greet(self, session: _Session, host: str, shard: int, count: int) -> None:
        servers = [server for server in self.servers if (server >> 22) % count == shard]
        ready = {
            "user": payloads.user(payloads.APPLICATION),
            "session_id": str(shard),
            "resume_gateway_url": f"ws://{host}/gateway",
            "shard": [shard, count],
            "guilds": [{"id": str(server), "unavailable": True} for server in servers],
        }
        await session.send("READY", ready)
        for server in servers:
            await session.send("GUILD_CREATE", payloads.guild(server))
        self._sessions[shard], self._shard_count = session, count
        self.identified += 1

    async def _resume(
        self, request: web.Request, socket: web.WebSocketResponse, shard: int, seen: int
    ) -> None:
        if (session := self._sessions.get(shard)) is None:
            await socket.send_json({"op": _INVALID_SESSION, "d": False})
            return
        session.socket, session.transport = socket, request.transport
        for sequence, frame in list(session.recent):
            if sequence > seen:
                await socket.send_str(frame)
        await session.send("RESUMED", {})
        self.resumed += 1
