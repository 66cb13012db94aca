// Leads from the code that ran back to the repository's files and lines.
"use strict";

const { existsSync, readFileSync } = require("fs");
const { SourceMap } = require("module");
const path = require("path");
const { fileURLToPath } = require("url");

const { root } = require("./orders");

const MARK = "\n//# sourceMappingURL=";

const asPath = (place) =>
  place.startsWith("file://") ? fileURLToPath(place) : place.replace(/\?.*/, "");
const isOwn = (file) =>
  file.startsWith(`${root}/`) && !/\/(node_modules|\.yarn)\//.test(file.slice(root.length));
const shown = (file) => (isOwn(file) ? file.slice(root.length + 1) : file);

function readMap(file, link) {
  if (link.startsWith("data:")) return [file, Buffer.from(link.split("base64,")[1], "base64")];
  const beside = path.resolve(path.dirname(file), decodeURI(link));
  return [beside, readFileSync(beside)];
}

// Tools name a source from the map's folder or from the project's, or by its bare name.
function resolveSource(source, sourceRoot, mapFile) {
  const named = asPath(source ?? "").replace(/^webpack:\/\/[^/]*\//, "");
  const candidates = [
    path.resolve(path.dirname(mapFile), sourceRoot || ".", named),
    path.resolve(named),
    path.join(path.dirname(mapFile), path.basename(named)),
  ];
  return candidates.find((candidate) => existsSync(candidate)) ?? candidates[0];
}

// The source map that this text ends in, with absolute sources, if it has one that can be read.
function mapOf(file, text) {
  const at = text.lastIndexOf(MARK);
  if (at < 0) return null;
  try {
    const [mapFile, content] = readMap(file, /\S*/.exec(text.slice(at + MARK.length))[0]);
    const payload = JSON.parse(content);
    const sources = payload.sources.map((source) =>
      resolveSource(source, payload.sourceRoot, mapFile),
    );
    return { sources, entries: new SourceMap({ ...payload, sources }) };
  } catch {
    return null;
  }
}

const mapsOnDisk = new Map();

function mapOnDisk(file) {
  if (!mapsOnDisk.has(file)) {
    const isScript = isOwn(file) && /\.[cm]?js$/.test(file) && existsSync(file);
    mapsOnDisk.set(file, isScript ? mapOf(file, readFileSync(file, "utf8")) : null);
  }
  return mapsOnDisk.get(file);
}

// A place in a compiled file, as the place that it was compiled from. Lines and columns start at 1.
function original(file, line, column = 1) {
  const entry = mapOnDisk(file)?.entries.findEntry(line - 1, column - 1);
  return entry?.originalSource
    ? { file: entry.originalSource, line: entry.originalLine + 1 }
    : { file, line };
}

// The path by which ids name a test file.
function testFile(file) {
  const sources = mapOnDisk(file)?.sources ?? [];
  return path.relative(root, sources.length === 1 && isOwn(sources[0]) ? sources[0] : file);
}

module.exports = { MARK, asPath, isOwn, mapOf, original, shown, testFile };
