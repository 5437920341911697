"""An evaluation for people: its verdict, tables and charts, in Discord or as a report."""
