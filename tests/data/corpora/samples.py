"""Tiny rating sets in each published layout."""

import io
import zipfile

MOVIELENS = {
    "movies.csv": "movieId,title,genres\n"
    "1,Toy Story (1995),Animation|Children|IMAX\n"
    '2571,"Matrix, The (1999)",Action|Sci-Fi\n'
    "5618,Spirited Away (Sen to Chihiro no kamikakushi) (2001),Animation\n"
    "9000,NA,(no genres listed)\n",
    "links.csv": "movieId,imdbId,tmdbId\n1,0114709,862\n2571,0133093,603\n5618,0245429,\n",
    "ratings.csv": "userId,movieId,rating,timestamp\n7,1,4.0,10\n7,2571,0.5,11\n9,2571,4.5,12\n",
}
TWEETS = {
    "movies.dat": "0133093::The Matrix (1999)::Action\n10872600::Tom &amp; Léa (2021)::Family\n",
    "ratings.dat": "1::0133093::10::20\n2::10872600::0::21\n",
}
ANIME = {
    "anime.csv": "anime_id,name,genre,type,episodes,rating,members\n"
    '199,Sen to Chihiro no Kamikakushi,"Adventure, Drama",Movie,1,8.9,4\n'
    "11061,Hunter x Hunter (2011),Kids,TV,148,9.1,4\n"
    "50,Rock &amp; Roll,Hentai,OVA,Unknown,,1\n",
    "rating.csv": "user_id,anime_id,rating\n1,199,6\n1,11061,-1\n2,11061,7\n2,404,9\n1,199,10\n",
}


def folder_of(path, files, encoding="utf-8"):
    path.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (path / name).write_text(text, encoding)
    return path


def zipped(files, prefix=""):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(prefix + name, text)
    return content.getvalue()
