import pytest

from fixit.core.command import Command, Dockerfile, Prebuilt, Service
from fixit.core.errors import UsageError
from fixit.intake.compose import is_compose, published_services, without_compose

COMPOSE = """\
x-common: &common
  MODE: ${MODE:-test}
  FROM_HOST:
services:
  web:
    build:
      context: backend
      target: dev
      args: [EXTRAS=test, FROM_HOST]
    working_dir: /app/api
    volumes:
      - ./backend:/app
      - /etc:/host
    env_file: [settings.env, .env.local]
    environment:
      <<: *common
      URL: postgres://${DB_USER}@db/shop
      SETTINGS: /app/settings.toml
  tests:
    image: example/shop:1
    command: pytest -q
  db:
    image: postgres:${PG:-16}-alpine
    environment: [POSTGRES_USER=$DB_USER, POSTGRES_DB=shop]
    ports: ["127.0.0.1:5544:5432"]
  cache:
    image: redis
    command: redis-server --requirepass sesame
"""
FILES = {
    "compose.yaml": COMPOSE,
    "backend/Dockerfile": "",
    ".env": "# who\r\nDB_USER='owner'\r\n",
    "settings.env": "LEVEL=2 # of 3\nMODE=production\n",
}
DATABASE = ("postgres:16-alpine", "owner", "shop")


@pytest.fixture
def resolve(make_tree, monkeypatch):
    for name in ("FROM_HOST", "MODE"):
        monkeypatch.setenv(name, "the host's")
    return lambda line, files={}: without_compose(
        make_tree(FILES | files), Command.from_line(line, ".")
    )


def test_run_stands_for_the_services_command_image_variables_and_databases(resolve):
    command = resolve("docker compose run --rm -e ONE=1 -e FROM_HOST web pytest -x /app/tests")
    assert (command.argv, command.directory) == (("pytest", "-x", "../tests"), "backend/api")
    assert command.image == Dockerfile("backend", "backend/Dockerfile", {"EXTRAS": "test"}, "dev")
    assert command.env == {
        "LEVEL": "2",
        "MODE": "test",
        "URL": "postgres://owner@db/shop",
        "SETTINGS": "../settings.toml",
        "ONE": "1",
    }
    assert command.services == (
        Service("postgres", "db", 5432, *DATABASE),
        Service("redis", "cache", 6379, "redis", password="sesame"),
    )


def test_with_no_command_the_services_own_is_used(resolve):
    command = resolve("docker-compose run tests")
    assert (command.argv, command.image) == (("pytest", "-q"), Prebuilt("example/shop:1"))


@pytest.mark.parametrize(
    ("options", "name"),
    [("", "compose.override.yaml"), ("-f compose.yaml --file=ci.yml", "ci.yml")],
)
def test_a_later_file_adds_to_an_earlier_one(resolve, options, name):
    override = {name: "services:\n  web:\n    environment: [MODE=ci]"}
    command = resolve(f"docker compose {options} exec -T web pytest", override)
    assert (command.env["MODE"], command.env["URL"]) == ("ci", "postgres://owner@db/shop")


def test_tests_on_the_host_get_the_published_databases_only(make_tree):
    found = published_services(make_tree(FILES), "backend")
    assert found == (Service("postgres", "db", 5544, *DATABASE),)


@pytest.mark.parametrize(
    ("line", "files", "complaint"),
    [
        ("docker compose run wbe pytest", {}, "names no service"),
        ("docker compose run --rm", {}, "names no service"),
        ("docker compose -f /etc/compose.yaml run web pytest", {}, "names no service"),
        ("docker compose run web pytest", {"compose.yaml": "services: ["}, "names no service"),
        ("docker compose run web", {}, "does not say what to run"),
        ("docker compose run web x", {"compose.yaml": "services: {web: {}}"}, "no image"),
        (
            "docker compose run web x",
            {"compose.yaml": "services: {web: {build: ..}}"},
            "not in the",
        ),
    ],
)
def test_what_cannot_be_run_is_bad_usage(resolve, line, files, complaint):
    with pytest.raises(UsageError, match=complaint):
        resolve(line, files)


@pytest.mark.parametrize("line", ["docker compose up -d", "docker run x", "docker-compose", "make"])
def test_other_commands_are_not_taken_for_it(line):
    assert not is_compose(Command.from_line(line, "."))
