// Changes Jest's configuration once Jest has worked it out.
"use strict";

const { mkdirSync } = require("fs");
const { createRequire } = require("module");
const { homedir } = require("os");

const { cache, inCi, selection } = require("./orders");

const FOR_EVERY_RUN = {
  bail: 0,
  ci: true,
  updateSnapshot: "none",
  watch: false,
  watchAll: false,
  watchman: false,
};
const FOR_A_SELECTION = {
  collectCoverage: false,
  passWithNoTests: true,
  testSequencer: require.resolve("./jest-sequencer"),
};

const circusVersion = (runner) =>
  /\/jest-circus\//.test(runner)
    ? parseInt(createRequire(runner)("jest-circus/package.json").version)
    : 0;

function adjust({ globalConfig, configs, ...rest }, argv) {
  process.env.FIXIT_IN_SESSION = "1";
  if (cache) mkdirSync(`${homedir()}/${cache}`, { recursive: true });
  const reporters = [
    ...(globalConfig.reporters ?? [["default", {}]]),
    [require.resolve("./jest-reporter"), {}],
  ];
  const withRunner = (config) => ({
    ...config,
    ...(cache && { cacheDirectory: `${homedir()}/${cache}` }),
    renewsLinks: !inCi && !argv.ci && circusVersion(config.testRunner) >= 30,
    testRunner: require.resolve("./jest-runner"),
    wrappedTestRunner: config.testRunner,
  });
  return {
    ...rest,
    globalConfig: {
      ...globalConfig,
      ...FOR_EVERY_RUN,
      ...(selection && FOR_A_SELECTION),
      reporters,
    },
    configs: configs.map(withRunner),
  };
}

// Takes the exports of `jest-config`, which cannot be changed, and gives a copy.
function attach(exported) {
  if (!exported.readConfigs) return exported;
  async function readConfigs(argv, ...rest) {
    Object.assign(argv, { watch: false, watchAll: false }); // with these, Jest sets no exit status
    return adjust(await exported.readConfigs(argv, ...rest), argv);
  }
  return { __esModule: true, ...exported, readConfigs };
}

module.exports = { attach };
