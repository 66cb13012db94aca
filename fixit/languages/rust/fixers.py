from fixit.languages.fixing import Fixer

_CARGO = r"cargo(?: \+\S+)?"

FIXERS = (
    Fixer("rustfmt", f"{_CARGO} fmt|rustfmt", "--check"),
    Fixer("clippy", f"{_CARGO} clippy", add="--fix --allow-dirty --allow-staged --allow-no-vcs"),
)
