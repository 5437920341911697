from tests.bot.conftest import fitted_home, settings

__all__ = ["fitted_home", "settings"]
