// What fixit wants of this run, and the ids by which it knows tests.
"use strict";

const { existsSync, readFileSync } = require("fs");
const path = require("path");

const exchange = path.join(__dirname, "../..");
const orders = require("./orders.json");
const { selection } = orders;
const ids = new Set(selection?.ids);

// What a title may get from the clock or from chance: a time, a UUID, `Math.random()`.
const FLEETING = new RegExp(
  [
    /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?/,
    /\w{3},? (\w{3} \d\d|\d\d \w{3}) \d{4} \d\d:\d\d:\d\d/,
    /\b(1[5-9]|20)\d{8}(\d{3})?\b/,
    /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /\b0\.\d{12,}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

const isChosen = (id) =>
  !selection || ids.has(id) || selection.prefixes.some((p) => id.startsWith(p));

function isFileChosen(file) {
  const prefix = `${file}::`;
  return isChosen(prefix) || [...ids, ...selection.prefixes].some((id) => id.startsWith(prefix));
}

// A test has to have the same id in every run. A value that its file spells out is a constant.
function lasting(title, file) {
  const source = path.resolve(orders.root, file);
  const isConstant = (value) => existsSync(source) && readFileSync(source).includes(value);
  return String(title).replace(FLEETING, (value) => (isConstant(value) ? value : "*"));
}

// Namesakes are numbered in the order in which they are given to the function that this returns.
function namer() {
  const counts = new Map();
  return (file, titles) => {
    const id = [file, ...titles.map((title) => lasting(title, file))].join("::");
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return counts.get(id) === 1 ? id : `${id} (${counts.get(id)})`;
  };
}

module.exports = { ...orders, exchange, isChosen, isFileChosen, namer };
