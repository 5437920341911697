from tests.bot.club import options, raw_text, text

FILMS = ["matrix", "fargo", "amadeus", "jaws", "twister", "casablanca"]


async def give(club, member, stars):
    await club.give(member, dict(zip(FILMS, stars, strict=False)))


async def test_both_must_share(club):
    for member in (club.alice, club.bob):
        await give(club, member, [5, 4, 3, 2, 1])
    asked = await club.run(club.alice, "match", member=club.bob)
    assert "you do not yet" in text(asked)

    private = text(await club.press(club.alice, asked, "Count me in"))
    stranger = text(await club.run(club.alice, "match", member=club.admin))
    assert "does not share" in private
    assert private.replace(str(club.bob.id), str(club.admin.id)) == stranger
    assert "Nobody else shares" in text(await club.run(club.alice, "match"))


async def test_two_members_side_by_side(club):
    await give(club, club.alice, [5, 4, 3, 2, 1])
    await give(club, club.bob, [4.5, 4, 3, 2, 5, 5])
    await club.share(club.alice, club.bob)

    shown = text(await club.run(club.alice, "match", member=club.bob))
    score, rest = shown.split("Shared loves")
    loves, rest = rest.split("Biggest disagreements")
    quarrels, tips = rest.split("bob loves, new to alice")
    assert "60% match" in score
    assert "0.9★ apart on average over 5 titles" in score
    assert "bob is more generous, by 0.7★" in score
    assert loves.strip().splitlines() == ["The Matrix (1999)", "Fargo (1996)"]
    assert "Twister (1996)" in quarrels
    assert "alice ★ · bob ★★★★★" in quarrels
    assert "Casablanca" in tips


async def test_who_is_closest(club):
    twin, newcomer, gone = club.member("t", nick="*twin*"), club.member("new"), club.member("gone")
    for member, stars in [
        (club.alice, [5, 4.5, 4, 3.5, 3]),
        (twin, [3, 2.5, 2, 1.5, 1]),
        (gone, [5, 4.5, 4, 3.5, 3]),
        (club.admin, [5, 4.5, 4, 3.5, 3]),
        (club.bob, [1, 2, 3, 4, 5]),
        (newcomer, [5]),
    ]:
        await give(club, member, stars)
    await club.share(club.alice, club.bob, twin, newcomer, gone)
    club.guild.remove_member(gone)

    shown = await club.run(club.alice, "match", member=club.alice)
    assert "1. \\*twin\\*" in raw_text(shown)
    assert "2. bob\n0% over 5 titles · opposites" in text(shown)
    assert options(shown) == ["*twin*", "bob", "new"]
    assert "1 title in common so far" in text(await club.choose(club.alice, shown, "new"))


async def test_members_with_no_ratings_are_told_where_to_start(club):
    await club.share(club.alice, club.bob)
    assert "/start" in text(await club.run(club.alice, "match"))
    assert "0 titles in common" in text(await club.run(club.alice, "match", member=club.bob))
