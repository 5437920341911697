import pytest

from bot.services.library import Viewer
from bot.services.portrait import Leaning, compare
from data.catalogue.title import Title


def portrait_of(*rows):
    titles = {
        n: Title(n, f"Film {n}", year, genres=(genre,), public_count=count, public_stars=crowd)
        for n, (_, crowd, count, genre, year) in enumerate(rows)
    }
    return compare({n: row[0] for n, row in enumerate(rows)}, titles, Viewer(1).may_see)


def test_gaps_are_against_the_crowds_stars_for_the_same_titles():
    found = portrait_of(
        *[(4, 3.0, 50, "Horror", 1985)] * 3,
        *[(4, 4.5, 50, "Drama", 1994)] * 3,
        (1, 4.0, 50, "War", None),
        (5, 0.5, 2, "Horror", 1985),
    )
    assert found.spread == {4: 6, 1: 1, 5: 1}
    assert found.usual_gap == pytest.approx(-1.5 / 7)
    assert found.genres == [Leaning("Horror", 1, 3), Leaning("Drama", -0.5, 3)]
    assert found.decades == [Leaning("1980s", 1, 3), Leaning("1990s", -0.5, 3)]
    assert [opinion.title.id for opinion in found.championed] == [0, 1, 2]
    assert [opinion.title.id for opinion in found.resisted] == [6]


def test_only_the_two_ends_of_many_genres_are_kept():
    found = portrait_of(*[(3, 1 + n / 4, 50, f"G{n}", None) for n in range(10)] * 3)
    assert [row.name for row in found.genres] == ["G0", "G1", "G2", "G7", "G8", "G9"]


def test_a_hidden_title_counts_only_in_the_spread():
    adult = Title(1, "After Dark", adult=True, public_count=99, public_stars=1.0)
    found = compare({1: 5.0}, {1: adult}, Viewer(1).may_see)
    assert (found.spread, found.usual_gap, found.championed) == ({5: 1}, None, [])
