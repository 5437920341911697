from bot.services import similar
from bot.services.caller import Caller
from data.catalogue.matching import Mention
from data.catalogue.series import series_order
from data.store.marks import Mark
from tests.bot.club import message, options, text


async def test_similar_titles_can_be_saved_and_their_own_series_is_kept_apart(club):
    await club.give(club.alice, {"goodfellas": 4.5})
    reply = await club.run(club.alice, "similar", title="The Godfather (1972)")
    [embed] = message(reply).embeds
    assert "Goodfellas (1990) · you gave ★★★★½" in text(reply)
    assert "Part II" not in embed.description
    assert "Part II" in embed.fields[0].value

    wanted = options(reply)[0]
    assert "Added to your watchlist" in text(await club.choose(club.alice, reply, wanted))
    taste = await club.core.taste(club.alice.id)
    assert taste.marks[Mark.WATCHLIST] == {(await club.title(wanted)).id}
    assert "like The Godfather" in text(
        await club.press(club.alice, reply, "Picks like this for me")
    )


async def test_a_list_keeps_to_series_order(core):
    order = series_order(core.library.catalogue)
    for title in core.library.catalogue.well_known[:20]:
        alike = [each.title.id for each in (await similar.similar(core, Caller(1), title)).alike]
        assert len({order.franchise(item) for item in [title.id, *alike]}) == similar.SHOWN + 1
        assert not any(map(order.earlier, alike))


async def test_a_title_that_the_model_lacks_says_what_to_do(club):
    title = await club.core.library.add_private(club.alice.id, Mention("Home Video", 2020))
    reply = await club.run(club.alice, "similar", title=club.core.library.token(title))
    assert "better-known title" in text(reply)
