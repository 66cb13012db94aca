"""Jest, Vitest, Mocha and node:test, each run for real in a sandbox."""

import json
import os
from contextlib import ExitStack

import pytest

from fixit.app.languages import runner_for
from fixit.app.project import granted, open_repository
from fixit.core.checks import Status
from fixit.core.command import Command
from fixit.core.settings import Settings
from fixit.core.trees import Change
from fixit.languages.logs.summary import summary_of
from fixit.languages.running.orders import FIRST_SEED, Orders, Selection
from fixit.repair.explain import explained
from fixit.sandbox.backends import open_working
from fixit.workspace.location import locate
from tests.support.files import commit, contents, write_files
from tests.support.model_server import block
from tests.support.project import Project

CALC = """\
interface Pair { a: number; b: number }

export function add(a: number, b: number): number {
  if (a < 0) {
    throw new RangeError("negative");
  }
  return a - b;
}

export function double(x: number): number {
  return x * 2;
}
"""
PLAIN_CALC = "exports.add = (a, b) => a - b;\nexports.double = (x) => x * 2;\n"
SUITE = """\
import assert from "node:assert"; {imports}
import {{ add, double }} from "../src/calc";
describe("calc", () => {{
  it("adds", () => {{
    assert.deepStrictEqual({{ sum: add(2, 3) }}, {{ sum: 5 }});
  }});
  it("doubles", () => {{ assert.equal(double(4), 8); }});
  it("doubles", () => {{ assert.equal(double(0), 0); }});
  it("refuses", () => {{ add(-1, 0); }});
  it.skip("waits", () => {{}});
  it("hangs", () => {{ for (;;) {{}} }});
  describe("set up", () => {{
    {before}(() => {{ throw new Error("no database"); }});
    it("reads", () => {{}});
  }});
  it("comes last", () => {{}});
}});
"""
BROKEN = '{imports}\nimport "../src/broken";\ndescribe("x", () => {{ it("y", () => {{}}); }});\n'
TSCONFIG = {
    "compilerOptions": {"esModuleInterop": True, "isolatedModules": True, "module": "node16"}
}
RUNNERS = {
    "jest": ("jest --bail --watchAll --preset ts-jest", "", "beforeAll"),
    "vitest": (
        "vitest --bail 1 --watch",
        'import { beforeAll, describe, it } from "vitest";',
        "beforeAll",
    ),
    "mocha": ("mocha --bail --watch --require tsx/cjs 'test/*.ts'", "", "before"),
    "node": (
        "NODE_OPTIONS='--import tsx' node --test --test-reporter spec test/*.ts",
        'import { before, describe, it } from "node:test";',
        "before",
    ),
}
FILE = "test/calc.test.ts"


def manifest(test=None, **fields):
    return json.dumps({"scripts": {"test": test} if test else {}} | fields)


def node_test(expression, expected=5):
    return (
        'const { test } = require("node:test"), assert = require("node:assert");\n'
        f'test("adds", () => assert.equal({expression}, {expected}));\n'
    )


class Bench:
    """A project's command in an open sandbox."""

    def __init__(self, stack, root, line, kind):
        self.stack, self.kind = stack, kind
        self.repository = stack.enter_context(open_repository(locate(root)))
        self.tree = self.repository.snapshot()
        self.use(runner_for(self.repository.project(self.tree), Command.from_line(line, ".")))

    def use(self, runner):
        spec = runner.loan.added_to(granted(self.repository, Settings()))
        self.runner, self.sandbox = runner, self.stack.enter_context(open_working(self.kind, spec))

    def run(self, tree=None, *, test_timeout=60, **orders):
        orders = Orders(100, test_timeout, FIRST_SEED, **orders)
        report, self.coverage = self.runner.run(self.sandbox, tree or self.tree, orders)
        return explained(report, self.sandbox.root, ".")

    def edited(self, path, old, new):
        before = self.tree.read(path)
        return self.tree.changed([Change(path, before, before.replace(old.encode(), new.encode()))])


@pytest.fixture
def modules(tools):
    return tools / "node/node_modules"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "my project"


