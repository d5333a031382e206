"""Errors whose message is written for the user."""


class NmaReportError(Exception):
    """Something went wrong that the message explains; the command exits with 1."""


class InputError(NmaReportError, ValueError):
    """The data or the options are at fault; the command exits with 2."""


class UnknownName(InputError):
    """An option names a study, a treatment, a column or the like that the data do not have."""

    def __init__(self, message: str, option: str = "", name: str = "") -> None:
        super().__init__(message)
        self.option, self.name = option, name


def explanation(error: BaseException) -> str:
    """Any error, in words for the user."""
    if isinstance(error, NmaReportError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. Any earlier report is unchanged, and the same command goes on from the fits that finished."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Try --jobs 1, or fewer priors with --only."
    if isinstance(error, OSError) and error.strerror:
        return error.strerror + (f": {error.filename}" if error.filename else "")
    cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:300]}"
    return f"This is a fault in nmareport ({cause}). Run it again with NMAREPORT_DEBUG=1 to see where."
