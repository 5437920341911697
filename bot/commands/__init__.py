"""Slash commands and their components, one module per feature. `bot.app` finds them."""
