"""How names are written and compared. Search, imports and the merging of sources all use this.

A name has three forms, each forgiving more than the last:

    plain     "the godfather part ii"   no case, accents or punctuation
    standard  "godfather 2"             no articles, numbers as digits
    key       "godfather2"              no spaces; two names with one key are the same name
"""

import html
import re
import string
import unicodedata
from typing import NamedTuple

from anyascii import anyascii

_ARTICLES = "The|An?|L[aeo]|L[aeo]s|L'|El|Il|Gli|Un[ae]?|Der|Die|Das|De[nt]?|Het|Eine?|En|Ett|Os?"
_MOVED_ARTICLE = re.compile(rf"^(.+?), ({_ARTICLES})(?=$|:| - | \()")
_YEAR = re.compile(r"\s*\(((?:18|19|20)\d\d)(?:\s*[-–]\s*(?:\d{4})?)?\)\)?$")
# A name and then a year, or the start of one: "dune 2021", "Dune (20".
TYPED_YEAR = re.compile(r"(.*[^\s,])[\s,]+[(\[]?((?:18|19|20)[0-9]{0,2})[)\]]?")
_LAST_BRACKET = re.compile(r"(?<=\S) ?\(((?:[^()]|\([^()]*\))+)\)$")
_ALSO_KNOWN_AS = re.compile(r"^a\.?k\.?a\.? ", re.IGNORECASE)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_KEPT = (string.ascii_letters + string.digits).encode()
_PLAIN = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()

_COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_ORDINAL = "first second third fourth fifth sixth seventh eighth ninth tenth"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv"
_ROMAN_NUMBERS = {word: str(n) for n, word in enumerate(_ROMAN.split(), 1)}
_SAME_WORDS = {
    **{word: str(n) for n, word in enumerate(_COUNTING.split(), 1)},
    **{word: str(10 * n) for n, word in enumerate(_TENS.split(), 3)},
    **{
        word: f"{n}{({1: 'st', 2: 'nd', 3: 'rd'}).get(n, 'th')}"
        for n, word in enumerate(_ORDINAL.split(), 1)
    },
    "versus": "vs",
    "doctor": "dr",
    "mister": "mr",
    "saint": "st",
    "brothers": "bros",
}
_PART_WORDS = frozenset({"part", "pt", "vol", "volume", "chapter", "episode"})
_SPECIAL_WORDS = frozenset({"the", "a", "an", *_SAME_WORDS, *_ROMAN_NUMBERS, *_PART_WORDS})


class Listing(NamedTuple):
    """What a rating set's one title column holds."""

    name: str
    year: int | None
    other_names: tuple[str, ...] = ()


def tidy(text: str) -> str:
    """Put text on one line, with single spaces, whole accented letters and no control codes."""
    return " ".join(unicodedata.normalize("NFC", _CONTROL.sub(" ", text)).split())


def split_year(text: str) -> tuple[str, int | None]:
    """Take a bracketed year off the end: "Heat (1995)" is ("Heat", 1995)."""
    found = _YEAR.search(text)
    return (text[: found.start()], int(found[1])) if found and found.start() else (text, None)


def restore_article(name: str) -> str:
    """Turn "Matrix, The" into "The Matrix"."""
    found = _MOVED_ARTICLE.match(name) if ", " in name else None
    if not found:
        return name
    gap = "" if found[2].endswith("'") else " "
    return f"{found[2]}{gap}{found[1]}{name[found.end() :]}"


def parse_listing(text: str, *, bracketed_names: bool = True) -> Listing:
    """Read a title as MovieLens writes it: "Postman, The (Postino, Il) (1994)"."""
    name, year = split_year(tidy(html.unescape(text)))
    others: list[str] = []
    while bracketed_names and name.endswith(")") and (found := _LAST_BRACKET.search(name)):
        if name[: found.start()].lower().endswith((" or", ":")):
            break  # "Birdman: Or (The Unexpected Virtue of Ignorance)" is one name
        others.insert(0, restore_article(_ALSO_KNOWN_AS.sub("", found[1].strip())))
        name = name[: found.start()]
    return Listing(restore_article(name), year, tuple(others))


def plain(name: str) -> str:
    """Reduce a name to lower-case ASCII words."""
    spelled = name if name.isascii() else anyascii(name)
    words = (
        spelled.replace("&", " and ")
        .replace(" + ", " and ")
        .encode()
        .translate(_PLAIN, b"'`")
        .split()
    )
    # A name of punctuation alone, such as "$", is spelled by its character codes.
    return b" ".join(words).decode() or "".join(spelled.split()).encode().hex()


def standard(plain_name: str) -> str:
    """Drop a plain name's articles and write its numbers as digits."""
    words = plain_name.split()
    if _SPECIAL_WORDS.isdisjoint(words):
        return plain_name
    kept: list[str] = []
    for position, word in enumerate(words):
        if word == "the" or (position == 0 and word in ("a", "an")):
            continue
        numbered = bool(kept) and kept[-1] in _PART_WORDS
        if word in _ROMAN_NUMBERS and kept and (numbered or word != "i"):
            word = _ROMAN_NUMBERS[word]
        word = _SAME_WORDS.get(word, word)
        if numbered and word.isdigit() and len(kept) > 1:
            kept.pop()
        kept.append(word)
    return " ".join(kept) or plain_name


def standard_name(name: str) -> str:
    """Give the standard form of a name as anyone wrote it."""
    return standard(plain(restore_article(name)))


def key(name: str) -> str:
    """Give the form in which two spellings of one name are equal."""
    return standard_name(name).replace(" ", "")
