"""Members' files, as sites write them and as people save them again."""

import csv
import gzip
import io
import zipfile
from collections import Counter

import openpyxl
import pytest

from data.errors import RefusalError
from data.exchange.entries import MOST_ROWS, QuestionError, Site, Skip, Topic
from data.exchange.files import MOST_BYTES, File, load, zipped
from data.exchange.reading import read
from data.sheets import Sheet
from data.store.marks import Mark

# Each real export's site, its number of ratings or rows, and which of the two that is.
EXPORTS = {
    "letterboxd-export.zip": (Site.LETTERBOXD, 556, "ratings"),
    "letterboxd-large": (Site.LETTERBOXD, 1678, "ratings"),
    "letterboxd-old-layout": (Site.LETTERBOXD, 766, "ratings"),
    "letterboxd-mostly-unrated": (Site.LETTERBOXD, 5, "ratings"),
    "imdb-windows-1252.csv": (Site.IMDB, 3086, "rows"),
    "imdb-mostly-episodes.csv": (Site.IMDB, 1744, "rows"),
    "imdb-resaved.csv": (Site.IMDB, 1071, "rows"),
    "imdb-italian.csv": (Site.IMDB, 836, "rows"),
    "mal-large.xml": (Site.MAL, 1694, "rows"),
    "mal-other-tags.xml": (Site.MAL, 109, "rows"),
    "mal-export.xml.gz": (Site.MAL, 506, "rows"),
    "movielens-export.csv": (Site.MOVIELENS, 50, "ratings"),
    "criticker.csv": (Site.CRITICKER, 1918, "ratings"),
    "trakt-ratings.json": (Site.TRAKT, 40, "rows"),
}
TABLES = [name for name in EXPORTS if name.endswith(".csv")] + ["letterboxd-large/ratings.csv"]
LIST = b"Date,Name,Year,Letterboxd URI\n2020-01-01,Heat,1995,https://boxd.it/a\n"


def sheet(text, name="films.csv", **answers):
    return read(File(name, text.encode()), {Topic(k): v for k, v in answers.items()}).entries


def stars(text, **answers):
    return [entry.score and entry.score.stars for entry in sheet(text, **answers)]


def mal(*rows):
    tags = "<series_animedb_id>{}</series_animedb_id><series_title>A</series_title>"
    tags += "<my_score>{}</my_score><my_status>{}</my_status>"
    listed = "".join(f"<anime>{tags.format(n, *row)}</anime>" for n, row in enumerate(rows, 1))
    return f"<myanimelist>{listed}</myanimelist>"


def written(rows, separator=",", encoding="utf-8", above=()):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([*above, *rows])
    return text.getvalue().encode(encoding)


def with_decimal_commas(rows):
    numeric = [at for at, heading in enumerate(rows[0]) if "rating" in heading.lower()]
    return [[c.replace(".", ",") if at in numeric else c for at, c in enumerate(r)] for r in rows]


