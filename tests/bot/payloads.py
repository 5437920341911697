"""Checks on everything the bot sends, for the limits that simcord does not enforce."""

import functools
import json
import re

import jsonschema

from bot.dispatch.actions import ACTIONS
from bot.views.components import Address
from tests.conftest import SHARED

SPEC = SHARED / "discord" / "openapi.json"


def check(request):
    body = request.json
    if not body:
        return
    if request.path.endswith("/commands"):
        check_commands(body)
    elif request.path.endswith("/callback"):
        check_message(body.get("data") or {})
    elif "/messages" in request.path or request.path.startswith("/webhooks"):
        check_message(body)
    if SPEC.exists():
        check_against_spec(request.method, request.path, json.dumps(body))


def check_commands(commands):
    assert len(commands) <= 100
    for command in commands:
        total = 0
        for node in walk(command):
            assert len(node.get("options", [])) <= 25
            assert len(node.get("choices", [])) <= 25
            assert node.get("description") != "…", f"{node['name']} has no description"
            for key in ("name", "description", "value"):
                assert len(str(node.get(key, ""))) <= 100
                total += len(str(node.get(key, "")))
        assert total <= 8000, command["name"]


def check_message(message):
    assert len(message.get("content") or "") <= 2000
    assert len(message.get("choices", [])) <= 25
    for choice in message.get("choices", []):
        assert 1 <= len(choice["name"]) <= 100
        assert len(str(choice["value"])) <= 100
    if message.get("content") or message.get("embeds"):
        assert message["allowed_mentions"]["parse"] == [], "this message could ping"
    assert sum(map(embed_length, message.get("embeds") or [])) <= 6000
    rows = message.get("components") or []
    assert len(rows) <= 5
    ids = [node["custom_id"] for node in walk(rows) if "custom_id" in node]
    assert len(ids) == len(set(ids))
    assert all(len(custom_id) <= 100 for custom_id in ids)
    for custom_id in [message["custom_id"]] if "custom_id" in message else ids:
        assert Address.parse(custom_id).action in ACTIONS, f"nothing handles {custom_id}"


def embed_length(embed):
    parts = [
        (embed.get("title", ""), 256),
        (embed.get("description", ""), 4096),
        (embed.get("footer", {}).get("text", ""), 2048),
        (embed.get("author", {}).get("name", ""), 256),
    ]
    assert len(embed.get("fields", [])) <= 25
    for field in embed.get("fields", []):
        parts += [(field["name"], 256), (field["value"], 1024)]
    assert all(len(text) <= limit for text, limit in parts)
    return sum(len(text) for text, _ in parts)


def walk(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from walk(child)


@functools.cache
def check_against_spec(method, path, body):
    body = json.loads(body)
    # Discord takes ids as numbers too, and discord.py sends these two that way.
    for node in walk(body):
        if "filename" in node:
            node["id"] = str(node["id"])
        if "parse" in node:
            node["users"] = [str(user) for user in node.get("users", [])]
    for pattern, operations in routes():
        if pattern.fullmatch(path) and method.lower() in operations:
            schema = operations[method.lower()]["requestBody"]["content"]["application/json"]
            jsonschema.Draft202012Validator(
                {**schema["schema"], "components": spec()["components"]}
            ).validate(body)
            return
    raise AssertionError(f"{method} {path} is not in Discord's spec")


@functools.cache
def spec():
    return json.loads(SPEC.read_text())


@functools.cache
def routes():
    literal_first = sorted(spec()["paths"].items(), key=lambda item: item[0].count("{"))
    return [(re.compile(re.sub(r"\{\w+\}", "[^/]+", path)), rest) for path, rest in literal_first]
