import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.core.redaction import Redactor, secret_values

GITHUB = "ghp_" + "a1B2" * 9
KEY_LINE = "MIIEvQIBADANBgkq" * 4
SECRETS = {
    GITHUB: "token = '{}'",
    "sk-ant-api03-" + "Zx9_" * 12: "x-api-key: {}",
    "AKIA" + "Q7" * 8: "id={};",
    "hunter2hunter2": "postgres://app:{}@db/shop",
    "mF_9.B5f-4.1JqM" * 2: "Authorization: Bearer {}",
    KEY_LINE: "-----BEGIN RSA PRIVATE KEY-----\r\n{}\r\n-----END RSA PRIVATE KEY-----",
    KEY_LINE[:21]: "[...]\n{}\n-----END RSA PRIVATE KEY-----",
}


@pytest.mark.parametrize("secret", SECRETS)
def test_only_the_secret_is_replaced_and_only_once(secret):
    text, redact = SECRETS[secret].format(secret), Redactor()
    [placeholder] = redact.secrets_in(text)
    assert redact(text) == SECRETS[secret].format(placeholder)
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "code",
    [
        "task-0123456789-0123456789-0123456789",
        'f"postgres://{user}:{password}@{host}"',
        "password = read_password(path)",
        "https://example.com:8080/a@b",
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert Redactor()(code) == code


def test_variables_count_by_their_names_unless_the_value_is_a_word_or_a_path():
    variables = {
        "DEPLOY_TOKEN": "0ddba11-0ddba11",
        "PGPASSWORD": "Tr0ub4dor&3",
        "POSTGRES_PASSWORD": "postgres",
        "KEY_FILE": "/etc/app/key.pem",
        "KEYBOARD": "dvorak-programmer",
    }
    assert secret_values(variables) == {"0ddba11-0ddba11", "Tr0ub4dor&3"}


@given(st.lists(st.sampled_from([*SECRETS.values(), GITHUB, "\n", " "]) | st.text(max_size=5)))
def test_redaction_keeps_lines_and_is_undone_exactly(pieces):
    text, redact = " ".join(pieces).replace("{}", KEY_LINE), Redactor()
    assert redact(text).count("\n") == text.count("\n")
    assert redact.restore(redact(text), text) == text


def test_what_is_left_of_a_secret_that_was_cut_short_is_redacted_too():
    secret = "".join(f"{n:03}x" for n in range(50))
    redacted = Redactor(frozenset([secret]))(f"token='{secret[:57]}...{secret[-58:]}'")
    assert re.fullmatch(r"token='REDACTED_\w{8}\.\.\.REDACTED_\w{8}'", redacted)


def test_a_diff_that_adds_a_key_stays_a_diff():
    diff = f"+-----BEGIN PRIVATE KEY-----\n+{KEY_LINE}\n+-----END PRIVATE KEY-----\n"
    assert Redactor()(diff).splitlines()[1].startswith("+REDACTED_")


def test_a_plain_word_as_a_urls_password_is_hidden_only_there():
    code = "# Such as ftp://user:password@host\nself.password = password\n"
    redacted = Redactor()(code)
    assert re.fullmatch(r".*user:REDACTED_\w{8}@host\nself.password = password\n", redacted)
    assert Redactor().restore(redacted, code) == code
