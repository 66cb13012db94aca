"""What tampering looks like in a language."""

from typing import Protocol


class Inspector(Protocol): ...
