"""What every table shares.

Columns that name a person, a server or a title are made here and marked, so that export, erasure
and the merging of titles find them in every table without a list to keep up to date.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import BigInteger, Column, Dialect, ForeignKey, Integer, MetaData, TypeDecorator

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class Moment(TypeDecorator[datetime]):
    """An aware datetime, stored as milliseconds since 1970 so that every database agrees."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        """Turn a datetime into its stored form."""
        return None if value is None else (value - _EPOCH) // _MILLISECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        """Turn the stored form into a datetime in UTC."""
        return None if value is None else _EPOCH + int(value) * _MILLISECOND


def as_stored(moment: datetime) -> datetime:
    """Cut a time to the millisecond, so that it compares equal to what is read back."""
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


def member_column(name: str = "member_id", *, owns: bool = False, **options: Any) -> Column[int]:
    """Make a column of Discord user ids.

    Erasing a member deletes their rows. A nullable column is emptied instead, so that the row
    outlives them, unless the member `owns` the row.
    """
    column = _marked("member", name, BigInteger, **options)
    column.info["owns"] = owns
    return column


def server_column(name: str = "server_id", **options: Any) -> Column[int]:
    """Make a column of Discord server ids."""
    return _marked("server", name, BigInteger, **options)


def title_column(name: str = "title_id", **options: Any) -> Column[int]:
    """Make a column of internal title ids."""
    return _marked("title", name, Integer, ForeignKey("titles.id"), **options)


def columns_naming(subject: str) -> list[Column[int]]:
    """List every column that names a "member", a "server" or a "title", parent tables first."""
    return [
        column
        for table in metadata.sorted_tables
        for column in table.columns
        if column.info.get("names") == subject
    ]


def _marked(subject: str, name: str, *details: Any, **options: Any) -> Column[int]:
    options.setdefault("nullable", False)
    return Column(name, *details, autoincrement=False, info={"names": subject}, **options)
