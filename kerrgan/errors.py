"""The one exception that users are meant to read."""


class KerrganError(ValueError):
    """A problem with the user's input or files. The message names its cause."""
