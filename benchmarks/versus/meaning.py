"""Asks a model whether a fix means the same as the maintainers'. It is not told whose fix it is."""

import ast

from benchmarks.redbench import redbench
from benchmarks.versus.meter import post

LABELS = {
    "same": "it behaves as the maintainers' does on every input that matters",
    "sound": "it mends the same cause for all inputs, but differs in details that no test settles",
    "partial": "it mends the tested cause in general, but the maintainers' fix does more",
    "overfit": "it passes the tests and leaves their cause, or breaks something that they miss",
}
QUESTION = """\
This code made tests fail:

{faulty}

The maintainers' fix:

{gold}

Another fix, which passes the same tests:

{patch}

Give a sentence or two on how the other fix differs in behaviour. Then end with one of these words:
{labels}"""


def judge(case, patch, url, model):
    _, red, good = redbench.trees(case)
    question = QUESTION.format(
        faulty="\n\n".join(_source(red[t["file"]], t["qualname"]) for t in case["targets"]),
        gold=redbench.diff(red, good).decode(errors="replace"),
        patch=patch.decode(errors="replace"),
        labels="\n".join(f"{label}: {meaning}" for label, meaning in LABELS.items()),
    )
    response = post(url, {"model": model, "messages": [{"role": "user", "content": question}]})
    answer = response.raise_for_status().json()["choices"][0]["message"]["content"]
    return {"meaning": max(LABELS, key=answer.lower().rfind), "reason": answer}


def _source(file, name):
    return ast.get_source_segment(file.decode(), redbench.functions(ast.parse(file))[name])
