// Runs one of Jest's test files, and listens to jest-circus as it does.
"use strict";

const { existsSync, readFileSync, writeFileSync } = require("fs");
const path = require("path");

const { isChosen, namer } = require("./orders");
const { testFile } = require("./sources");
const watch = require("./watch");

function* testsIn(block, titles = []) {
  for (const child of block.children) {
    if (child.children) yield* testsIn(child, [...titles, child.name]);
    else yield [child, [...titles, child.name]];
  }
}

function listener(file) {
  const [ids, name] = [new Map(), namer()];
  return (event, state) => {
    if (event.name === "run_start") {
      for (const [test, titles] of testsIn(state.rootDescribeBlock)) {
        ids.set(test, name(file, titles));
        test.fn = watch.limited(test.fn);
        if (!isChosen(ids.get(test))) test.mode = "skip";
      }
    } else if (event.name === "test_start" && event.test.mode !== "skip")
      watch.begin(ids.get(event.test));
    else if (/^test_(done|skip|todo)$/.test(event.name)) watch.end(ids.get(event.test));
  };
}

// Jest 30 renews the link at the top of a snapshot file, but refuses the file if it may not write.
function renewLink(testPath) {
  const file = `${path.dirname(testPath)}/__snapshots__/${path.basename(testPath)}.snap`;
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  const [oldLink] = /(?<=^\/\/ Jest Snapshot v1, )https:\/\/goo\.gl\/\w+/.exec(text) ?? [];
  if (oldLink) writeFileSync(file, text.replace(oldLink, "https://jestjs.io/docs/snapshot-testing"));
}

module.exports = (globalConfig, config, environment, runtime, testPath, ...rest) => {
  watch.start(globalConfig.collectCoverage && globalConfig.coverageProvider === "v8");
  if (config.renewsLinks) renewLink(testPath);
  const listen = listener(testFile(testPath));
  const handle = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    listen(event, state);
    return handle?.(event, state);
  };
  const runner = require(config.wrappedTestRunner);
  return (runner.default ?? runner)(globalConfig, config, environment, runtime, testPath, ...rest);
};
