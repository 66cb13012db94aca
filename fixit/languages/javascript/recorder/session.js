// Writes the records that `fixit/languages/running/records.py` reads.
"use strict";

// Taken now, since tests replace these.
const { ftruncateSync, openSync, writeSync } = require("fs");
const { stringify } = JSON;
const { bigint: now } = process.hrtime;

const { describe } = require("./failures");
const orders = require("./orders");

class RecordFile {
  constructor(folder) {
    this.descriptor = openSync(
      `${orders.exchange}/${folder}/${String(now()).padStart(24, "0")}-${process.pid}`,
      "a",
    );
  }

  write(record) {
    const wellFormed = (_, value) =>
      typeof value === "string" ? Buffer.from(value).toString() : value;
    writeSync(this.descriptor, `${stringify(record, wellFormed)}\n`);
  }

  clear() {
    ftruncateSync(this.descriptor);
  }
}

class Session {
  constructor() {
    process.env.FIXIT_IN_SESSION = "1";
    this.records = new RecordFile("results");
    this.records.write({ type: "session", environment: null });
    this.failed = new Set();
  }

  found(file, ids = []) {
    this.records.write({ type: "found", ids: ids.filter(orders.isChosen), files: [file] });
  }

  settle(id, status) {
    if (status !== "skipped" || orders.isChosen(id))
      this.records.write({ type: "result", id, status });
  }

  fail(id, file, error, hides = null) {
    this.failed.add(id);
    this.records.write({
      type: "failed",
      failure: { name: id, file, hides, ...describe(error, file) },
    });
  }

  failToLoad(file, error) {
    this.fail(file, file, error, `${file}::`);
  }

  get isExcused() {
    return this.failed.size > 0 && [...this.failed].every((id) => orders.excused.includes(id));
  }

  end(complete = true) {
    this.records.write({ type: "end", complete, intrusions: [] });
  }
}

module.exports = { RecordFile, Session };
