"""Bugs in JavaScript packages."""

from functools import partial

from benchmarks.languages import npm
from benchmarks.languages.cases import Case
from benchmarks.languages.npm import Setup

_MERGE = ("@fastify/merge-json-schemas", "1.0.0", "lib/resolvers.js")
_TYPES = ("fast-content-type-parse", "4.0.1", "index.js")
_ZEN = ("zen-observable", "0.10.0", "src/Observable.js")
_ROUTER, _BEFORE = ("find-my-way", "9.11.0"), {"earlier": "9.0.0"}
_SETUPS = {
    # Only the tests of constraints, which keeps the suite quick.
    _ROUTER[0]: Setup({"test": "node --test test/constraint*.js test/host*.js"}, {"rfdc": "1.4.1"}),
    _MERGE[0]: Setup({"test": "node --test"}),
    _TYPES[0]: Setup({"test": "node --test"}),
    _ZEN[0]: Setup(
        {"test": "mocha --recursive"}, {"mocha": "10.8.2"}, {"type": "module"}, without=("lib",)
    ),
}

CASES = (
    Case("js-router-host", *_ROUTER, "lib/strategies/accept-host.js", "HostStorage", **_BEFORE),
    Case("js-router-async", *_ROUTER, "lib/constrainer.js", "deriveAsyncConstraints", **_BEFORE),
    Case("js-merge-multiple", *_MERGE, "commonMultiple", "multiple / scale", "multiple"),
    Case("js-merge-union", *_MERGE, "arraysUnion", "!union.includes(value)", "!union.length"),
    Case("js-merge-hybrid", *_MERGE, "hybridArraysIntersection", "length === 1", "length >= 1"),
    Case("js-types-escape", *_TYPES, "unescapeQuotedPairs", "start = ++index", "start = index++"),
    Case("js-types-case", *_TYPES, "parseHeader", "type.toLowerCase()", "type"),
    Case("js-zen-seed", *_ZEN, "Observable.reduce", "let acc = seed", "let acc = 0"),
    Case("js-zen-filter", *_ZEN, "Observable.filter", "!fn(value)", "fn(value)"),
    Case("js-zen-map", *_ZEN, "Observable.map", "value = fn(value)", "fn(value)"),
    Case("js-zen-close", *_ZEN, "closeSubscription", "_state = 'closed'", "_state = 'ready'"),
)

COMMAND, fetch, prepare = npm.COMMAND, npm.fetch, partial(npm.prepare, _SETUPS)
