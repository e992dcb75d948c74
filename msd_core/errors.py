"""The one error that users are meant to read."""


class UserError(Exception):
    """A problem that the user can fix. The message names the cause and the remedy, and quotes no post."""
