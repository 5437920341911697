from tests.bot.club import message, text
from tests.bot.services.test_evaluation import join


async def test_an_admin_gets_progress_a_verdict_a_table_charts_and_the_report(club):
    await join(club.core, club.guild.id, members=5, first=2**62 + 1)  # as large as Discord's ids
    reply = await club.run(club.admin, "admin evaluate")

    assert reply.ephemeral
    assert text(reply).startswith("For this server's members, Matinee's predictions are off by 0.")
    assert "Guessing the average rating would be off by" in text(reply)
    table = message(reply).embeds[0].description
    for word in ("RMSE", "MAE", "P@10", "R@10", "hybrid", "part: ubcf", "part: cbf", "popular"):
        assert word in table
    assert max(map(len, table.splitlines())) <= 50  # what an embed shows without wrapping
    files = {attachment.filename for attachment in message(reply).attachments}
    assert files >= {"curves.png", "matinee-evaluation.html"}
    assert any("Gathering ratings" in str(request.json) for request in club.env.http_requests)

    assert "Try again in 5 min" in text(await club.run(club.admin, "admin evaluate"))
