// Records a run of Mocha. In parallel mode, each worker records the files that it is given.
"use strict";

const path = require("path");

const { isChosen, isFileChosen, namer, selection } = require("./orders");
const { Session } = require("./session");
const { testFile } = require("./sources");
const watch = require("./watch");

const attached = new WeakSet();
const sessions = new WeakMap();

const isDispatcher = (mocha) => mocha.options.parallel && !mocha.isWorker;
const fileOf = (test) => testFile(path.resolve(test.file ?? test.parent.file ?? "."));
const testsIn = (suite) => [...suite.tests, ...suite.suites.flatMap(testsIn)];

// Nothing for a Mocha that a test has made.
function sessionOf(mocha) {
  if (
    !sessions.has(mocha) &&
    !isDispatcher(mocha) &&
    (mocha.isWorker || !process.env.FIXIT_IN_SESSION)
  ) {
    sessions.set(mocha, new Session());
    watch.start();
  }
  return sessions.get(mocha);
}

function prune(suite, isKept) {
  suite.bail(false);
  suite.tests = suite.tests.filter(isKept);
  suite._onlyTests = suite._onlyTests.filter(isKept);
  suite.suites.forEach((inner) => prune(inner, isKept));
}

// Mocha gives up at the first file that does not load. The others' results are wanted too.
async function loadEach(mocha, session, load) {
  const { files, suite } = mocha;
  for (const file of files) {
    mocha.files = [file];
    await load().catch((error) => {
      session.failToLoad(testFile(path.resolve(file)), error);
      if (mocha.isWorker) throw error;
      console.error(error);
      prune(suite, (test) => test.file !== file);
      mocha.ui(mocha.options.ui); // it may have been left inside one of that file's suites
    });
  }
  mocha.files = files;
}

// A hook that fails takes with it the tests that it kept from running, or else those that it ran for.
function victimsOf(hook, settled) {
  const tests = testsIn(hook.parent).filter((test) => !test.isPending());
  const isForEach = /^"(before|after) each"/.test(hook.title);
  const victims = tests.filter(
    (test) => !settled.has(test) || (isForEach && test === hook.ctx.currentTest),
  );
  return victims.length ? victims : tests;
}

function record(runner, session, ids) {
  const settled = new Set();
  const own = (test) => test.retriedTest?.() ?? test;
  const settle = (status) => (test) => {
    settled.add(own(test));
    session.settle(ids.get(own(test)), status);
  };
  runner.on("test", (test) => watch.begin(ids.get(own(test))));
  runner.on("test end", (test) => watch.end(ids.get(own(test))));
  runner.on("suite end", () => watch.end());
  runner.on("pass", settle("passed"));
  runner.on("pending", settle("skipped"));
  runner.on("fail", (failed, error) => {
    const tests = failed.type === "hook" ? victimsOf(failed, settled) : [own(failed)];
    for (const test of tests.filter((each) => ids.has(each))) {
      settled.add(test);
      session.fail(ids.get(test), fileOf(test), error);
    }
  });
  runner.on("end", () => session.end());
}

function prepare(mocha, session) {
  const name = namer();
  const ids = new Map(
    testsIn(mocha.suite).map((test) => [test, name(fileOf(test), test.titlePath())]),
  );
  new Set([...ids.keys()].map(fileOf)).forEach((file) => session.found(file));
  prune(mocha.suite, (test) => isChosen(ids.get(test)));
  for (const test of testsIn(mocha.suite)) test.fn = watch.limited(test.fn);
  return ids;
}

function attach(Mocha) {
  if (attached.has(Mocha)) return;
  attached.add(Mocha);
  const { loadFilesAsync, run } = Mocha.prototype;

  Mocha.prototype.loadFilesAsync = function (...given) {
    const [session, load] = [sessionOf(this), () => loadFilesAsync.apply(this, given)];
    return session ? loadEach(this, session, load) : load();
  };

  Mocha.prototype.run = function (done) {
    this.options.bail = false;
    if (selection) this.options.failZero = false;
    if (isDispatcher(this))
      this.files = this.files.filter((file) => isFileChosen(testFile(path.resolve(file))));
    const session = sessionOf(this);
    if (!session) return run.call(this, done);
    if (!this._lazyLoadFiles) this.loadFiles();
    const ids = prepare(this, session);
    const count = (failures) => (session.isExcused ? 0 : failures || session.failed.size);
    const runner = run.call(this, (result) => done?.(this.isWorker ? result : count(result)));
    record(runner, session, ids);
    return runner;
  };
}

module.exports = { attach };
