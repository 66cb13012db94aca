// What fixit wants of this run, and the ids by which it knows tests.
"use strict";

const path = require("path");

const exchange = path.join(__dirname, "../..");
const orders = require("./orders.json");
const { selection } = orders;
const ids = new Set(selection?.ids);

const isChosen = (id) =>
  !selection || ids.has(id) || selection.prefixes.some((p) => id.startsWith(p));

function isFileChosen(file) {
  const prefix = `${file}::`;
  return isChosen(prefix) || [...ids, ...selection.prefixes].some((id) => id.startsWith(prefix));
}

// Namesakes are numbered in the order in which they are given to the function that this returns.
function namer() {
  const counts = new Map();
  return (file, titles) => {
    const id = [file, ...titles].join("::");
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return counts.get(id) === 1 ? id : `${id} (${counts.get(id)})`;
  };
}

module.exports = { ...orders, exchange, isChosen, isFileChosen, namer };
