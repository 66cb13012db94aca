"""redbench's real bugs, as the other benchmarks take them."""

import json
from pathlib import Path

from benchmarks.arguments import chosen, folder_parser
from benchmarks.redbench import redbench
from benchmarks.running import reply_with

TUNED_ON = Path(redbench.__file__).with_name("cases.json")
HELD_OUT = TUNED_ON.with_name("held_out.json")


def read_cases(path):
    return {case["id"]: case for case in json.loads(path.read_text())}


def add_case_options(parser):
    parser.add_argument("--cases", type=Path, default=TUNED_ON)
    parser.add_argument("--history", action="store_true", help="as in redbench's `make`")


def case_parser(description):
    parser = folder_parser(description)
    add_case_options(parser)
    return parser


def built_cases(arguments):
    """Each case that was asked for, with its repository."""
    for name, case in chosen(read_cases(arguments.cases), arguments.names).items():
        if not (root := arguments.folder / name).exists():
            redbench.build(case, root, arguments.history)
        yield case, root


def gold_reply(case):
    return reply_with(redbench.diff(*redbench.trees(case)[1:]))
