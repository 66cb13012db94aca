import pytest

from fixit.core.command import Command
from fixit.core.errors import UsageError
from fixit.core.settings import load_settings
from tests.support.files import write_files


@pytest.fixture
def load(tmp_path):
    def load(files, flags=(), **environ):
        write_files(tmp_path, files)
        return load_settings(
            tmp_path, ".", dict(flags), environ | {"XDG_CONFIG_HOME": str(tmp_path)}
        )

    return load


def test_each_source_overrides_the_next(load, tmp_path):
    repository = {"fixit.toml": "max-rounds = 5"}
    user = {"fixit/config.toml": "max_rounds = 4"}
    own = {"fixit/config.toml": f'max_rounds = 4\n[repositories."{tmp_path}"]\nmax_rounds = 3'}
    assert [load(files).max_rounds for files in ({}, repository, user, own)] == [10, 5, 4, 3]
    assert load({}, FIXIT_MAX_ROUNDS="2").max_rounds == 2
    assert load({}, FIXIT_MAX_ROUNDS="").max_rounds == 3
    assert load({}, {"max_rounds": 1}, FIXIT_MAX_ROUNDS="2").max_rounds == 1


@pytest.mark.parametrize(
    "line",
    [
        'base-url = "http://x"',
        'pass_env = ["A"]',
        'mounts = ["/"]',
        "network = true",
        "pr = true",
        'sandbox = "none"',
    ],
)
def test_a_repository_can_grant_itself_nothing(load, line):
    with pytest.raises(UsageError, match="which a repository may not set"):
        load({"pyproject.toml": f"[tool.fixit]\n{line}"})


def test_a_repository_can_only_lower_a_budget_and_nobody_lifts_its_protection(load):
    files = {"fixit.toml": 'max_cost = 900\nprotected = ["a/"]'}
    settings = load(files, FIXIT_PROTECTED="b, c")
    assert (settings.max_cost, settings.protected) == (5, ("a/", "b", "c"))


def test_a_file_saved_on_windows_reads_the_same(load):
    assert load({"fixit.toml": '\ufeffCommand = "make test"\r\n'}).command == "make test"


def test_a_broken_pyproject_that_is_not_about_fixit_is_left_to_the_tests(load):
    assert load({"pyproject.toml": "[project"}).command is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("max_round = 1", "Did you mean max_rounds"),
        ("max_rounds = 'x'", "not valid"),
        ("= 1", "not TOML"),
    ],
)
def test_a_mistake_is_named(load, content, message):
    with pytest.raises(UsageError, match=message):
        load({"fixit.toml": content})


@pytest.mark.parametrize(
    ("words", "argv"),
    [
        (["pytest", "-k", "a and b"], ("pytest", "-k", "a and b")),
        (["pytest -k 'a and b'"], ("pytest", "-k", "a and b")),
        (["A=1", "pytest"], ("env", "A=1", "pytest")),
        (["pytest | tee log"], ("bash", "-eo", "pipefail", "-c", "pytest | tee log")),
    ],
)
def test_a_command_is_read_as_people_type_it(words, argv):
    assert Command.from_words(words, ".").argv == argv
