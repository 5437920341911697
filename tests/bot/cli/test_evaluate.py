import json
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

from bot.cli import app
from tests.engine.made_up import made_up


def evaluate(*words):
    return CliRunner().invoke(app, ["evaluate", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def sheet(tmp_path):
    path = tmp_path / "club.csv"
    made_up()[0].to_csv(path, index=False)
    return path


def test_it_prints_a_verdict_and_a_row_for_each_method(sheet):
    said = evaluate(sheet, "--raters", 12, "--protocol", "given-5").stdout
    assert said.startswith("For these raters, Matinee's predictions are off by 0.")
    for method in ("hybrid", "part: factors", "svd", "ubcf\\+popular", "guess: mean"):
        assert re.search(rf"^{method} +≈?\d\.\d{{3}} ", said, re.MULTILINE)
    assert "Given-5" in said


def test_json_and_the_files_hold_the_same_figures(sheet, tmp_path):
    out = tmp_path / "new" / "out"
    methods = ["--method", "svd:k=3", "--method", "tree", "--slow-raters", 3]
    result = evaluate(sheet, *methods, "--sweep", "svd:k=2,4", "--json", "--out", out)
    found = json.loads(result.stdout)
    assert found["methods"][0]["rmse"] == pytest.approx(
        pd.read_csv(out / "methods.csv").rmse[0], 1e-5
    )
    assert found["methods"][1]["rmse"] is None
    assert pd.read_csv(out / "sweeps.csv").value.tolist() == [2, 4]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "tree*" in page
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 3


def test_minimum_counts_thin_the_data(sheet):
    found = json.loads(
        evaluate(sheet, "--method", "popular", "--min-per-title", 30, "--json").stdout
    )
    counts = made_up()[0]["item"].value_counts()
    assert (found["titles"], found["ratings"]) == ((counts >= 30).sum(), counts[counts >= 30].sum())


def test_without_a_path_it_uses_what_is_installed(settings):
    found = json.loads(evaluate("--method", "baseline", "--raters", 20, "--json").stdout)
    assert found["ratings"] > 50_000
    assert found["tested"] == 20


def test_every_method_runs_on_a_tiny_wide_table(shared, tmp_path):
    result = evaluate(shared / "data" / "critics", "--method", "all", "--out", tmp_path / "out")
    assert "title-regression" in result.stdout
    assert "within noise" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--method", "magic"], "Unknown method 'magic'; choose from"),
        (["--method", "svd:k=0"], "must be at least 1"),
        (["--protocol", "luck"], "Unknown protocol"),
        (["--protocol", "given-99"], "Too few raters for given-99"),
        (["--good", "7"], "not on the scale"),
        (["--out", "club.csv"], "Could not write to club.csv"),
    ],
)
def test_a_mistake_gets_one_line(sheet, words, complaint):
    result = evaluate(sheet, *words)
    assert result.exit_code == 1
    assert complaint in result.stderr
    assert result.stderr.count("\n") == 1
