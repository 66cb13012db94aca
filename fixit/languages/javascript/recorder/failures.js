// Turns whatever a test threw into a message and frames.
"use strict";

const { existsSync } = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");
const { inspect } = require("util");

const { root } = require("./orders");
const { asPath, isOwn, original, shown } = require("./sources");

const LONGEST_MESSAGE = 6000;
const LONGEST_VALUE = 1500;
const MOST_FRAMES = 40;
const COLOUR = /\x1b\[[\d;]*m/g;
const FRAME = /^\s*at (?:async )?(?:(.+?) \()?(.+?):(\d+):(\d+)\)?(?: \{)?$/;
// As Node, esbuild, tsc and Babel name the place of a syntax error.
const MENTION = /([\w./@-]{1,300}\.[cm]?[jt]sx?)(?::|\(|: .*\()(\d+)\b/g;
const TESTING = /\/(@?jest[\w-]*|@?vitest|expect|mocha|chai|fixit-recorder)\//;

function stackFrames(stack) {
  return stack.split("\n").flatMap((row) => {
    const [, name, place, line, column] = FRAME.exec(row) ?? [];
    const file = place && path.resolve(asPath(place)); // Mocha makes them relative
    if (!file || !existsSync(file) || (TESTING.test(file) && !isOwn(file))) return [];
    const isNamed = name && !name.includes("<anonymous>");
    return [
      {
        ...original(file, +line, +column),
        function: isNamed ? name.replace(/^(Object|Module)\.| \[as .*/g, "") : null,
      },
    ];
  });
}

function mentionedFrames(text) {
  const here = `${path.relative(process.cwd(), root) || "."}/`; // the root's own path may hold spaces
  const relative = text
    .split(`${pathToFileURL(root)}/`)
    .join(here)
    .split(`${root}/`)
    .join(here);
  const places = [...relative.matchAll(MENTION)].map((m) => original(path.resolve(m[1]), +m[2]));
  return places.filter(({ file }) => isOwn(file) && existsSync(file)).slice(0, 1);
}

// Outermost first, from the first that is the project's.
function framesOf(stack, text) {
  const frames = stackFrames(stack).slice(0, MOST_FRAMES).reverse();
  const isCompiling = /SyntaxError|Transform failed|PARSE_ERROR|\bTS\d{4}/.test(text);
  const all = isCompiling
    ? [...frames.filter((f) => isOwn(f.file)), ...mentionedFrames(text)]
    : frames;
  const first = all.findIndex((frame) => isOwn(frame.file));
  return first < 0 ? [] : all.slice(first).map((frame) => ({ ...frame, file: shown(frame.file) }));
}

// Assertion libraries shorten the values in a message, or leave them to the reporter.
function comparison(error, text) {
  if (error.code === "ERR_ASSERTION" && error.generatedMessage) return ""; // Node has shown them
  if (error.diff) return `\n\n${error.diff}`;
  if (error.showDiff === false || (error.expected === undefined && error.actual === undefined))
    return "";
  const show = (value) => inspect(value, { depth: 8, breakLength: 100 }).slice(0, LONGEST_VALUE);
  const [expected, actual] = [show(error.expected), show(error.actual)];
  const isSaid = text.includes(`expected ${actual} to `) && text.endsWith(` ${expected}`);
  return isSaid ? "" : `\n\nExpected: ${expected}\nReceived: ${actual}`;
}

function typeOf(error, text) {
  if (error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" || text.includes("Script execution timed out"))
    return "Timeout";
  if (/^(Error: )?(expect\(|assert[.(])/.test(text)) return "AssertionError";
  return error.name ?? /^\w*(Error|Exception)\b/.exec(text)?.[0] ?? "Error";
}

// `thrown` is an error, a runner's copy of one, or any other value.
function describe(thrown, file) {
  const error =
    thrown?.stack || thrown?.message ? thrown : { message: `It threw ${inspect(thrown)}` };
  const stack = String(error.stack ?? "").replace(COLOUR, "");
  const heading = stack
    .split("\n")
    .filter((row) => !/^\s+at /.test(row))
    .join("\n")
    .trim();
  const text = String(error.message ?? heading).replace(COLOUR, "");
  const type = String(typeOf(error, text));
  const frames = framesOf(stack, `${heading}\n${text}`);
  const cause = error.cause?.message ? `\n\nCaused by: ${error.cause.message}` : "";
  const message = text.replace(/^\w*Error: /, "").trim() + comparison(error, text) + cause;
  const line = frames.find((frame) => frame.file === file)?.line ?? null;
  return { error_type: type, message: message.slice(0, LONGEST_MESSAGE), frames, line };
}

module.exports = { describe };
