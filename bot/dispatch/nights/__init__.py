"""Movie night's side of Discord: its clock, its posts and its scheduled event."""
