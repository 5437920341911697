"""Slash commands and their components, one cog per feature."""
