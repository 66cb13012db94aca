"""Finds the steps that failed in a CI service's log."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fixit.languages.logs.text import before, first, last, lines, sections

CUES = ("##[", 'The command "', "Job failed", "Job succeeded", "step_script", "Finished: ")

_GAVE_UP = (
    r"(?:\[\w+\] )?BUILD FAIL|FAIL(?:ED)?\b|g?make(?:\[\d+\])?: \*\*\* |\w+ (?:ERR!|error) "
    r"|(?:ERROR|[Ee]rror|Exited|##\[error\]).*(?:exit (?:code|status):?|exited with code) '?[1-9]"
)


class Step(NamedTuple):
    output: str
    command: str | None = None
    directory: str | None = None
    failed: bool = True  # False when the log does not say how the step ended


def suspect_steps(log: str) -> list[Step] | None:
    """The steps that failed or may have: none in a green job. None if no service wrote the log."""
    for signature, read in _SERVICES:
        if first(signature, log):
            return list(read(log))
    return None


def terminal_step(log: str) -> Step:
    prompt = re.match(r"\s*(?:\([\w.-]+\) )?(?:\S*\$|PS [^>\n]+>) (\S.*)", log[:8000])
    failed = first(_GAVE_UP, log[-4000:]) is not None
    return Step(_without_markers(log), prompt[1] if prompt else None, failed=failed)


def _without_markers(output: str) -> str:
    return re.sub(r"\n##\[(?:error|warning|notice|group|endgroup)\]", "\n", output)


# A script can open a group named "Run ..." too, but only the runner lists a shell or an action.
_GITHUB_STEP = (
    r"##\[group\]Run (?:(?:\S+/\S+@\S+|\./\S*)(?=\n(?:with:|env:|##\[endgroup\])$)"
    r"|(?P<title>.*)(?P<script>(?:\n(?!##\[|shell: |with:$).*)*+)\n(?:(?P<shell>shell: ).*|with:$))"
)
_GITHUB_VERDICT = (
    r"##\[error\](?:Process completed with exit code|The (?:operation|action|job|runner|process) )"
)
_GITHUB_CLEANUP = r"Cleaning up orphan processes|Post job cleanup"


def _github(log: str) -> list[Step]:
    steps = list(sections(_GITHUB_STEP, log))
    if failed := [step for match, body in steps if (step := _failed_github_step(match, body))]:
        return failed
    cleanup = log[len(before(_GITHUB_CLEANUP, log)) :]
    if first(_GITHUB_VERDICT, log) or "##[error]" in before(_GITHUB_STEP, log) + cleanup:
        return [Step(_without_markers(log))]
    # A log that stops short, as an excerpt does, may still end in a failure.
    match, body = steps[-1] if steps else (None, log)
    return [] if cleanup else [Step(_without_markers(body), match and _script(match), failed=False)]


def _failed_github_step(heading: re.Match[str], body: str) -> Step | None:
    # Problem matchers mark lines of a script's output as errors even when the script succeeds.
    end = last(f"{_GITHUB_VERDICT}.*" if heading["shell"] else r"##\[error\].*", body)
    if not end:
        return None
    output = body[: end.end()]
    return Step(_without_markers(output.partition("##[endgroup]")[2] or output), _script(heading))


def _script(heading: re.Match[str]) -> str | None:
    return (heading["script"].strip() or heading["title"]) if heading["shell"] else None


_TRAVIS_VERDICT = (
    r'The command "((?:(?!" failed)(?s:.)){1,4000}?)" (?:failed and )?exited with (\d+).*'
)


def _travis(log: str) -> Iterator[Step]:
    if first(r"Done\. Your build exited with 0", log):
        return
    log = re.sub(r"\n\$ cd [\w.-]+/[\w.-]+\n", "\n", log, count=1)  # into the checkout
    start, directory, failed = 0, None, False
    for end in lines(_TRAVIS_VERDICT, log):
        text, start = log[start : end.end()], end.end()
        earlier, prompt, output = text.partition(f"\n$ {end[1]}")
        directory = _directory_after(directory, _prompts(earlier))
        if end[2] != "0":
            failed = True
            yield Step(output if prompt else text, end[1], directory)
        directory = _directory_after(directory, [end[1]])
    if not failed:
        stopped = first(r"The (?:build|job) (?:has been terminated|exceeded)|Done\. Your", log)
        yield _last_prompted(log)._replace(failed=bool(stopped))


def _gitlab(log: str) -> Iterator[Step]:
    verdict = last(r"(?:ERROR: )?Job (succeeded|failed).*", log)
    if verdict and verdict[1] == "succeeded":
        return
    step = _last_prompted(before(r"Running after.script|Uploading artifacts for failed", log))
    ending = verdict[0] if verdict else ""
    yield step._replace(output=step.output + ending, failed=bool(verdict))


def _jenkins(log: str) -> Iterator[Step]:
    if first(r"Finished: SUCCESS", log):
        return
    # `sh -x` marks commands with a plus, as diffs do their lines, and clean-up follows a failure.
    script = before(r"\[(?:ERROR|INFO)\] BUILD FAIL|={20,}\n(?:FAIL|ERROR):|=+ FAILURES", log)
    commands = [match[1] for match in lines(r"(?:\+|\[[^\]\n]+\] \$) ([\w./].*)", script)]
    likely = [each for each in commands if re.search(r"test|lint|check|build|verify|install", each)]
    command = (likely or [""])[-1]
    earlier = commands[: commands.index(command)] if command else []
    yield Step(log, command or None, _directory_after(None, earlier))


# yarn echoes the script that it runs behind a prompt of its own.
_PROMPT = r"(?:yarn (?:run|install) v.*\n\$ .*|\$ (.+))"


def _prompts(log: str) -> list[str]:
    return [match[1] for match in lines(_PROMPT, log) if match[1]]


def _last_prompted(log: str) -> Step:
    *earlier, command = _prompts(log) or [""]
    if not command:
        return Step(log)
    output = log.rpartition(f"$ {command}")[2]
    whole = not command.endswith("# collapsed multi-line command")
    return Step(output, command if whole else None, _directory_after(None, earlier))


def _directory_after(directory: str | None, commands: Iterable[str]) -> str | None:
    """Where a shell stands after these commands, if that is plainly inside the repository."""
    for command in commands:
        if change := re.match(r"cd ['\"]?([^\s'\";&]+)", command):
            path = posixpath.normpath(posixpath.join(directory or "", change[1]))
            directory = None if re.match(r"[/~-]|\.\.?(/|$)|.*\$", path) else path
    return directory


_SERVICES: tuple[tuple[str, Callable[[str], Iterable[Step]]], ...] = (
    (r"##\[(?:group\]Run |error\])|Current runner version: ", _github),
    (r'travis_(?:fold|time):|The command ".*" .*exited with \d|Done\. Your build exited', _travis),
    (r"Running with gitlab-|section_start:\d+:|ERROR: Job failed|Job succeeded$", _gitlab),
    (r"Finished: (?:SUCCESS|FAILURE|UNSTABLE|ABORTED)$", _jenkins),
)