RESAVINGS = {
    "semicolons and decimal commas": lambda rows: written(with_decimal_commas(rows), ";"),
    "tabs in UTF-16": lambda rows: written(rows, "\t", "utf-16"),
    "a byte-order mark": lambda rows: written(rows, encoding="utf-8-sig"),
    "a title above": lambda rows: written(rows, above=[["My films", ""], []]),
    "blank rows": lambda rows: written(each for row in rows for each in (row, [""] * len(row))),
    "capital headings": lambda rows: written([[cell.upper() for cell in rows[0]], *rows[1:]]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_real_export_is_read_whole(shared, name):
    site, count, what = EXPORTS[name]
    history = read(load(shared / "exports" / name))
    assert history.site is site
    assert sum(what == "rows" or bool(entry.score) for entry in history.entries) == count
    assert all(sum(map(bool, (e.score, e.mark, e.skipped))) == 1 for e in history.entries)
    assert {e.skipped for e in history.entries} <= {None, Skip.EPISODE, Skip.GAME, Skip.OTHER}


@pytest.mark.parametrize("name", TABLES)
def test_a_resaved_export_reads_as_the_original_does(shared, name):
    original = load(shared / "exports" / name)
    rows = [row.cells for row in Sheet(original.content, name).rows()]
    wanted = [entry[2:] for entry in read(original).entries]
    for how, resave in RESAVINGS.items():
        assert [e[2:] for e in read(File(original.name, resave(rows))).entries] == wanted, how


def test_episodes_and_games_are_skipped_in_any_language(shared):
    def skipped(name):
        return Counter(entry.skipped for entry in read(load(shared / "exports" / name)).entries)

    assert 0.83 < skipped("imdb-mostly-episodes.csv")[Skip.EPISODE] / 1744 < 0.87
    assert skipped("imdb-resaved.csv")[Skip.GAME] == 1
    assert skipped("imdb-italian.csv")[Skip.EPISODE] > 0


def test_private_and_deleted_parts_of_a_letterboxd_archive_are_never_read():
    rated = b"Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,Heat,1995,,4\n"
    others = ("profile.csv", "reviews.csv", "deleted/diary.csv", "orphaned/diary.csv")
    files = [File("ratings.csv", rated), File("watchlist.csv", LIST)]
    archive = zipped([*files, *(File(name, b"\0 not even text") for name in others)])
    assert [e.file for e in read(File("export.zip", archive)).entries] == [f.name for f in files]


def test_look_alike_lists_go_by_name_or_else_are_asked_about():
    assert read(File("watched (1).csv", LIST)).entries[0].mark is Mark.SEEN
    assert read(File("WATCHLIST.CSV", LIST)).entries[0].mark is Mark.WATCHLIST
    with pytest.raises(QuestionError, match="still to watch"):
        read(File("export.csv", LIST))
    assert read(File("export.csv", LIST), {Topic.LIST: "watched"}).entries[0].mark is Mark.SEEN


def test_myanimelist_statuses():
    statuses = ("Completed", "Plan to Watch", "Dropped", "Watching", "On-Hold")
    *unscored, dropped = sheet(mal(*((0, status) for status in statuses), (3, "Dropped")))
    assert [e.mark for e in unscored] == ["seen", "watchlist", "dismissed", "seen", "seen"]
    assert dropped.score.stars == 1.5


@pytest.mark.parametrize(
    "table",
    [
        "Title,Rating\nA,4.5\nB,2",
        "Film;Note\nA;4,5\nB;2",
        "title,score\nA,9\nB,4",
        "Title,Rating (1-100)\nA,90\nB,40",
        "Title,Rating\nA,9/10\nB,2/5",
        "Title,Rating\nA,★★★★½\nB,★★",
        "Title,Rating\nA,90%\nB,40%",
    ],
)
def test_ratings_as_people_write_them(table):
    assert stars(table) == [4.5, 2]


def test_an_unclear_scale_is_asked_about():
    with pytest.raises(QuestionError, match="out of"):
        stars("Title,Rating\nA,4\nB,2")
    assert stars("Title,Rating\nA,4\nB,2", scale="10") == [2, 1]


def test_a_bad_row_spoils_only_itself():
    rows = 'A,1999,4.5\nB,2000,great\n,2001,3\nC,2002,45\n"D,2003,2\nAverage,,3.1'
    found = sheet(f"Title,Year,Rating\n{rows}", scale="5")
    assert [e.skipped or e.mention.name for e in found] == [
        "A",
        Skip.BAD_RATING,
        Skip.NO_NAME,
        Skip.OFF_SCALE,
        "D",
        Skip.TOTAL,
    ]


def test_other_dates_settle_which_number_is_the_day():
    def month(other):
        return sheet(f"Title,Rating,Date\nA,4.5,8/7/2015\nB,3,{other}")[0].when.at.month

    assert (month("25/12/2015"), month("12/25/2015")) == (7, 8)


def test_a_workbook_reads_like_its_csv():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (
        ["Our films"],
        [],
        ["Title", "Year", "Rating"],
        ["Heat", 1995, 4.5],
        [1917, 2019, 3],
    ):
        book.active.append(row)
    book.save(saved)
    found = read(File("films.xlsx", saved.getvalue())).entries
    same = sheet("Title,Year,Rating\nHeat,1995,4.5\n1917,2019,3")
    assert [entry[2:] for entry in found] == [entry[2:] for entry in same]


def test_50000_rows_are_read_from_a_zip():
    rows = "".join(f"Film {n},1990,{n % 10 / 2 + 0.5}\n" for n in range(50_000))
    archive = zipped([File("mine.csv", f"Title,Year,Rating\n{rows}".encode())])
    assert len(read(File("mine.zip", archive)).entries) == 50_000


def too_large():
    return b"0" * (MOST_BYTES + 1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"\x89PNG\r\n\x1a\n", "is a picture"),
        (lambda: b"%PDF-1.7", "is a PDF"),
        (lambda: b"<!DOCTYPE html><html>", "web page"),
        (lambda: b'{"hello": 1}', "not a Trakt export"),
        (lambda: b"just,some\nother,table", "no column of titles"),
        (lambda: b'<!DOCTYPE a [<!ENTITY b "c">]><myanimelist>&b;</myanimelist>', "XML entities"),
        (lambda: mal((7, "Completed")).encode()[:-20], "damaged XML"),
        (lambda: zipped([File("ratings.csv", LIST)])[:-30], "damaged or cut short"),
        (lambda: b"Title,Rating\n" + b"A,1\n" * (MOST_ROWS + 1), "more than 250,000 rows"),
        (too_large, "is more than 80 MB"),
        (lambda: gzip.compress(too_large(), 1), "unpacks to more than"),
        (lambda: zipped([File("ratings.csv", too_large())], zipfile.ZIP_DEFLATED), "unpacks to"),
    ],
)
def test_a_refusal_names_its_cause(make, cause):
    with pytest.raises(RefusalError, match=cause):
        read(File("upload", make()))
