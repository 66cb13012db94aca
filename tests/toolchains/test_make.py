import subprocess

from tests.support.model_server import block
from tests.support.project import Project

FILES = {
    "Makefile": "test: check\n\t./check\ncheck: calc.o tests/check.o\n\t$(CC) -o $@ $^\n",
    "calc.c": "int add(int a, int b) {\n    return a - b;\n}\n",
    "tests/check.c": (
        "#include <assert.h>\nint add(int, int);\n\nint main(void) {\n"
        "    assert(add(2, 3) == 5);\n    return 0;\n}\n"
    ),
}


def test_an_exit_status_proposes_a_fix_despite_objects_left_by_an_earlier_build(tmp_path):
    project = Project(tmp_path / "project", FILES, packages=())
    assert subprocess.run(["make", "test"], cwd=project.root, capture_output=True).returncode
    fix = block("calc.c", "    return a - b;", "    return a + b;")
    result = project.repair([fix], "--", "make", "test")
    assert result.ending == ("proposed", 3)
    assert "only an exit status says so" in result.report
    assert "tests/check.c:5" in result.prompts[0]
    assert "return a - b;" in result.prompts[0], result.prompts[0]
