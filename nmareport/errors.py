"""Errors whose message is written for the user."""


class NmaReportError(Exception):
    """Something went wrong that the message explains; the command exits with 1."""


class InputError(NmaReportError, ValueError):
    """The data or the options are at fault; the command exits with 2."""
