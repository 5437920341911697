"""The reply to /admin status."""

from bot.services.status import Status
from bot.views import text
from bot.views.reply import Reply, card


def status(found: Status, problem: str | None) -> Reply:
    """Show a server's figures and the model's age. `problem` is for the operator's eyes."""
    server = [
        f"{text.count(found.ratings, 'rating')} from {text.count(found.raters, 'member')}",
        f"{text.count(found.sharing, 'member')} sharing here",
    ]
    model = [
        f"Fitted {text.moment(found.fitted_at)}" if found.fitted_at else "Not fitted yet",
        f"{text.count(found.titles, 'title')} in the catalogue",
        *(f"{text.escape(name)}: {text.count(size, 'rating')}" for name, size in found.corpora),
    ]
    if not found.corpora:
        model.append("No corpus is installed, so it learns from members alone")
    fields = [
        ("This server", "\n".join(server)),
        ("Model", "\n".join(model)),
        ("Needs attention", text.escape(problem or "", 900)),
    ]
    footer = "A new rating counts at once; refits only improve what is known about titles."
    return Reply(card("Matinee status", fields=fields, footer=footer))
