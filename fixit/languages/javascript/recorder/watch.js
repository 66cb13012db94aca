// Watches tests from inside the process that runs them: what they cover, and a hang or a crash.
"use strict";

const vm = require("vm");

const orders = require("./orders");
const { RecordFile } = require("./session");

const { cpuUsage, uptime } = process;
// In a whole run, tests go untraced while tracing has taken more than this.
const FREE_SECONDS = 2;
const SHARE_OF_TIME = 0.25;

let marker, tracer, traced, context;
let spent = 0;

// In processor time, so that a busy machine does not use up the allowance.
function timed(work) {
  const start = cpuUsage();
  work();
  const { user, system } = cpuUsage(start);
  spent += (user + system) / 1e6;
}

// Call it before the project's code loads. V8 has one set of counts, which the project may be using.
function start(measuresCoverage = false, mapFor = null) {
  marker ??= new RecordFile("results");
  const isFree = orders.selection || !(measuresCoverage || process.env.NODE_V8_COVERAGE);
  if (orders.trace && isFree) tracer ??= new (require("./lines").Tracer)(mapFor);
}

// The marker outlives only a test that ends the process, and then names it.
function begin(id) {
  marker.clear();
  marker.write({ type: "started", id });
  const isAffordable = orders.selection || spent < FREE_SECONDS + SHARE_OF_TIME * uptime();
  traced = tracer && isAffordable ? id : null;
  if (traced) timed(() => tracer.take());
}

function end(id) {
  marker.clear();
  if (traced && traced === id) timed(() => tracer.record(id));
  traced = null;
}

// A runner's own timeout cannot stop a loop that never yields. This one can.
function limited(test) {
  if (typeof test !== "function") return test;
  context ??= vm.createContext();
  const options = { timeout: Math.ceil(orders.timeout * 1000), displayErrors: false };
  return new Proxy(test, {
    apply(...call) {
      context.test = () => Reflect.apply(...call);
      return vm.runInContext("test()", context, options);
    },
  });
}

module.exports = { begin, end, limited, start };
