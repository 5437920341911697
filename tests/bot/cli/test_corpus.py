import json

from typer.testing import CliRunner

from bot.cli import app
from tests.data.corpora.samples import ANIME, MOVIELENS, folder_of


def run(*words, code=0):
    result = CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def test_add_list_search_and_remove(tmp_path):
    assert "No corpus" in run("corpus", "list")
    assert "catalogue is empty" in run("search", "matrix", code=1)
    added = run("corpus", "add", folder_of(tmp_path / "ml", MOVIELENS))
    assert "Installed ml: 4 titles, 3 ratings by 2 raters" in added
    assert "GroupLens" in added
    assert run("corpus", "list").startswith("ml: 4 titles")
    assert run("search", "the", "matirx") == "The Matrix (1999)  [film, Action, Sci-Fi]\n"
    ids = json.loads(run("search", "matrix", "--json"))["ids"]
    assert ids == {"movielens": 2571, "imdb": "tt0133093"}
    assert "No title is like" in run("search", "zzz", code=1)
    assert "Installed: ml." in run("corpus", "remove", "../ml", code=1)
    run("corpus", "remove", "ml")
    assert "No corpus" in run("corpus", "list")


def test_a_name_and_minimum_counts(tmp_path):
    folder = folder_of(tmp_path / "ml", MOVIELENS)
    added = run("corpus", "add", folder, "--name", "My Set", "--min-per-title", 2)
    assert "Installed my-set: 1 title, 2 ratings" in added


def test_adult_titles_are_searched_only_on_request(tmp_path):
    run("corpus", "add", folder_of(tmp_path / "anime", ANIME))
    run("search", "rock and roll", code=1)
    assert "Rock & Roll" in run("search", "rock and roll", "--adult")


def test_an_unknown_source_lists_the_names():
    assert "ml-latest-small, ml-32m" in run("corpus", "add", "netflix", code=1)
