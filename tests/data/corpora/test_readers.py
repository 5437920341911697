import pytest

from data.catalogue.title import NO_IDS, Kind, OutsideIds
from data.corpora import read
from data.errors import RefusalError
from tests.data.corpora.samples import ANIME, MOVIELENS, TWEETS, folder_of, zipped

CRITICS = {("Ann", "Heat (1995)", 4.5), ("Ann", "Up", 2), ("Bo", "Up", 5)}


def triples(rating_set):
    labels = {title.id: title.label for title in rating_set.titles}
    rows = rating_set.ratings[["user", "item", "rating"]].itertuples(index=False)
    return {(user, labels[item], rating) for user, item, rating in rows}


def read_text(tmp_path, text):
    (tmp_path / "club.csv").write_text(text, "utf-8")
    return read(tmp_path / "club.csv")


def test_movielens(tmp_path):
    found = read(folder_of(tmp_path / "ML small", MOVIELENS))
    assert (found.name, found.scale, found.good) == ("ml-small", (0.5, 5), 4)
    assert found.ratings.to_numpy().tolist() == [
        [7, 1, 4, 10],
        [7, 2571, 0.5, 11],
        [9, 2571, 4.5, 12],
    ]
    assert found.titles[1].ids == OutsideIds(2571, "tt0133093")
    frame = found.frame()
    assert frame["title"].tolist() == ["Toy Story", "The Matrix", "Spirited Away", "NA"]
    assert frame["genres"].tolist() == ["Animation|Children", "Action|Sci-Fi", "Animation", ""]
    assert frame["year"].isna().tolist() == [False, False, False, True]


def test_a_zip_or_one_of_its_files_reads_as_the_folder_does(tmp_path):
    folder = folder_of(tmp_path / "ml", MOVIELENS)
    (tmp_path / "download.zip").write_bytes(zipped(MOVIELENS, "ml/"))
    for path in (tmp_path / "download.zip", folder / "ratings.csv"):
        assert (read(path).name, triples(read(path))) == ("ml", triples(read(folder)))


def test_ratings_saved_again_by_a_spreadsheet(tmp_path):
    resaved = "Ratings;;\n\nMOVIEID;Rating;UserId\n1;4;7\n;;\n2571;0,5;7\n2571;4,5;9\n"
    found = read(folder_of(tmp_path / "a", MOVIELENS | {"ratings.csv": resaved}))
    assert triples(found) == triples(read(folder_of(tmp_path / "b", MOVIELENS)))


def test_titles_only(tmp_path):
    found = read(folder_of(tmp_path / "ml", {"movies.csv": MOVIELENS["movies.csv"]}))
    assert (len(found.titles), len(found.ratings)) == (4, 0)


def test_movielens_100k_and_1m_are_latin_1(tmp_path):
    old = {"u.item": "5|Misérables, Les (1995)|||u|0|1" + "|0" * 17, "u.data": "3\t5\t4\t99\n"}
    newer = {"movies.dat": "73::Misérables, Les (1995)::Children's", "ratings.dat": "3::73::4::99"}
    first, second = (
        read(folder_of(tmp_path / f"{len(f)}{next(iter(f))}", f, "latin-1")) for f in (old, newer)
    )
    assert triples(first) == triples(second) == {(3, "Les Misérables (1995)", 4)}
    assert first.scale == second.scale == (1, 5)
    assert (first.titles[0].ids, first.titles[0].genres) == (NO_IDS, ("Action",))
    assert (second.titles[0].ids, second.titles[0].genres) == (OutsideIds(73), ("Children",))


def test_movietweetings_zero_is_a_rating(tmp_path):
    found = read(folder_of(tmp_path / "latest", TWEETS))
    assert triples(found) == {(1, "The Matrix (1999)", 10), (2, "Tom & Léa (2021)", 0)}
    assert [title.ids.imdb for title in found.titles] == ["tt0133093", "tt10872600"]
    assert (found.name, found.good, found.stars().tolist()) == ("movietweetings", 8, [5, 0.5])


