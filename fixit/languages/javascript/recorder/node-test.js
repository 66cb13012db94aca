// Records node:test from inside the process of each test file.
//
// A reporter would clash with the command's own, and could neither choose tests nor trace them.
// The tests themselves are async resources, which is how their class is reached.
"use strict";

const { createHook } = require("async_hooks");
const { ChildProcess } = require("child_process");
const { existsSync } = require("fs");
const path = require("path");

const orders = require("./orders");
const { Session } = require("./session");
const { testFile } = require("./sources");
const watch = require("./watch");

const CANCELLED = ["subtestsFailed", "cancelledByParent", "parentAlreadyFinished"];

const isSuite = (test) => test.constructor.name === "Suite";
const isTest = (test) => test.parent && test.constructor.name === "Test";
const titlesOf = (test) => (test.parent ? [...titlesOf(test.parent), test.name] : []);
const unwrapped = (error) =>
  error?.code === "ERR_TEST_FAILURE" && error.cause ? unwrapped(error.cause) : error;

// A cancelled test failed because something around it did.
function causeOf(test) {
  const isOwn = test.error && !CANCELLED.includes(test.error.failureType);
  return isOwn ? unwrapped(test.error) : test.parent && causeOf(test.parent);
}

// Subtests are declared as their parent runs, so a test is chosen with all that is inside it.
function isWanted(id) {
  const within = (other) => other.startsWith(`${id}::`);
  return (
    orders.isChosen(id) || [...orders.selection.ids, ...orders.selection.prefixes].some(within)
  );
}

function record(Test, file, session) {
  const [ids, name] = [new Map(), orders.namer()];
  const idOf = (test) => ids.get(test) ?? ids.set(test, name(file, titlesOf(test))).get(test);
  const isOutermost = (test) => isTest(test) && !isTest(test.parent);
  const { run, postRun } = Test;

  Test.run = function (...given) {
    if (isOutermost(this) && !isWanted(idOf(this))) Object.assign(this, { fn() {}, skipped: true });
    if (!isTest(this) || this.skipped) return run.apply(this, given);
    this.fn = watch.limited(this.fn);
    this.timeout ??= Math.ceil(orders.timeout * 1000);
    watch.begin(idOf(this));
    return run.apply(this, given);
  };

  Test.postRun = function (...given) {
    const isExcused = isTest(this) && orders.excused.includes(idOf(this));
    if (isTest(this)) watch.end(idOf(this)); // the next test starts inside postRun
    if (isExcused) excuse(this);
    const result = postRun.apply(this, given);
    if (isTest(this) && !isExcused) settle(this, idOf(this));
    else if (isSuite(this) && this.error?.failureType !== "subtestsFailed" && !this.passed)
      failSuite(this);
    return result;
  };

  function excuse(test) {
    settle(test, idOf(test));
    Object.assign(test, { passed: true, error: null });
  }

  function settle(test, id) {
    if (test.skipped || test.isTodo) session.settle(id, "skipped");
    else if (test.passed) session.settle(id, "passed");
    else if (test.error?.failureType !== "subtestsFailed")
      session.fail(id, file, causeOf(test) ?? test.error);
  }

  // Its body or one of its hooks threw.
  function failSuite(suite) {
    const id = idOf(suite);
    const isTold = [...session.failed].some((failed) => failed.startsWith(`${id}::`));
    if (!isTold) session.fail(id, file, causeOf(suite) ?? suite.error, `${id}::`);
  }
}

function whenTestsAppear(then) {
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      hook.disable();
      then(Object.getPrototypeOf(resource));
    },
  }).enable();
}

function open(file) {
  const session = new Session();
  let uncaught;
  Error.stackTraceLimit = 50;
  watch.start();
  session.found(file);
  process.on("uncaughtExceptionMonitor", (error) => (uncaught ??= error));
  process.on("exit", (status) => {
    if (uncaught && status && !session.failed.size) session.failToLoad(file, uncaught);
    session.end();
  });
  return session;
}

// `node --test` starts a process for each file, and starting Node costs more than most tests.
function spareUnchosenFiles() {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const file = path.resolve(options.args.at(-1));
    const isTestFile = options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    const isIdle = isTestFile && existsSync(file) && !orders.isFileChosen(testFile(file));
    return spawn.call(this, isIdle ? { ...options, file: "true", args: ["true"] } : options);
  };
}

function attach(main) {
  const file = testFile(main);
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  if (isChild && !orders.isFileChosen(file)) process.exit(0);
  const session = isChild && open(file);
  whenTestsAppear((Test) => record(Test, file, session || open(file)));
}

module.exports = { attach, spareUnchosenFiles };
