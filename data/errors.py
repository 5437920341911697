"""The error that a person, rather than a programmer, can put right."""


class RefusalError(Exception):
    """A request that cannot be met. The message names the cause and says what to do.

    It is plain text, shown as it is on the command line and escaped as a whole in Discord, so it
    may quote what a person typed.
    """
