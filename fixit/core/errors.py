"""Errors that a user can act on. Anything else that escapes is a bug in fixit."""


class FixitError(Exception):
    """fixit could not work. Every error names its cause and the next step."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.remedy = remedy


class UsageError(FixitError):
    """Bad usage or bad input: trying again unchanged cannot help."""


class SandboxError(FixitError):
    """The sandbox is missing or broke. A command that fails inside it is a result, not this."""


class ModelError(FixitError):
    """The model gave no reply, and retrying will not bring one."""


class ContextOverflow(ModelError):
    """The prompt does not fit the model's window. A shorter one may."""
