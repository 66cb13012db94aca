"""How a language's tests are found and run."""

from typing import Protocol


class Ecosystem(Protocol): ...
