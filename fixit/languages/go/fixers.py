from fixit.languages.fixing import Fixer

FIXERS = (Fixer("gofmt", "gofmt|gofumpt|goimports", "-d|-l", "-w"),)
