"""A stand-in for Discord on loopback, and the real `matinee run` process pointed at it.

simcord takes one action at a time inside the test's process. This has real sockets, deadlines,
reconnects and kills. It was written from Discord's documentation, not against the live service.
"""
