"""The tally, and the rule that decided."""

from bot.services.nights.scenes import Scene
from bot.views import text
from bot.views.nights import wording
from data.store.night_votes import Entry
from engine.ballots import Rule

_RULES = {
    Rule.UNOPPOSED: "It was the only title left standing.",
    Rule.NO_BALLOTS: "Nobody ranked a title, so it is the one with the best predicted stars.",
    Rule.HEAD_TO_HEAD: "It beat every other title head to head.",
    Rule.STRONGEST_PATH: "No title beat all the others, so the strongest chain of "
    "head-to-head wins decided (Schulze's method).",
    Rule.TIE_BREAK: "The ballots left a tie, which went to the best predicted stars for the group.",
}
_FIELD_LENGTH = 950


def fields(scene: Scene) -> list[tuple[str, str]]:
    """Give the `card` fields that account for a result."""
    night = scene.night
    rule = Rule(night.rule or "")
    why = [_RULES[rule]]
    if scene.entries and all(entry.vetoes for entry in scene.entries):
        why.insert(0, "Every title was vetoed, so those with the fewest vetoes stayed in.")
    runner_up = scene.titles.get(night.runner_up_id or 0)
    if runner_up is not None and runner_up.owner_id is None:
        why.append(
            f"The runner-up, {wording.short_name(runner_up)}, carries over to the next night."
        )
    entries = sorted(scene.entries, key=lambda entry: (entry.place is None, entry.place))
    blocks = [""]
    for line in (_line(scene, entry, rule) for entry in entries):
        if len(blocks[-1] + line) > _FIELD_LENGTH:
            blocks.append("")
        blocks[-1] += f"{line}\n"
    tally = [("\u200b" if at else "Tally", block.strip()) for at, block in enumerate(blocks)]
    return [("Why it won", " ".join(why)), *tally]


def _line(scene: Scene, entry: Entry, rule: Rule) -> str:
    name = wording.short_name(scene.titles.get(entry.title_id))
    figures = [text.count(entry.firsts, "first choice")] if entry.firsts else []
    if entry.vetoes:
        figures.append(text.count(entry.vetoes, "veto", "vetoes"))
    if entry.place is None:
        return " · ".join([f"~~{name}~~", *figures])
    ahead, behind = entry.ahead or 0, entry.behind or 0
    if entry.place > 1 and rule is not Rule.NO_BALLOTS:
        outcome = "lost to" if ahead < behind else "tied with" if ahead == behind else "beat"
        figures.append(f"{outcome} the winner {ahead}–{behind}")
    return " · ".join([f"**{entry.place} · {name}**", *figures])
