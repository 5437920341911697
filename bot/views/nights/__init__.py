"""Movie night's messages."""
