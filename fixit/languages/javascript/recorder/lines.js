// The lines that each test ran, from V8's block coverage.
"use strict";

const inspector = require("inspector");

const { RecordFile } = require("./session");
const { MARK, asPath, isOwn, mapOf, shown } = require("./sources");

// Each word of a script, with its offset and the line of the repository that it came from.
function wordsOf(file, text) {
  const map = mapOf(file, text);
  const code = map ? text.slice(0, text.lastIndexOf(MARK)) : text;
  const words = [];
  let [line, lineStart] = [0, 0];
  for (const { 0: word, index: offset } of code.matchAll(/[\w$]+|\n/g)) {
    if (word === "\n") [line, lineStart] = [line + 1, offset + 1];
    else if (!map) words.push({ offset, file, line: line + 1 });
    else {
      const entry = map.entries.findEntry(line, offset - lineStart);
      if (entry.generatedLine === line && entry.originalSource && isOwn(entry.originalSource)) {
        words.push({ offset, file: entry.originalSource, line: entry.originalLine + 1 });
      }
    }
  }
  return words;
}

function firstFrom(words, offset) {
  let [low, high] = [0, words.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (words[middle].offset < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

// V8 lists a range before those inside it, so the innermost has the last word.
function wordsThatRan(words, functions) {
  const ran = new Uint8Array(words.length);
  for (const { startOffset, endOffset, count } of functions.flatMap((each) => each.ranges)) {
    ran.fill(count ? 1 : 0, firstFrom(words, startOffset), firstFrom(words, endOffset));
  }
  return words.filter((_, index) => ran[index]);
}

function asMask(lines) {
  return [...lines].reduce((mask, line) => mask | (1n << BigInt(line)), 0n).toString(16);
}

class Tracer {
  // Only code that is compiled after this is counted by block. `mapFor` gives the source map of a
  // file, as JSON, where the runner keeps it out of the script.
  constructor(mapFor) {
    this.mapFor = mapFor;
    this.records = new RecordFile("lines");
    this.words = new Map();
    this.inspector = new inspector.Session();
    this.inspector.connect();
    this.ask("Debugger.enable");
    this.ask("Debugger.setSkipAllPauses", { skip: true });
    this.ask("Profiler.enable");
    this.ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  // A session in the same thread answers at once.
  ask(method, parameters) {
    let answer;
    this.inspector.post(method, parameters, (_, result) => (answer = result));
    return answer;
  }

  // What has run since the last call.
  take() {
    return this.ask("Profiler.takePreciseCoverage")?.result ?? [];
  }

  record(id) {
    const lines = new Map();
    for (const script of this.take().filter(({ url }) => isOwn(asPath(url)))) {
      for (const { file, line } of wordsThatRan(this.wordsIn(script), script.functions)) {
        lines.set(file, (lines.get(file) ?? new Set()).add(line));
      }
    }
    const masks = [...lines].map(([file, numbers]) => [shown(file), asMask(numbers)]);
    this.records.write({ id, lines: Object.fromEntries(masks) });
  }

  wordsIn({ scriptId, url }) {
    if (!this.words.has(scriptId)) {
      const text = this.ask("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
      const map = this.mapFor?.(asPath(url));
      const inline = map ? `${MARK}data:;base64,${Buffer.from(map).toString("base64")}` : "";
      this.words.set(scriptId, wordsOf(asPath(url), text + inline));
    }
    return this.words.get(scriptId);
  }
}

module.exports = { Tracer };
