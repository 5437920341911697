"""These tests fill every table from the schema, so a new table is covered as soon as it exists."""

import re
from datetime import UTC, datetime

import pytest
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    LargeBinary,
    MetaData,
    String,
    Table,
    select,
)

from data.store import personal
from data.store.migrate import all_tables
from data.store.schema import Moment, member_column

ANN, BEN = 700_000_000_000_000_001, 700_000_000_000_000_002
HERE, THERE = 800_000_000_000_000_001, 800_000_000_000_000_002
TABLES = all_tables().sorted_tables

PERSON = re.compile(
    r"member|user|owner|host(?!_role)|author|voter|rater_id|nominator|guest|_by$|display|nick"
)
SERVER = re.compile(r"server|guild")
NOT_A_PERSON = re.compile(r"(channel|message|role|event)_id$")
# Wide integers that are a record's own number, and so are nobody's Discord id.
SERIALS = {
    *("nights.id", "nights.carried_to", "pick_lists.id", "pick_lists.first_id"),
    *("imports.id", "import_reviews.import_id"),
}


def subject(column):
    return column.info.get("names")


def suspects(tables):
    for table in tables:
        for column in table.columns:
            if subject(column) or column.foreign_keys or str(column) in SERIALS:
                continue
            wide = type(column.type) is BigInteger and not NOT_A_PERSON.search(column.name)
            if wide or PERSON.search(column.name) or SERVER.search(column.name):
                yield str(column)


def invented(column, number, member_id, server_id):
    if subject(column) in ("member", "server"):
        return member_id if subject(column) == "member" else server_id
    kinds = {
        Moment: datetime(2026, 1, number, tzinfo=UTC),
        Boolean: True,
        String: f"text {number}",
        JSON: {},
        LargeBinary: b"",
    }
    for key in column.foreign_keys:
        return invented(key.column, number, member_id, server_id)
    return next((value for kind, value in kinds.items() if isinstance(column.type, kind)), number)


@pytest.fixture
async def filled(db):
    """Row 1 of every table is all Ann's, in HERE; row 2 is all Ben's, in THERE."""
    async with db.write() as connection:
        for table in TABLES:
            for row in [(1, ANN, HERE), (2, BEN, THERE)]:
                values = {column.name: invented(column, *row) for column in table.columns}
                await connection.execute(table.insert().values(values))
    return db


async def dump(db):
    async with db.read() as connection:
        return {
            table.name: [dict(row) for row in (await connection.execute(select(table))).mappings()]
            for table in TABLES
        }


async def change(db, name, where, **values):
    table = all_tables().tables[name]
    async with db.write() as connection:
        await connection.execute(table.update().filter_by(**where).values(values))


def test_every_column_that_could_hold_a_member_or_server_is_marked():
    assert list(suspects(TABLES)) == []


def test_the_check_catches_an_unmarked_column():
    columns = [Column("friend", BigInteger), Column("added_by", String), member_column()]
    table = Table("new", MetaData(), *columns, Column("channel_id", BigInteger))
    assert list(suspects([table])) == ["new.friend", "new.added_by"]


async def test_export_covers_every_table_that_names_a_member(filled):
    async with filled.read() as connection:
        held = await personal.held_about(connection, ANN)
        counts = await personal.counts(connection, ANN)
    keyed = {t.name for t in TABLES if any(subject(column) == "member" for column in t.columns)}
    assert {"ratings", "marks", "titles", "memberships", "night_votes"} <= keyed <= held.keys()
    assert counts == {name: len(rows) for name, rows in held.items()}
    assert held["ratings"] == [(await dump(filled))["ratings"][0]]
    assert not re.search(f"{BEN}|{THERE}|text 2", repr(held))


async def test_export_of_a_shared_row_leaves_out_what_came_from_others(filled):
    async with filled.read() as connection:
        [night] = (await personal.held_about(connection, ANN))["nights"]
    assert night["host_id"] == ANN
    assert "verdict_stars" not in night


@pytest.mark.parametrize(("kind", "gone", "stays"), [("member", ANN, BEN), ("server", HERE, THERE)])
async def test_erasure_covers_every_table_and_spares_everyone_else(filled, kind, gone, stays):
    before = await dump(filled)
    async with filled.write() as connection:
        assert sorted(await personal.everyone(connection, kind)) == [gone, stays]
        await personal.erase(connection, kind, gone)
        assert await personal.everyone(connection, kind) == [stays]
    after = await dump(filled)
    assert str(gone) not in repr(after)
    assert [name for name, rows in before.items() if rows[1] not in after[name]] == []


async def test_a_night_outlives_its_host_and_their_private_title(filled):
    await change(filled, "nights", {"id": 2}, host_id=ANN, winner_id=1)
    await change(filled, "night_entries", {"night_id": 2}, title_id=1)
    async with filled.write() as connection:
        await personal.erase(connection, "member", ANN)
    after = await dump(filled)
    [night] = [night for night in after["nights"] if night["id"] == 2]
    assert (night["host_id"], night["winner_id"], night["runner_up_id"]) == (None, None, 2)
    assert [title["id"] for title in after["titles"]] == [2]
    assert after["night_entries"] == after["night_votes"] == []
    assert [guest["member_id"] for guest in after["night_guests"]] == [BEN]


async def test_erasing_a_server_leaves_its_members_their_ratings(filled):
    async with filled.write() as connection:
        await personal.erase(connection, "server", HERE)
    after = await dump(filled)
    assert len(after["ratings"]) == len(after["titles"]) == 2
    assert [row["night_id"] for row in after["night_votes"]] == [2]
