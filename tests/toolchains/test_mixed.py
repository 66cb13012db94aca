"""A repository with several languages, and no command given."""

from tests.support.model_server import block
from tests.support.project import FIX, RED, prompt_text

FILES = RED | {
    "web/package.json": '{"scripts": {"test": "node --test"}}',
    "web/price.js": "exports.gross = (net) => net * 1.02;\n",
    "web/price.test.js": (
        "const { gross } = require('./price');\n"
        "require('node:test')('gross', () => require('node:assert').equal(gross(100), 120));\n"
    ),
    "examples/demo/Cargo.toml": "[package]\nname = 'demo'\n",
}
GROSS = block("web/price.js", FILES["web/price.js"], "exports.gross = (net) => net * 1.2;\n")


def test_every_languages_tests_are_run_repaired_and_proved(make_project):
    def answer(request):
        return GROSS if "exports.gross" in prompt_text(request) else FIX

    result = make_project(FILES).repair([answer])
    assert result.ending == ("fixed", 0)
    assert sorted(result.json["failing_before"]) == [
        "tests/test_calc.py::CalcTest::test_add",
        "web/price.test.js::gross",
    ]
    assert result.story.end.proof.unproved == ()
    assert "cargo" not in str(result.story.start.command)
