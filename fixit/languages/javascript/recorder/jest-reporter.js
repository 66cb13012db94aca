// Records Jest's results.
"use strict";

const { namer } = require("./orders");
const { Session } = require("./session");
const { testFile } = require("./sources");

module.exports = class Reporter {
  onRunStart() {
    this.session = new Session();
  }

  onTestResult(_, { testFilePath, testResults, testExecError, failureMessage }) {
    const [file, name] = [testFile(testFilePath), namer()];
    this.session.found(file);
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const id = name(file, [...ancestorTitles, title]);
      if (status === "failed") this.session.fail(id, file, { stack: failureMessages.join("\n\n") });
      else this.session.settle(id, status === "passed" ? status : "skipped");
    }
    if (testExecError) {
      const { message, stack } = testExecError;
      this.session.failToLoad(file, {
        stack: stack?.includes(message) ? stack : `${message || failureMessage}\n${stack ?? ""}`,
      });
    }
  }

  onRunComplete(_, results) {
    if (this.session.isExcused)
      Object.assign(results, { numFailedTests: 0, numFailedTestSuites: 0 });
    this.session.end(!results.wasInterrupted);
  }
};