@pytest.fixture
def bench(root, modules, monkeypatch):
    """Unless the test has made its own node_modules, the project has all the runners."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{modules / '.bin'}")
    with ExitStack() as stack:

        def make(files, line="npm test", kind="bubblewrap"):
            commit(root, {".gitignore": "node_modules\ndist\n", "package.json": "{}", **files})
            if not (root / "node_modules").exists():
                (root / "node_modules").symlink_to(modules)
            return Bench(stack, root, line, kind)

        yield make


def lines(footprint, path):
    return {n for n in range(100) if footprint.get(path, 0) >> n & 1}


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_typescript_suite_is_reported_traced_and_chosen_from(bench, runner):
    script, imports, before = RUNNERS[runner]
    project = bench(
        {
            "package.json": manifest(script),
            "tsconfig.json": json.dumps(TSCONFIG),
            "src/calc.ts": CALC,
            "src/broken.ts": "export const a = 1;\nexport const b = (;\n",
            FILE: SUITE.format(imports=imports, before=before),
            "test/broken.test.ts": BROKEN.format(imports=imports),
        }
    )
    report = project.run(trace=True, test_timeout=1)
    calc = f"{FILE}::calc::"
    assert {check.removeprefix(calc): str(s) for check, s in report.results.items()} == {
        "adds": "failed",
        "doubles": "passed",
        "doubles (2)": "passed",
        "refuses": "failed",
        "waits": "skipped",
        "hangs": "failed",
        "set up::reads": "failed",
        "comes last": "passed",
        "test/broken.test.ts": "failed",
    }, report.output[-2000:]
    assert (report.complete, report.exit_status != 0) == (True, True)
    assert report.test_files == ("test/broken.test.ts", FILE)

    wrong, thrown = report.failures[calc + "adds"], report.failures[calc + "refuses"]
    assert (wrong.file, wrong.line, wrong.error_type) == (FILE, 5, "AssertionError")
    assert "-1" in wrong.message and "5" in wrong.message
    assert wrong.message.count("-1") == 1 or runner == "jest"  # which words it twice itself
    assert "-1" in summary_of(wrong.message) or runner != "jest"
    assert thrown.error_type == "RangeError"
    assert [(f.file, f.line) for f in thrown.frames] == [(FILE, 9), ("src/calc.ts", 5)]
    assert report.failures[calc + "hangs"].error_type == "Timeout"
    assert "no database" in report.failures[calc + "set up::reads"].message
    unloadable = report.failures["test/broken.test.ts"]
    assert unloadable.hides == "test/broken.test.ts::"
    assert (unloadable.frames[-1].file, unloadable.frames[-1].line) == ("src/broken.ts", 2)

    ran = lines(project.coverage.failing[calc + "adds"], "src/calc.ts")
    assert ran >= {4, 7} and not ran & {5, 11}

    fixed = project.edited("src/calc.ts", "a - b", "a + b")
    chosen = (calc + "adds", calc + "doubles (2)")
    report = project.run(fixed, selection=Selection(chosen))
    assert report.passed == set(chosen) and not report.having(Status.SKIPPED), report.output
    assert report.complete


SIMPLE = {
    "jest": "",
    "vitest --globals": "",
    "mocha": "",
    "node --test": 'const { it } = require("node:test");',
}


@pytest.mark.parametrize("script", SIMPLE)
def test_a_wrapper_goes_on_past_an_excused_failure(bench, script):
    test = SIMPLE[script] + 'it("flakes", () => { throw new Error("no"); }); it("holds", () => {});'
    project = bench({"test/a.test.js": test}, f"{script} && echo went on")
    report = project.run(excused=("test/a.test.js::flakes",))
    assert report.failed == {"test/a.test.js::flakes"}
    assert (report.exit_status, report.output.split()[-2:]) == (0, ["went", "on"])


@pytest.mark.parametrize("script", ["mocha", "node --test"])
def test_code_that_exits_with_0_fails_its_test(bench, script):
    test = SIMPLE[script] + 'it("leaves", () => process.reallyExit(0)); it("later", () => {});'
    report = bench({"test/a.test.js": test}, script).run()
    assert report.failures["test/a.test.js::leaves"].error_type == "Crash"
    assert not report.complete and not report.passed


@pytest.mark.parametrize("script", ["jest -u", "vitest --globals -u"])
def test_a_snapshot_is_never_written(bench, script):
    test = 'it("shows", () => { expect("new").toMatchInlineSnapshot(`"old"`); });'
    [failure] = bench({"a.test.js": test}, script).run().failures.values()
    assert failure.name == "a.test.js::shows"
    assert "old" in failure.message and "new" in failure.message


@pytest.mark.parametrize(("ci", "passes"), [("", True), ("true", False)])
def test_an_old_snapshot_header_fails_only_where_jest_would_fail(bench, monkeypatch, ci, passes):
    monkeypatch.setenv("CI", ci)
    snapshot = "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`shows 1`] = `1`;\n"
    test = 'it("shows", () => { expect(1).toMatchSnapshot(); });'
    report = bench({"a.test.js": test, "__snapshots__/a.test.js.snap": snapshot}, "jest").run()
    assert (report.passed == {"a.test.js::shows"}) is passes, report.output


def test_a_title_with_the_time_or_a_random_value_is_the_same_in_every_run(bench):
    test = """const now = new Date(), uuid = require("crypto").randomUUID();
    for (const value of [now, now.toISOString(), +now, uuid, Math.random(), 1700000000000])
      it(`takes ${value}`.replace(/ GMT.*/, ""), () => {});"""
    project = bench({"test/a.test.js": test}, "mocha")
    titles = ["*", "* (2)", "* (3)", "* (4)", "* (5)", "1700000000000"]
    ids = [f"test/a.test.js::takes {title}" for title in titles]
    assert list(project.run().results) == ids
    assert project.run(selection=Selection((ids[2],))).passed == {ids[2]}


def test_a_frame_in_a_file_that_nyc_rewrote_has_the_line_of_the_source(bench):
    """The hook does what nyc's does: it moves the code, and adds a source map."""
    hook = """const { _compile } = module.constructor.prototype;
    const map = btoa(JSON.stringify({ version: 3, sources: ["calc.js"], mappings: ";;AAAA" }));
    module.constructor.prototype._compile = function (code, file, ...rest) {
      const moved = `\\n\\n${code}\\n//# sourceMappingURL=data:application/json;base64,${map}`;
      return _compile.call(this, file.endsWith("/calc.js") ? moved : code, file, ...rest);
    };"""
    files = {"hook.js": hook, "calc.js": 'module.exports = () => { throw new Error("no"); };'}
    files["test/a.js"] = 'it("throws", () => require("../calc")());'
    [failure] = bench(files, "NYC_CONFIG={} mocha --require ./hook.js").run().failures.values()
    assert (failure.frames[-1].file, failure.frames[-1].line) == ("calc.js", 1)


