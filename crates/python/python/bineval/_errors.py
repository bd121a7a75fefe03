"""What bineval raises when it has no result."""

import errno


class Error(ValueError):
    """The base of bineval's own errors. The message says what is wrong, where, and what to do about it."""

    __module__ = "bineval"


class UsageError(Error):
    """A keyword is not valid, or names what the inputs lack, such as a column."""

    __module__ = "bineval"


class DataError(Error):
    """An input holds what cannot be evaluated: a bad value, no rows, or a cut or corrupt file."""

    __module__ = "bineval"


class NotFoundError(Error, FileNotFoundError):
    """An input, or the folder for an output, does not exist."""

    __module__ = "bineval"
    errno = errno.ENOENT


class ResourceError(Error):
    """The system refused something, such as disk space or a permission. Its `OSError` is the `__cause__`."""

    __module__ = "bineval"


class DeviceError(Error):
    """There is no GPU, or it failed."""

    __module__ = "bineval"
