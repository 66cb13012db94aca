// Adds the reporter to Vitest's arguments, and names Vitest's tests.
"use strict";

const { promises, realpathSync } = require("fs");
const { createRequire, syncBuiltinESMExports } = require("module");

const { namer } = require("./orders");
const { testFile } = require("./sources");

const UNWANTED = /^(-w|--watch(=true)?|-u|--update(=\w+)?|--run)$/;

// Vite bundles its configuration in node_modules. It looks for another place only on EACCES.
function excuseReadOnlyFolders() {
  const { mkdir } = promises;
  promises.mkdir = (folder, ...rest) =>
    String(folder).endsWith("/.vite-temp")
      ? Promise.reject(Object.assign(new Error(`${folder} is read-only`), { code: "EACCES" }))
      : mkdir(folder, ...rest);
  syncBuiltinESMExports();
}

// From Vitest's own folder. Nothing, where this version has no such file.
function locate(request) {
  try {
    return createRequire(realpathSync(process.argv[1])).resolve(request);
  } catch {
    return "";
  }
}

function attach() {
  const given = process.argv.splice(2).filter((word) => !UNWANTED.test(word));
  if (/^(watch|dev)$/.test(given[0])) given[0] = "run";
  const added = ["--run", `--reporter=${require.resolve("./vitest-reporter.mjs")}`];
  if (!given.some((word) => word.startsWith("--reporter"))) added.push("--reporter=default");
  const manifest = locate("vitest/package.json");
  if (manifest && parseInt(require(manifest).version) >= 5) added.push("--no-fsModuleCache"); // kept in node_modules
  given.splice(given.includes("--") ? given.indexOf("--") : given.length, 0, ...added);
  process.argv.push(...given);
  excuseReadOnlyFolders();
  process.env.FIXIT_VITEST_RUNNER = locate("@vitest/runner"); // for the set-up file
}

// The id of each test in a file's task.
function idsIn(fileTask) {
  const [ids, name, file] = [new Map(), namer(), testFile(fileTask.filepath)];
  const visit = (task, titles) => {
    if (task.tasks) task.tasks.forEach((child) => visit(child, [...titles, child.name]));
    else ids.set(task, name(file, titles));
  };
  visit(fileTask, []);
  return ids;
}

module.exports = { attach, idsIn };