def test_vitest_loads_its_configuration_with_aliases_and_jsx(bench):
    config = """export default {
      resolve: { alias: { "@": process.cwd() + "/src" } },
      oxc: { jsx: { runtime: "classic", pragma: "h" } },
      esbuild: { jsxFactory: "h" },
      test: { globals: true },
    };"""
    view = "const h = (tag) => tag;\nexport const view = () => <b />;\n"
    test = 'import { view } from "@/view";\nit("is", () => expect(view()).toBe("i"));\n'
    project = bench(
        {"vitest.config.mjs": config, "src/view.jsx": view, "a.test.js": test}, "vitest"
    )
    assert project.run(trace=True).failures["a.test.js::is"].line == 2
    assert 2 in lines(project.coverage.failing["a.test.js::is"], "src/view.jsx")


@pytest.mark.parametrize("manager", ["pnpm", "yarn"])
def test_a_script_that_sets_node_options_is_still_recorded(bench, manager):
    script = "NODE_OPTIONS=--no-warnings node --test"
    files = {"package.json": manifest(script), "a.test.js": node_test("4")}
    assert bench(files, f"{manager} test").run().failed == {"a.test.js::adds"}


def test_tests_compiled_by_a_pretest_step_are_told_in_the_sources_lines(bench):
    options = {"outDir": "dist", "sourceMap": True, "types": [], "lib": ["es5"]}
    test = """import { add } from "./calc";
    declare function it(title: string, test: () => void): void;
    it("refuses", () => { add(-1, 0); });"""
    project = bench(
        {
            "package.json": manifest(scripts={"pretest": "tsc", "test": "mocha dist/*.test.js"}),
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "src/calc.ts": CALC,
            "src/calc.test.ts": test,
        }
    )
    frames = project.run(trace=True).failures["src/calc.test.ts::refuses"].frames
    assert [(f.file, f.line) for f in frames] == [("src/calc.test.ts", 3), ("src/calc.ts", 5)]
    ran = lines(project.coverage.failing["src/calc.test.ts::refuses"], "src/calc.ts")
    assert 5 in ran and 11 not in ran

    [error] = project.run(project.edited("src/calc.ts", "x * 2", "y * 2")).failures.values()
    assert (error.file, error.line, error.hides) == ("src/calc.ts", 11, "")

    code = 'import { double } from "./src/calc";\nconsole.log(double(21 as number));'
    assert project.runner.probe(project.sandbox, project.tree, code, 60).output == "42\n"


