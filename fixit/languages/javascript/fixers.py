from fixit.languages.fixing import Fixer

FIXERS = (
    Fixer("eslint", "eslint", "--fix(?:-dry-run)?", "--fix", drops_imports=True),
    Fixer("prettier", "prettier", "--check|-c|--list-different|-l", "--write"),
)
