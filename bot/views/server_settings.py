"""The reply to /admin settings."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.views import text
from bot.views.reply import CHOICE, Menu, Option, Reply, card
from data.store.servers import ServerSettings

LABELS = {
    "time_zone": "Time zone",
    "night_channel_id": "Night channel",
    "report_channel_id": "Report channel",
    "host_role_id": "Who may host",
    "adult_titles": "Adult titles",
}


def zone_label(zone: str, now: datetime) -> str:
    """Name a time zone with its clock, by which people recognise theirs."""
    return f"{zone.replace('_', ' ')}, now {now.astimezone(ZoneInfo(zone)):%a %H:%M}"


def settings(chosen: ServerSettings, now: datetime, *, saved: bool) -> Reply:
    """Show the settings, with a menu to clear any that is set."""
    night, report, role = chosen.night_channel_id, chosen.report_channel_id, chosen.host_role_id
    values = (
        text.escape(zone_label(chosen.time_zone, now)),
        f"<#{night}>" if night else "Wherever a night is started",
        f"<#{report}>" if report else "None, so no weekly report",
        f"<@&{role}> and admins" if role else "Anyone",
        "Shown in age-restricted channels" if chosen.adult_titles else "Hidden",
    )
    default = ServerSettings(chosen.server_id)
    changed = [
        Option(label, field)
        for field, label in LABELS.items()
        if getattr(chosen, field) != getattr(default, field)
    ]
    embed = card(
        "Settings saved" if saved else "Server settings",
        [f"**{label}:** {value}" for label, value in zip(LABELS.values(), values, strict=True)],
        footer="To change one, give it as an option of /admin settings.",
    )
    menu = Menu("Clear a setting…", "clear-setting", (CHOICE,), changed)
    return Reply(embed, [menu] if changed else [])
