from fixit.languages.fixing import HOOKS, Fixer

_RUFF = r"(?:ruff|\$[({]ruff[)}])"
_RUFF_HOLDS_BACK = r"--(?:no-fix|diff|unsafe-fixes|no-unsafe-fixes|fix|exit-(?:non-)?zero[\w-]*)"

FIXERS = (
    Fixer(
        "ruff check",
        f"{_RUFF} check",
        _RUFF_HOLDS_BACK,
        "--fix --no-unsafe-fixes --exit-zero",
        drops_imports=True,
        unsafe=r"--unsafe-fixes|unsafe-fixes *= *true",
    ),
    Fixer("ruff format", f"{_RUFF} format", "--check|--diff"),
    Fixer("black", "black", "--check|--diff"),
    Fixer("isort", "isort", "--check(?:-only)?|-c|--diff|--df"),
    HOOKS,
    Fixer(
        "makemigrations",
        "makemigrations",
        drop="--check|--dry-run",
        add="--noinput",
        generates=r"(^|/)migrations/\w+\.py$",
        # Asked no questions, Django takes a rename for a removal and an addition.
        destroys=r"migrations\.(RemoveField|DeleteModel)\b",
    ),
)
