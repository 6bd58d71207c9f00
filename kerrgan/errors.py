"""The exceptions that users are meant to read."""


class KerrganError(ValueError):
    """A problem with the user's input or files. The message names its cause."""


class StoppedError(Exception):
    """Training was asked to stop, and has saved its place."""

    def __init__(self, signal_number: int, step: int) -> None:
        super().__init__(f"Stopped at step {step}; run the same command to resume")
        self.signal_number = signal_number
