// Changes Vitest's configuration once Vitest has worked it out, and records the results.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { isFileChosen, selection } = require("./orders.js");
const { Session } = require("./session.js");
const { testFile } = require("./sources.js");
const { idsIn } = require("./vitest.js");

function chooseFiles(project) {
  const glob = project.globTestFiles.bind(project);
  const chosen = (files) => files.filter((file) => isFileChosen(testFile(file)));
  project.globTestFiles = async (...given) => {
    const found = await glob(...given);
    if (Array.isArray(found)) return chosen(found); // before Vitest 2.1
    return {
      testFiles: chosen(found.testFiles),
      typecheckTestFiles: chosen(found.typecheckTestFiles),
    };
  };
}

function adjust(config) {
  config.bail = 0;
  config.snapshotOptions.updateSnapshot = "none";
  if (selection) config.passWithNoTests = true;
  if (selection) config.coverage.enabled = false;
}

// When a suite's hook fails, the error is the suite's, and the tests that were due count as skipped.
function errorsOf(task) {
  if (!task) return [];
  const own = task.result?.state === "fail" ? task.result.errors : null;
  return own?.length ? own : errorsOf(task.suite ?? (task.file === task ? null : task.file));
}

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    this.session = new Session();
    adjust(vitest.config);
    for (const project of vitest.projects) {
      adjust(project.config);
      if (selection) chooseFiles(project);
      if (!project.config.browser?.enabled)
        project.config.setupFiles.unshift(require.resolve("./vitest-setup.mjs"));
    }
  }

  onTestRunEnd() {
    this.onFinished();
  }

  // Vitest 3 calls both of these, and the versions before and after it call one each.
  onFinished() {
    if (this.isFinished) return;
    this.isFinished = true;
    this.vitest.state.getFiles().forEach((file) => this.record(file));
    const isClean = !this.vitest.state.getUnhandledErrors().length;
    if (this.session.isExcused && isClean) process.exitCode = 0;
    this.session.end();
  }

  record(fileTask) {
    const [file, ids] = [testFile(fileTask.filepath), idsIn(fileTask)];
    this.session.found(file, [...ids.values()]);
    if (!ids.size)
      errorsOf(fileTask)
        .slice(0, 1)
        .forEach((error) => this.session.failToLoad(file, error));
    for (const [task, id] of ids) {
      const state = task.result?.state ?? task.mode;
      const errors =
        state === "fail" || (state !== "pass" && task.meta?.isDue) ? errorsOf(task) : [];
      if (errors.length) errors.forEach((error) => this.session.fail(id, file, error));
      else if (state === "pass") this.session.settle(id, "passed");
      else if (state === "skip" || state === "todo") this.session.settle(id, "skipped");
    }
  }
}
