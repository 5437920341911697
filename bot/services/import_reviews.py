"""Asking a member which title an unsure row meant."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from bot.services.caller import Caller
from bot.services.core import Core
from bot.services.imports import write
from data.catalogue.title import Title
from data.errors import RefusalError
from data.exchange.planning import Plan, replaces
from data.store import imports, marks, ratings, reviews
from data.store.database import Connection
from data.store.marks import Mark
from data.store.ratings import Source

PAGE_SIZE = 4  # a message holds five rows of controls, and one is for buttons


class Question(NamedTuple):
    """A row as the file gave it, with its stars, and the titles that it may be."""

    title: Title
    stars: float | None
    candidates: list[Title]


@dataclass(frozen=True)
class ReviewPage:
    """One page of open questions; `number` counts from 0."""

    questions: list[Question]
    number: int
    pages: int
    total: int


async def page(core: Core, caller: Caller, number: int) -> ReviewPage:
    """Read a page of questions, or the nearest one that exists."""
    member_id = caller.member_id
    async with core.db.read() as connection:
        total = await reviews.count_open(connection, member_id)
        pages = ceil(total / PAGE_SIZE)
        number = max(0, min(number, pages - 1))
        found = await reviews.of_member(
            connection, member_id, only_open=True, limit=PAGE_SIZE, offset=number * PAGE_SIZE
        )
        given = [await ratings.find(connection, member_id, each.title_id) for each in found]
    known = await core.library.titles(
        i for each in found for i in (each.title_id, *each.candidates)
    )
    questions = []
    for review, rating in zip(found, given, strict=True):
        offered = {known[i].id: known[i] for i in review.candidates if i in known}
        visible = list(filter(caller.viewer.may_see, offered.values()))
        questions.append(Question(known[review.title_id], rating and rating.stars, visible))
    return ReviewPage(questions, number, pages, total)


async def answer(core: Core, member_id: int, own_id: int, chosen: Title) -> None:
    """Move what rests on a private title to the title that was meant, which may be itself."""
    async with core.db.write() as connection:
        asked = await reviews.of_member(connection, member_id, only_open=True, title_id=own_id)
        if not asked:
            raise RefusalError("That row is settled already. Run /import to see what is left.")
        await reviews.answer(connection, member_id, own_id, chosen.id)
        if chosen.id != own_id:
            await _move(connection, member_id, asked[0].import_id, own_id, chosen.id)


async def _move(
    connection: Connection, member_id: int, import_id: int, own_id: int, chosen_id: int
) -> None:
    imported, given = Plan(), Plan()  # what was said in Discord meanwhile is no part of the undo
    if rating := await ratings.remove(connection, member_id, own_id):
        rating = rating._replace(title_id=chosen_id)
        old = await ratings.find(connection, member_id, chosen_id)
        from_file = rating.source == Source.IMPORT
        if replaces(rating, old, exact=not from_file):
            (imported if from_file else given).ratings.append((rating, old))
    for name in Mark:
        if mark := await marks.take(connection, member_id, name, own_id):
            moved = mark._replace(title_id=chosen_id)
            if held := await marks.take(connection, member_id, name, chosen_id):
                given.marks.append(held)
            else:
                (imported if mark.source == Source.IMPORT else given).marks.append(moved)
    undoable = any(each.id == import_id for each in await imports.of_member(connection, member_id))
    await write(connection, member_id, import_id if undoable else None, imported)
    await write(connection, member_id, None, given)
    await imports.forget_title(connection, own_id)
    await imports.drop_unused(connection, member_id, [own_id])
