// Runs before each of Vitest's test files, in the same worker.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { isChosen } = require("./orders.js");
const { idsIn } = require("./vitest.js");
const watch = require("./watch.js");

// This file lies outside the project, from where `vitest` may not resolve.
const { afterEach, beforeAll, beforeEach, TestRunner } = globalThis.__vitest_index__;
const worker = globalThis.__vitest_worker__;
let ids;

function skipUnchosen(task) {
  task.tasks?.forEach(skipUnchosen);
  const isIdle = task.tasks
    ? task.tasks.every((child) => child.mode === "skip")
    : !isChosen(ids.get(task));
  if (isIdle) task.mode = "skip";
}

// The class is public from Vitest 4.1. Before that, a test's function has to be replaced.
const { FIXIT_VITEST_RUNNER: older } = process.env;
const functions = !TestRunner && older ? await import(older) : null;
if (TestRunner)
  TestRunner.prototype.runTask = (task) => watch.limited(TestRunner.getTestFn(task))();

watch.start(
  worker.config.coverage?.enabled,
  (file) => globalThis.__vitest_worker__.evaluatedModules?.getModuleById(file)?.meta?.sourceMap,
);

beforeAll(() => {
  ids = idsIn(worker.current);
  worker.current.tasks.forEach(skipUnchosen);
  for (const task of [...ids.keys()].filter(({ mode }) => mode === "run")) {
    task.meta.isDue = true;
    functions?.setFn(task, watch.limited(functions.getFn(task)));
  }
});
beforeEach(({ task }) => watch.begin(ids.get(task)));
afterEach(({ task }) => watch.end(ids.get(task)));
