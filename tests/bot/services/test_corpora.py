import hashlib
from datetime import UTC, datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.services import corpora
from bot.services.library import Library, Viewer
from bot.settings import Settings
from data.corpora import downloads, fingerprint, installed, load_ratings
from data.errors import RefusalError
from data.store import ratings
from data.store.tastes import taste_of
from tests.data.corpora.samples import ANIME, MOVIELENS, TWEETS, folder_of, zipped

ARCHIVE = zipped(MOVIELENS, "ml-32m/")


class Home:
    def __init__(self, db, scratch):
        self.db, self.scratch, self.settings = db, scratch, Settings()
        self.folder = self.settings.corpora_folder
        self.library = Library(db, self.settings)

    async def add(self, name, files):
        return await corpora.add(self.db, self.settings, str(folder_of(self.scratch / name, files)))

    async def title(self, text):
        await self.library.refresh()
        [title] = await self.library.resolve(Viewer(1), text)
        return title


@pytest.fixture
def home(db, tmp_path):
    return Home(db, tmp_path / "sets")


@pytest.fixture
async def serve(monkeypatch):
    """Publish a corpus named "served" on loopback, as files by name."""
    files = {}

    async def send(request):
        content = files[request.match_info["name"]]
        return web.Response(status=404) if content is None else web.Response(body=content)

    app = web.Application()
    app.router.add_get("/{name}", send)
    async with TestServer(app) as server:

        def publish(contents, checksum=None):
            files.update(contents)
            addresses = {str(server.make_url(f"/{name}")): checksum for name in contents}
            monkeypatch.setitem(downloads.SOURCES, "served", addresses)
            return server

        yield publish


async def test_sources_merge_by_id_with_their_own_raters_on_one_scale(home):
    for name, files in (("ml", MOVIELENS), ("tweets", TWEETS), ("anime", ANIME)):
        await home.add(name, files)
    matrix, spirited = await home.title("matrix"), await home.title("sen to chihiro no kamikakushi")
    table = load_ratings(home.folder)
    assert table.dtypes.astype(str).tolist() == ["int32", "int32", "float32"]
    assert sorted(set(table["user"])) == list(range(6))
    assert sorted(table["rating"][table["item"] == matrix.id]) == [0.5, 4.5, 5]
    assert (matrix.public_count, matrix.public_stars) == (3, 3.333)
    assert (spirited.ids.movielens, spirited.ids.mal, spirited.public_stars) == (5618, 199, 5)
    assert "timestamp" not in load_ratings(home.folder, timestamps=True)


async def test_adding_again_changes_nothing(home):
    await home.add("ml", MOVIELENS)
    await home.library.refresh()
    before = fingerprint(home.folder)
    await home.add("ml", MOVIELENS)
    assert not await home.library.refresh()
    assert fingerprint(home.folder) == before


async def test_the_larger_movielens_supersedes_until_it_is_removed(home):
    await home.add("small", MOVIELENS)
    before = fingerprint(home.folder)
    await home.add("large", MOVIELENS | {"ratings.csv": MOVIELENS["ratings.csv"] + "11,1,2,13\n"})
    assert [corpus.superseded_by for corpus in installed(home.folder)] == [None, "large"]
    assert load_ratings(home.folder, timestamps=True)["timestamp"].tolist() == [10, 11, 12, 13]
    assert fingerprint(home.folder) != before
    await corpora.remove(home.db, home.settings, "large")
    assert fingerprint(home.folder) == before
    assert (await home.title("toy story")).public_count == 1


async def test_a_members_rating_outlives_every_change_of_corpus(home):
    await home.add("ml", MOVIELENS)
    matrix = await home.title("matrix")
    async with home.db.write() as connection:
        await ratings.put(connection, 1, [ratings.Rating(matrix.id, 4, datetime.now(UTC))])
    other_numbers = "movieId,title,genres\n1,Heat (1995),\n2571,Up (2009),\n"
    await home.add("ml", MOVIELENS | {"movies.csv": other_numbers, "links.csv": "movieId,imdbId"})
    assert (await home.title("up")).public_count == 2
    await corpora.remove(home.db, home.settings, "ml")
    after = await home.title("matrix")
    assert (after.id, after.names, after.public_count) == (matrix.id, ("The Matrix",), 0)
    async with home.db.read() as connection:
        assert (await taste_of(connection, 1)).ratings == {matrix.id: 4}
    assert load_ratings(home.folder).empty


async def test_a_damaged_corpus_is_named_and_can_be_removed(home):
    await home.add("ml", MOVIELENS)
    (home.folder / "ml.npz").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(RefusalError, match="matinee corpus remove ml"):
        installed(home.folder)
    await corpora.remove(home.db, home.settings, "ml")
    assert installed(home.folder) == []


async def test_bare_item_numbers_are_not_installed(home):
    with pytest.raises(RefusalError, match="bare numbers"):
        await home.add("plain", {"plain.csv": "user,item,rating\n1,1,4\n"})


@pytest.mark.parametrize(
    ("contents", "checksum"),
    [
        ({"an-archive": ARCHIVE}, hashlib.sha256(ARCHIVE).hexdigest()),
        ({name: text.encode() for name, text in TWEETS.items()}, None),
    ],
)
async def test_a_download_is_installed_and_then_deleted(home, serve, capsys, contents, checksum):
    serve(contents, checksum)
    corpus = await corpora.add(home.db, home.settings, "served", progress=True)
    assert (corpus.name, corpus.raters, bool(corpus.credit)) == ("served", 2, True)
    assert "Downloading" in capsys.readouterr().err
    assert [path.name for path in home.folder.iterdir() if path.suffix != ".lock"] == ["served.npz"]


@pytest.mark.parametrize(
    ("content", "checksum", "cause"),
    [
        (None, None, "404"),
        (ARCHIVE, "0" * 64, "wrong checksum"),
        (ARCHIVE[:-40], None, "damaged"),
        (ARCHIVE.replace(b"7,1,4.0", b"7,1,3.0"), None, "damaged"),
        (b"<html>Sign in to the Wi-Fi</html>", None, "not a zip"),
    ],
    ids=["missing", "checksum", "cut short", "corrupt", "a web page"],
)
async def test_a_failed_download_says_why_and_leaves_nothing(home, serve, content, checksum, cause):
    serve({"ml.zip": content}, checksum)
    with pytest.raises(RefusalError, match=cause):
        await corpora.add(home.db, home.settings, "served")
    assert not await home.library.refresh()
    assert [path for path in home.folder.iterdir() if path.suffix != ".lock"] == []


async def test_an_unreachable_server_is_explained(home, serve):
    await serve({"ml.zip": ARCHIVE}).close()
    with pytest.raises(RefusalError, match="Connection refused"):
        await corpora.add(home.db, home.settings, "served")
