"""Errors that a user can act on. Anything else that escapes is a bug in fixit."""

import errno


class FixitError(Exception):
    """fixit could not work. Every error names its cause and the next step."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.remedy = remedy


class UsageError(FixitError):
    """Bad usage or bad input: trying again unchanged cannot help."""


class Conflict(FixitError):
    """A patch clashes with edits that were made since its run began."""


class SandboxError(FixitError):
    """The sandbox is missing or broke. A command that fails inside it is a result, not this."""


class ModelError(FixitError):
    """The model gave no reply, and retrying will not bring one."""


class ContextOverflow(ModelError):
    """The prompt does not fit the model's window. A shorter one may."""


def explain_os_error(error: OSError) -> FixitError:
    place = f" ({error.filename})" if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return FixitError(f"The disk is full{place}.", "Free some space.")
    return FixitError(f"{error.strerror or error}{place}.", "Mend that and try again.")


class Interrupted(BaseException):
    """A signal asked fixit to stop. Only the entry point catches it."""

    def __init__(self, signal: int) -> None:
        self.signal = signal
