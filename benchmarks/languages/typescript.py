"""Bugs in TypeScript packages."""

from functools import partial

from benchmarks.languages import npm
from benchmarks.languages.cases import Case
from benchmarks.languages.npm import Setup

_CACHE = ("@apollo/utils.keyvaluecache", "4.0.0")
_PG = ("pg-protocol", "1.16.1")
_ZOD = ("zod", "3.25.76", "src/v3/types.ts")
_SETUPS = {
    _CACHE[0]: Setup(
        # The test that is left out allows 10 ms, and so fails on a busy machine.
        {"test": "jest --testNamePattern '^(?!.*can expire)'"},
        {"jest": "29.7.0", "ts-jest": "29.4.16", "typescript": "5.9.3", "ts-expect": "1.3.0"},
        {"jest": {"preset": "ts-jest"}},
        {"module": "commonjs", "isolatedModules": True},
        without=("dist", "src/__tests__/tsconfig.json"),
    ),
    _PG[0]: Setup(
        {"pretest": "tsc", "test": "mocha 'dist/*.test.js'"},
        {
            "mocha": "11.7.5",
            "typescript": "5.9.3",
            "@types/mocha": "10.0.10",
            "@types/node": "16.18.126",
        },
        compiler={"module": "commonjs", "outDir": "dist", "sourceMap": True},
        without=("dist", "esm"),
    ),
    # Only the tests of version 3's main types, which keeps the suite quick.
    _ZOD[0]: Setup(
        {"test": "vitest --no-isolate tests/string tests/number tests/array tests/object.test"},
        {"vitest": "3.2.4", "vite": "6.4.1"},
        {"exports": {"./v3": "./src/v3/index.ts"}},
        without=("v3", "v4*", "index.*", "src/v4*", "src/index.ts", "src/v3/benchmarks"),
    ),
}
_LRU, _PREFIXING = "src/InMemoryLRUCache.ts", "src/PrefixingKeyValueCache.ts"
_PARSER, _READER, _WRITER = "src/parser.ts", "src/buffer-reader.ts", "src/buffer-writer.ts"

CASES = (
    # Fixes that were released, taken out again:
    Case("ts-cache-options", *_CACHE, _LRU, "InMemoryLRUCache.set", "...options, ttl", "ttl"),
    Case("ts-pg-oid", *_PG, _PARSER, "parseParameterDescriptionMessage", ".uint32", ".int32"),
    Case("ts-pg-formats", *_PG, "src/serializer.ts", "bind", "  writer.addInt16(1)\n", ""),
    # Seeded:
    Case("ts-cache-delete", *_CACHE, _PREFIXING, "delete", "delete(this.prefix + ", "delete("),
    Case("ts-cache-prefix", *_CACHE, _PREFIXING, "constructor", 'prefix = ""', "prefix = prefix"),
    Case("ts-pg-cstring", *_PG, _READER, "BufferReader.cstring", "end - 1", "end"),
    Case("ts-pg-int16", *_PG, _WRITER, "Writer.addInt16", "num >>> 0", "num >>> 1"),
    Case("ts-pg-bytes", *_PG, _READER, "BufferReader.bytes", "offset + length", "offset + 1"),
    Case("ts-zod-step", *_ZOD, "floatSafeRemainder", "valDecCount > step", "valDecCount < step"),
    Case("ts-zod-ip", *_ZOD, "isValidIP", '"v6" || !version', '"v6" && !version'),
    Case("ts-zod-seconds", *_ZOD, "timeRegexSource", '? "+" : "?"', '? "?" : "+"'),
)

COMMAND, fetch, prepare = npm.COMMAND, npm.fetch, partial(npm.prepare, _SETUPS)
