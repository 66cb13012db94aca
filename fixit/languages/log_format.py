"""How one tool's output is read."""

from typing import Protocol


class LogFormat(Protocol): ...
