import pytest

from fixit.core.errors import UsageError
from fixit.core.settings import Settings, load_settings, user_file
from fixit.core.user_settings import remember

GRANTED = Settings(pass_env=("REGION",), mounts=("/data",), ports=(5432,), network=True)


@pytest.fixture
def environ(tmp_path):
    return {"XDG_CONFIG_HOME": str(tmp_path / "config"), "REGION": "a private value"}


def test_grants_hold_for_their_own_repository_only(tmp_path, environ):
    root = tmp_path / 'my "shop".v2'
    path = remember(root, GRANTED, environ)
    assert load_settings(root, ".", {}, environ) == GRANTED
    assert load_settings(tmp_path / "other", ".", {}, environ) == Settings()
    assert "private" not in path.read_text()


def test_the_rest_of_the_file_stays_and_old_grants_are_replaced(tmp_path, environ):
    own = f'# mine\nmodel = "none"\n\n[repositories."{tmp_path}"]\nmax-rounds = 3  # slow\n'
    (dotfile := tmp_path / "dotfile.toml").write_text(f'{own}pass-env = ["OLD"]\n')
    user_file(environ).parent.mkdir(parents=True)
    user_file(environ).symlink_to(dotfile)
    remember(tmp_path, Settings(ports=(6379,)), environ)
    assert dotfile.read_text() == f"{own}ports = [6379]\n"


def test_a_broken_file_is_reported_and_left_alone(tmp_path, environ):
    path = remember(tmp_path, GRANTED, environ)
    path.write_text("[oops")
    with pytest.raises(UsageError, match="not TOML"):
        remember(tmp_path, GRANTED, environ)
    assert path.read_text() == "[oops"
