import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.views import text
from bot.views.reply import card

MARKUP = st.lists(
    st.sampled_from([*"\\*_~`|[]()<>#@:-+./ \n1a", "http://a.bc", "```", "<@1>", "😀"]), max_size=30
).map("".join)


@given(MARKUP)
def test_escaped_text_is_drawn_literally(typed):
    tokens = MarkdownIt("gfm-like").parse(text.escape(typed, 500).replace("\u200b", ""))
    inline = [child for token in tokens for child in token.children or []]
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {child.type for child in inline} <= {"text"}
    assert "".join(child.content for child in inline) == " ".join(typed.split())


@pytest.mark.parametrize("typed", ["@everyone", "<@123>", "<#1>", "<t:1:R>", "discord.gg/abc"])
def test_mentions_tags_and_invites_are_broken(typed):
    assert not re.search(r"@\w|(?<!\\)<|gg/", text.escape(typed))


def test_ordinary_titles_are_left_alone():
    assert text.escape("Se7en: Part 2 - L.A. (1995)") == "Se7en: Part 2 - L.A. (1995)"


@given(st.text(max_size=60), st.integers(2, 40))
def test_clip_stays_within_the_limit_in_utf16(typed, limit):
    clipped = text.clip(typed, limit)
    assert len(clipped.encode("utf-16-le")) <= 2 * limit
    assert typed.startswith(clipped.removesuffix("…"))


def test_a_card_never_passes_discords_total():
    embed = card("h" * 999, ["d" * 9999], fields=[("n" * 99, "v" * 9999)] * 9, footer="f" * 9999)
    assert len(embed) <= 6000
