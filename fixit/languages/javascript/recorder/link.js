// Makes a node_modules folder out of links to one that was installed somewhere else.
// A workspace's package is linked as it was, so that it leads to this tree and not to that one.
"use strict";

const fs = require("fs");
const path = require("path");

const [installedRoot, ...folders] = process.argv.slice(2);

function link(from, to) {
  fs.mkdirSync(to, { recursive: true });
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    const leadsTo = entry.isSymbolicLink() ? path.resolve(from, fs.readlinkSync(source)) : source;
    const inside = path.relative(installedRoot, leadsTo);
    if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) link(source, target);
    else if (/^\.(cache|tmp|vite)/.test(entry.name)) continue;
    else fs.symlinkSync(entry.isSymbolicLink() ? path.resolve(inside) : source, target);
  }
}

for (const folder of folders.filter((each) => fs.existsSync(path.join(installedRoot, each)))) {
  fs.rmSync(folder, { force: true, recursive: true });
  link(path.join(installedRoot, folder), folder);
}