def test_anime_without_unrated_repeated_or_unknown_rows(tmp_path):
    found = read(folder_of(tmp_path / "archive", ANIME))
    assert found.ratings.to_numpy().tolist() == [[2, 11061, 7], [1, 199, 10]]
    assert found.stars().tolist() == [3.5, 5]
    assert [(t.label, t.kind, t.episodes, t.adult) for t in found.titles] == [
        ("Sen to Chihiro no Kamikakushi", Kind.ANIME_FILM, None, False),
        ("Hunter x Hunter (2011)", Kind.ANIME_SERIES, 148, False),
        ("Rock & Roll", Kind.ANIME_SERIES, None, True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "user,item,rating\nAnn,Heat (1995),4.5\nAnn,Up,2\nBo,Up,5\nBo,Heat (1995),\n",
        "Our club\n\nScore;Film;Year;Member\n4,5;Heat;1995;Ann\n2;Up;;ANN \n;;;\n5; up ;;Bo\n",
        "Ann,Heat (1995),4.5\nAnn,Up,2\nBo,Up,5\n",
        "who,what,verdict\nAnn,Heat (1995),4.5\nAnn,Up,2\nBo,Up,5\n",
        "Critic,Heat (1995),Up\nAnn,4.5,2\nBo,NA,5\n",
        "Heat (1995),Critic,Up,Notes,Average\n4.5,Ann,2,late,3.25\n,Bo,5,,5\n4.5,Total,7,,\n",
        "Our club;;\n;Heat (1995);Up\nAnn;4,5;2\n;;\nBo;;5\n",
    ],
)
def test_long_and_wide_tables(tmp_path, text):
    found = read_text(tmp_path, text)
    assert (triples(found), found.scale, found.good) == (CRITICS, (0.5, 5), 4)


@pytest.mark.parametrize(
    ("ratings", "scale", "stars"),
    [
        ((1, 10), (1, 10), [0.5, 5]),
        ((0, 70), (0, 100), [0.5, 3.5]),
        ((-10, 10), (-10, 10), [0.5, 5]),
    ],
)
def test_the_scale_comes_from_the_ratings(tmp_path, ratings, scale, stars):
    found = read_text(tmp_path, "user,item,rating\n1,1,{}\n1,2,{}\n".format(*ratings))
    assert (found.scale, found.stars().tolist(), found.named) == (scale, stars, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a rating set"),
        ("title,year,rating\nHeat,1995,4\nUp,2009,5\n", "not a rating set"),
        ("user,item,rating\n", "no ratings"),
        ("user,item,rating\nAnn,Up,good\n", '"good" as a rating'),
        ("user,item,rating\nAnn,,4\n", "no item"),
        ("Critic,Up,Up\nAnn,4,2\n", 'more than one column for "Up"'),
        ("user,item,rating\n0,Up,45\n" + "".join(f"{n},Up,4\n" for n in range(1, 30)), "of 45"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(RefusalError, match=cause):
        read_text(tmp_path, text)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ratings.csv": "userId,movieId,rating\n1,1,9\n"}, "rating of 9"),
        ({"ratings.csv": "userId,movieId,rating\n1,77,4\n"}, "None of the ratings"),
        ({"ratings.csv": "userId,movieId,rating\n,1,4\n"}, "user id"),
        ({"movies.csv": "<html>Sign in</html>"}, "no header"),
        ({"movies.csv": "movieId,title,genres\nx,Up,\n"}, "Row 2 of movies.csv"),
    ],
)
def test_bad_folders_are_refused_with_the_cause(tmp_path, change, cause):
    with pytest.raises(RefusalError, match=cause):
        read(folder_of(tmp_path / "ml", MOVIELENS | change))


def test_minimum_counts_hold_together(tmp_path):
    rows = ["a,X", "a,Y", "b,X", "b,Y", "c,Y", "c,Z", "d,Z"]  # without d, Z goes, and then c
    found = read_text(tmp_path, "user,item,rating\n" + "".join(f"{row},4\n" for row in rows))
    kept = found.with_minimum(per_title=2, per_rater=2)
    assert triples(kept) == {(user, item, 4) for user in "ab" for item in "XY"}
    assert len(kept.titles) == 2
    with pytest.raises(RefusalError, match="Lower the minimum"):
        found.with_minimum(per_title=4)


@pytest.mark.parametrize(
    ("name", "ratings", "titles"),
    [
        ("ml-latest-small", 100_836, 9742),
        ("anime", 419_943, 12_294),
        ("movietweetings", 141_695, 12_611),
        ("critics", 61, 6),
    ],
)
def test_real_sets(shared, name, ratings, titles):
    found = read(shared / "data" / name)
    assert (len(found.ratings), len(found.titles)) == (ratings, titles)


@pytest.mark.parametrize("day", ["2020-01-25", "25/01/2020", "1/25/2020", "25 Jan 2020", "43855"])
def test_dates_in_a_table_are_read_however_they_are_spelled(tmp_path, day):
    path = tmp_path / "club.csv"
    path.write_text(f"user,item,rating,date\nAnn,Heat,4,{day}\nBen,Heat,3,{day}\n")
    assert read(path).ratings["timestamp"].tolist() == [1_579_910_400] * 2
