"""The error tree. Every message is a sentence for the user: what was wrong, where, what to do."""


class SpiceError(Exception):
    """The root of every error that SPiCe Arena raises on purpose."""


class FormatError(SpiceError):
    """A file cannot be read as what it should be."""


class ModelError(SpiceError):
    """A model cannot be loaded, or gave an answer that is not a ranking."""


class UnreachableError(SpiceError):
    """The server cannot be reached."""


class RefusedError(SpiceError):
    """The server will not do what was asked. ``code`` is a key of ``messages.STATUS``."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
