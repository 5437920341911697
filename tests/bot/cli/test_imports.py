import json
import zipfile

import pytest
from typer.testing import CliRunner

from bot.cli import app

SHEET = "Title,Year,Rating\nThe Matrix,1999,4.5\nHeat,,4\nNobody Knows,2024,2\nJaws,1975,good\n"


@pytest.fixture(autouse=True)
def sheet(settings, tmp_path):
    (tmp_path / "films.csv").write_text(SHEET)


def matinee(line):
    return CliRunner().invoke(app, line.split())


def test_a_dry_run_prints_a_line_of_json_a_row_and_stores_nothing():
    done = matinee("import films.csv --dry-run --json --user 7")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["name"], r["year"], r["rating"], r["status"], r["ids"]) for r in rows] == [
        ("The Matrix", 1999, 4.5, "matched", {"movielens": 2571}),
        ("Heat", None, 4, "unsure", {}),
        ("Nobody Knows", 2024, 2, "new", {}),
        ("Jaws", 1975, None, "skipped", {}),
    ]
    assert "nothing to export" in matinee("export out.zip --user 7").stderr


def test_import_export_and_undo(tmp_path):
    assert "3 ratings added" in matinee("import films.csv --user 7").stdout
    assert matinee("export out.zip --user 7").exit_code == 0
    assert b"Nobody Knows" in zipfile.Path(tmp_path / "out.zip", "history.csv").read_bytes()
    assert "Ratings removed: 3" in matinee("import --undo --user 7").stdout


def test_picks_straight_from_a_file():
    picks = matinee("recommend films.csv -n 4 --genre sci-fi").stdout.splitlines()
    assert len(picks) == 4
    assert any("Because you liked The Matrix" in pick for pick in picks)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("import films.csv", "--user ID"), ("import absent.csv --dry-run", "No such file")],
)
def test_a_mistake_gets_one_line(line, cause):
    done = matinee(line)
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
