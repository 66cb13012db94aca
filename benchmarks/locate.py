"""Measure how well `fixit diagnose` finds the faulty function of each redbench case.

python -m benchmarks.locate
"""

import ast
import json
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.arguments import absolute, chosen, parser_for
from benchmarks.bugs import add_case_options, read_cases
from benchmarks.redbench import redbench
from fixit.core.conversation import estimate_tokens
from fixit.proposers.base import Obstacle
from fixit.proposers.model.calls import tools
from fixit.proposers.model.templates import render
from tests.support.project import FIXIT


@dataclass(frozen=True)
class Result:
    place: int | None  # of the faulty function among the suspects
    shown: bool  # every line of its body is in the context
    tokens: int  # of the first prompt, with its instructions and tools


def diagnose(case: redbench.Case, root: Path) -> dict:
    command = [FIXIT, "diagnose", "--repo", root, "--json", "--", *redbench.test_command(case)]
    return json.loads(redbench.run(*command, cwd=root))


def body_lines(source: bytes, name: str) -> set[str]:
    """A function's lines, less its signature and docstring."""
    function = redbench.functions(ast.parse(source))[name]
    statements = function.body[1:] if ast.get_docstring(function) else function.body
    first = statements[0].lineno if statements else function.end_lineno
    lines = source.splitlines()[first - 1 : function.end_lineno]
    return {line.decode(errors="replace") for line in lines if line.strip()}


def prompt_tokens(context: str) -> int:
    offered = json.dumps([asdict(tool) for tool in tools()], separators=(",", ":"))
    return estimate_tokens(render("system", obstacles=list(Obstacle)) + offered + context)


def measure(case: redbench.Case, root: Path, history: bool) -> Result:
    if not root.exists():
        redbench.build(case, root, history)
    found = diagnose(case, root)
    file, name = case["targets"][0]["file"], case["targets"][0]["qualname"]
    suspects = [(suspect["file"], suspect["symbol"]) for suspect in found["suspects"]]
    return Result(
        place=suspects.index((file, name)) + 1 if (file, name) in suspects else None,
        shown=body_lines((root / file).read_bytes(), name) <= set(found["context"].split("\n")),
        tokens=prompt_tokens(found["context"]),
    )


def summarise(results: list[Result]) -> None:
    counts = {
        "ranked first": sum(result.place == 1 for result in results),
        "in the top five": sum(result.place in range(1, 6) for result in results),
        "body in the context": sum(result.shown for result in results),
    }
    for label, count in counts.items():
        print(f"{label:20} {count} of {len(results)} ({count / len(results):.0%})")
    tokens = [result.tokens for result in results]
    print(f"{'first prompt tokens':20} median {statistics.median(tokens):.0f}, most {max(tokens)}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("ids", nargs="*", help="the cases to run; all by default")
    parser.add_argument("--keep", type=absolute, help="build the cases here, and reuse them")
    add_case_options(parser)
    args = parser.parse_args()
    results = []
    for name, case in chosen(read_cases(args.cases), args.ids).items():
        with tempfile.TemporaryDirectory() as scratch:
            result = measure(case, (args.keep or absolute(scratch)) / name, args.history)
        place, shown = result.place or "-", "shown" if result.shown else "NOT SHOWN"
        print(f"{name:30} place {place:>2} {result.tokens:5} tokens  {shown}", flush=True)
        results.append(result)
    summarise(results)


if __name__ == "__main__":
    try:
        main()
    except redbench.Error as problem:
        sys.exit(f"locate: {problem}")
