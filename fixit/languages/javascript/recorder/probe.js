// Runs the script that it is given, which may import the project's TypeScript.
"use strict";

const { spawnSync } = require("child_process");
const { readFileSync, renameSync } = require("fs");
const Module = require("module");

const script = process.argv[2];
const fromProject = Module.createRequire(script);

function installed(name) {
  try {
    return fromProject.resolve(name);
  } catch {
    return null;
  }
}

function runWithCompiler(ts) {
  const compilerOptions = {
    module: "commonjs",
    target: "es2021",
    jsx: "react-jsx",
    esModuleInterop: true,
    inlineSourceMap: true,
  };
  require.extensions[".ts"] = require.extensions[".tsx"] = (module, fileName) => {
    module._compile(
      ts.transpileModule(readFileSync(fileName, "utf8"), { compilerOptions, fileName }).outputText,
      fileName,
    );
  };
  const resolve = Module._resolveFilename;
  Module._resolveFilename = (request, parent, ...rest) => {
    const isFromTypeScript = /\.tsx?$/.test(parent?.filename) && request.startsWith(".");
    return resolve(isFromTypeScript ? request.replace(/\.js$/, "") : request, parent, ...rest);
  };
  process.setSourceMapsEnabled?.(true);
  require(script);
}

function runAs(suffix, ...wrapper) {
  const renamed = script.replace(/\.ts$/, suffix);
  renameSync(script, renamed);
  process.exitCode =
    spawnSync(process.execPath, [...wrapper, renamed], { stdio: "inherit" }).status ?? 1;
}

const code = readFileSync(script, "utf8");
const kind = /^(import|export|await) /m.test(code) ? "m" : "c";
const compiler = installed("typescript") && fromProject("typescript");

if (installed("tsx/cli")) runAs(`.${kind}ts`, installed("tsx/cli"));
else if (compiler?.transpileModule && process.argv[3] === "typescript") runWithCompiler(compiler);
else runAs(`.${kind}js`);
