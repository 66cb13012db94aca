// Runs before each of Vitest's test files, in the same worker.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { isChosen } = require("./orders.js");
const { idsIn } = require("./vitest.js");
const watch = require("./watch.js");

// This file lies outside the project, from where `vitest` may not resolve.
const { afterEach, beforeAll, beforeEach, TestRunner } = globalThis.__vitest_index__;
const tasks = process.env.FIXIT_VITEST_RUNNER ? await import(process.env.FIXIT_VITEST_RUNNER) : {};
const { getFn = TestRunner?.getTestFn, setFn = TestRunner?.setTestFn } = tasks;
const worker = globalThis.__vitest_worker__;
let ids;

function skipUnchosen(task) {
  task.tasks?.forEach(skipUnchosen);
  const isIdle = task.tasks
    ? task.tasks.every((child) => child.mode === "skip")
    : !isChosen(ids.get(task));
  if (isIdle) task.mode = "skip";
}

watch.start(worker.config.coverage?.enabled);

beforeAll(() => {
  ids = idsIn(worker.current);
  worker.current.tasks.forEach(skipUnchosen);
  for (const task of [...ids.keys()].filter(({ mode }) => mode === "run")) {
    task.meta.isDue = true;
    setFn?.(task, watch.limited(getFn(task)));
  }
});
beforeEach(({ task }) => watch.begin(ids.get(task)));
afterEach(({ task }) => watch.end(ids.get(task)));