def workspace(root, built):
    """The app imports a library through the library's `dist`, which holds `built`."""
    build = "node --check src/calc.js && mkdir dist && cp src/calc.js dist"
    (root / "node_modules/@my").mkdir(parents=True)
    (root / "node_modules/@my/lib").symlink_to("../../lib")
    write_files(root, {"lib/dist/calc.js": built} if built else {})
    return {
        "package.json": manifest(workspaces=["app", "lib"]),
        "app/package.json": manifest(name="app", dependencies={"@my/lib": "*"}),
        "app/a.test.js": node_test('require("@my/lib").add(2, 3)'),
        "lib/package.json": manifest(name="@my/lib", main="dist/calc.js", scripts={"build": build}),
        "lib/src/calc.js": PLAIN_CALC,
    }


@pytest.mark.parametrize("kind", ["bubblewrap", "none"])
def test_a_siblings_built_folder_follows_the_patch(bench, root, kind):
    project = bench(workspace(root, PLAIN_CALC), "node --test", kind)
    (root / "lib/dist/calc.js").touch()
    before = contents(root)
    assert project.run().failed == {"app/a.test.js::adds"}
    fixed = project.edited("lib/src/calc.js", "a - b", "a + b")
    assert project.run(fixed).passed == {"app/a.test.js::adds"}
    [error] = project.run(project.edited("lib/src/calc.js", "a - b", "a -")).failures.values()
    assert (error.name, error.hides) == ("lib/package.json::build", "")
    assert contents(root) == before


def test_a_built_folder_older_than_its_sources_is_not_believed(bench, root):
    files = workspace(root, PLAIN_CALC.replace("a - b", "a + b"))
    os.utime(root / "lib/dist/calc.js", (1, 1))
    assert bench(files, "node --test").run().failed == {"app/a.test.js::adds"}


def test_a_sibling_that_was_never_built_is_built_once_it_is_missed(bench, root):
    project = bench(workspace(root, None), "node --test")
    project.use(project.runner.with_more_access(project.run()))
    assert project.run().failed == {"app/a.test.js::adds"}


def test_a_tool_that_must_write_in_node_modules_gets_a_copy(bench, root):
    write_files(root, {"node_modules/dependency/index.js": ""})
    cache = 'require("fs").mkdirSync("node_modules/.cache/tool", { recursive: true });'
    project = bench({"a.test.js": cache + node_test("5")}, "node --test")
    project.use(project.runner.with_more_access(project.run()))
    assert project.run().passed == {"a.test.js::adds"}
    assert not (root / "node_modules/.cache").exists()


def test_bare_run_repairs_a_project(root):
    test = node_test('require("./calc").add(2, 3)')
    files = {"package.json": manifest("node --test"), "calc.js": PLAIN_CALC, "a.test.js": test}
    fix = block("calc.js", "exports.add = (a, b) => a - b;", "exports.add = (a, b) => a + b;")
    result = Project(root, files, packages=()).repair([fix], "--proposers", "model")
    assert result.ending == ("fixed", 0), result.stderr
    assert result.json["failing_before"] == ["a.test.js::adds"]
    assert "exports.add = (a, b) => a - b;" in result.prompts[0]
