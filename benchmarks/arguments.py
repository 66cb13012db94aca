"""The command-line arguments that the benchmarks share."""

import argparse
import sys
from pathlib import Path


def parser_for(description):
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def folder_parser(description, *more):
    """For `FOLDER [NAME...]`, with any more positional arguments between the two."""
    parser = parser_for(description)
    parser.add_argument("folder", type=absolute, help="where the cases are built and kept")
    for name in more:
        parser.add_argument(name)
    parser.add_argument("names", nargs="*", metavar="NAME", help="all cases by default")
    return parser


def add_model_options(parser):
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("--base-url", help="of a real model; by default a scripted one answers")
    parser.add_argument("--model", help="named after the case by default")


def absolute(path):
    return Path(path).resolve()


def chosen(cases, names):
    """The part of a table that the names pick, or all of it if there are none."""
    if unknown := set(names) - cases.keys():
        sys.exit(f"There is no case named {', '.join(sorted(unknown))}.")
    return {name: cases[name] for name in names or cases}
