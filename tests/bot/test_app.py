import discord
from discord import app_commands

from bot.app import create_bot
from bot.dispatch import jobs
from bot.settings import Settings


async def test_commands_are_sent_again_only_when_they_differ(club):
    def syncs():
        return sum(r.method == "PUT" and "commands" in r.path for r in club.env.http_requests)

    await club.restart()
    assert syncs() == 1

    changed, old = create_bot(Settings()), club.core
    command = changed.tree.get_command("rate")
    changed.tree.add_command(
        app_commands.Command(name="rate", description="Reworded", callback=command.callback),
        override=True,
    )
    await club.env.restart_bot(changed)
    await old.close()
    assert syncs() == 2


async def test_each_server_and_each_chore_belongs_to_one_process(monkeypatch):
    async def idle(bot):
        pass

    monkeypatch.setattr(jobs, "_JOBS", [])
    jobs.job(seconds=60)(idle)
    jobs.job(seconds=90, leader=True)(idle)
    bots = [create_bot(Settings(shard_count=5, shards=shards)) for shards in ("0-2", "3-4")]
    started = [jobs.start_jobs(bot) for bot in bots]
    for loop in [*started[0], *started[1]]:
        loop.cancel()
    assert [[loop.seconds for loop in loops] for loops in started] == [[60, 90], [60]]
    for number in range(10):
        server = discord.Guild(data={"id": 2**60 + (number << 22)}, state=bots[0]._connection)
        assert [bot.serves(server.id) for bot in bots] == [server.shard_id < 3, server.shard_id > 2]
