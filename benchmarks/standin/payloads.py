"""Discord's objects, with the fields that discord.py reads."""

from typing import Any, NamedTuple

APPLICATION = 900_000_000_000_000_001
OWNER = 900_000_000_000_000_002
COMMAND, COMPONENT, AUTOCOMPLETE = 2, 3, 4

_MOMENT = "2026-01-01T00:00:00+00:00"
_ADMINISTRATOR = str((1 << 51) - 1)
_OPTION_TYPES = {str: 3, int: 4, bool: 5, float: 10}

Json = dict[str, Any]


class Person(NamedTuple):
    """A member, in the server where they are acting."""

    id: int
    server_id: int


class File(NamedTuple):
    """An option's value that is an upload."""

    name: str
    url: str
    size: int


def server_id(number: int) -> int:
    """Give the nth server's id, which puts it on shard n modulo the number of shards."""
    return (2**37 + number) << 22


def channel_of(server: int) -> int:
    """Give the id of a server's one channel."""
    return server + 1


def user(user_id: int) -> Json:
    """Describe a user."""
    name = f"user{user_id % 100_000}"
    return {"id": str(user_id), "username": name, "discriminator": "0", "avatar": None}


def member(user_id: int) -> Json:
    """Describe a member, who may do everything."""
    joined = {"roles": [], "joined_at": _MOMENT, "deaf": False, "mute": False, "flags": 0}
    return {"user": user(user_id), "permissions": _ADMINISTRATOR, **joined}


def application() -> Json:
    """Describe the bot's application."""
    return {
        "id": str(APPLICATION),
        "name": "Matinee",
        "description": "",
        "icon": None,
        "bot_public": True,
        "bot_require_code_grant": False,
        "owner": user(OWNER),
        "verify_key": "",
        "flags": 0,
    }


def channel(server: int) -> Json:
    """Describe a server's one channel."""
    place = {"id": str(channel_of(server)), "guild_id": str(server), "position": 0}
    return {**place, "type": 0, "name": "films", "permission_overwrites": []}


def guild(server: int) -> Json:
    """Describe a server as it arrives on connecting."""
    everyone = {"id": str(server), "name": "@everyone", "permissions": _ADMINISTRATOR}
    return {
        "id": str(server),
        "name": "Film club",
        "owner_id": str(OWNER),
        "unavailable": False,
        "member_count": 20,
        "roles": [everyone],
        "channels": [channel(server)],
        "members": [member(APPLICATION)],
    }


def message(message_id: int, channel_id: int, sent: Json) -> Json:
    """Describe the message that a request's body makes."""
    return {
        "id": str(message_id),
        "channel_id": str(channel_id),
        "author": user(APPLICATION),
        "type": 0,
        "timestamp": _MOMENT,
        "edited_timestamp": None,
        "tts": False,
        "pinned": False,
        "mention_everyone": False,
        "mentions": [],
        "mention_roles": [],
        "attachments": [],
        "content": sent.get("content") or "",
        "flags": sent.get("flags") or 0,
        "embeds": sent.get("embeds") or [],
        "components": sent.get("components") or [],
    }


def interaction(interaction_id: int, kind: int, person: Person, data: Json) -> Json:
    """Describe something that a member has done."""
    return {
        "id": str(interaction_id),
        "application_id": str(APPLICATION),
        "type": kind,
        "token": f"secret{interaction_id}",
        "version": 1,
        "guild_id": str(person.server_id),
        "channel_id": str(channel_of(person.server_id)),
        "channel": channel(person.server_id),
        "member": member(person.id),
        "app_permissions": _ADMINISTRATOR,
        "attachment_size_limit": 10 << 20,
        "locale": "en-US",
        "context": 0,
        "data": data,
    }


def command(name: str, options: Json, focused: str | None = None) -> Json:
    """Describe a command such as "admin status" with its options, one of them being typed."""
    given, uploads, people = [], {}, {}
    for option, value in options.items():
        if isinstance(value, Person):
            people[str(value.id)] = value.id
            given.append({"name": option, "type": 6, "value": str(value.id)})
        elif isinstance(value, File):
            upload = {"filename": value.name, "size": value.size, "url": value.url}
            uploads["1"] = {"id": "1", "proxy_url": value.url, **upload}
            given.append({"name": option, "type": 11, "value": "1"})
        else:
            kind = _OPTION_TYPES[type(value)]
            given.append(
                {"name": option, "type": kind, "value": value, "focused": option == focused}
            )
    top, *below = name.split()
    for depth, part in enumerate(reversed(below)):
        given = [{"name": part, "type": 2 if depth else 1, "options": given}]
    users = {key: user(user_id) for key, user_id in people.items()}
    members = {key: member(user_id) for key, user_id in people.items()}
    return {
        "id": "1",
        "name": top,
        "type": 1,
        "options": given,
        "resolved": {"attachments": uploads, "users": users, "members": members},
    }


def text_of(sent: Json) -> str:
    """Give all that a message says."""
    parts = [sent.get("content")]
    for embed in sent.get("embeds", ()):
        parts += [embed.get("title"), embed.get("description"), embed.get("footer", {}).get("text")]
        parts += [field[key] for field in embed.get("fields", ()) for key in ("name", "value")]
    return "\n".join(filter(None, parts))


def controls_of(sent: Json) -> list[Json]:
    """List the buttons and menus of a message, or of a part of one."""
    inner = [*sent.get("components", ()), *filter(None, [sent.get("accessory")])]
    return [c for part in inner for c in ([part] if "custom_id" in part else controls_of(part))]
