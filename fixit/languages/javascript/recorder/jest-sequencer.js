// Leaves Jest only the files that hold a chosen test.
"use strict";

const { isFileChosen } = require("./orders");
const { testFile } = require("./sources");

module.exports = class ChosenFiles {
  sort(files) {
    return files.filter((file) => isFileChosen(testFile(file.path)));
  }

  shard(files) {
    return files;
  }

  cacheResults() {}
};
