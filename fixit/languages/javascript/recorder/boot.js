// Every Node process of a run loads this first. It attaches to whichever test runner then starts.
"use strict";

const Module = require("module");
const path = require("path");

const main = process.argv[1] ?? "";

// These runners may be started as libraries, so they are known by what they load.
function hookLoader() {
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (/(^|\/)jest-config(\/build\/index\.js)?$/.test(request))
      return require("./jest").attach(loaded);
    if (/(^|\/)mocha(\.c?js)?$/.test(request) && loaded?.prototype?.loadFiles) {
      require("./mocha").attach(loaded);
    }
    return loaded;
  };
}

function start() {
  if (/^yarn(pkg|-[\d.]+.*)?(\.c?js)?$/.test(path.basename(main))) {
    // Yarn starts scripts with its own executable. The shim survives their own NODE_OPTIONS.
    process.execPath = path.join(__dirname, "../../bin/node");
  } else if (/^vitest(\.mjs)?$/.test(path.basename(main))) {
    require("./vitest").attach();
  } else if (process.execArgv.includes("--test")) {
    require("./node-test").spareUnchosenFiles();
  } else {
    if (/^_?mocha(\.js)?$/.test(path.basename(main))) {
      process.argv = process.argv.filter((word) => !/^(-w|--watch)$/.test(word));
    }
    // nyc runs a rewritten copy of each file, whose lines only its source map explains.
    if (process.env.NYC_CONFIG) process.setSourceMapsEnabled?.(true);
    hookLoader();
    if (main && !/\/(node_modules|\.yarn)\//.test(main)) require("./node-test").attach(main);
  }
}

// What a test itself starts is its own business, even another test runner.
if (!process.env.FIXIT_IN_SESSION && require("worker_threads").isMainThread) start();
