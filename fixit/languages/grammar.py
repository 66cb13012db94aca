"""How a language's source is read."""

from typing import Protocol


class Grammar(Protocol): ...
