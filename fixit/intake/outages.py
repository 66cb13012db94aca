"""Failures of the machine, the network or the CI service, which no patch can fix."""

import re

from fixit.languages.logs.text import clipped

_NEAR_THE_END = 20_000  # characters: what ends a step is among the last things that it prints
_STOPPED = (
    r"No space left on device|Disk quota exceeded|ENOSPC: no space",
    r"(?:\d Killed  |^Killed$|signal: killed|OOMKilled|heap out of memory|Cannot allocate memory)",
    r"exceeded the maximum (?:execution time|time limit|log length)|has timed out after \d+ min",
    r"No output has been received in the last|Too long with no output|execution took longer than",
    r"runner has received a shutdown signal|lost communication with the server",
    r"hudson\.remoting\.(?:ChannelClosed|RequestAborted)Exception|[Aa]gent went offline",
    r"Job failed \(system failure\)|Cannot connect to the Docker daemon|Build timed out",
    r"^The (?:operation|job|run) was cancell?ed|Job failed: cancell?ed|^Finished: ABORTED",
    r"(?:exit code|exited with|exit status):? (?:137|143)\b",
)
_NETWORK = (
    r"Connection (?:timed out|reset)|(?:Read|connect|Operation) timed out|Network is unreachable"
    r"|Could not resolve host|Temporary failure (?:in name resolution|resolving)"
    r"|Name or service not known|UnknownHostException|TLS handshake timeout|i/o timeout"
    r"|\b(?:ETIMEDOUT|ECONNRESET|EAI_AGAIN|ENOTFOUND|ESOCKETTIMEDOUT)\b|socket hang up"
    r"|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out|Too Many Requests"
    r"|(?:HTTP [Ee]rror|returned error:|HTTP response:|[Ss]tatus code:?) (?:429|50[0234])\b"
    r"|rate limit exceeded|toomanyrequests|remote end hung up unexpectedly"
)
_MISSING_TOOL = r"^E: (?:Unable to|Sub-process|Package|Failed to fetch)|: (?:command )?not found$"


def stoppage(output: str) -> str | None:
    """The line that says that something outside the step ended it."""
    return next(filter(None, (_last_line_with(sign, output) for sign in _STOPPED)), None)


def network_fault(output: str) -> str | None:
    # A build tool warns of each mirror that it cannot reach, and goes on to the next.
    return _last_line_with(_NETWORK, re.sub(r"\n\[WARN.*", "", output[-_NEAR_THE_END:]))


def missing_tool(output: str) -> str | None:
    """Scripts probe for tools and carry on, so only a step's very last lines count."""
    return _last_line_with(_MISSING_TOOL, "\n".join(output[-_NEAR_THE_END:].splitlines()[-8:]))


def _last_line_with(sign: str, output: str) -> str | None:
    ending = reversed(output[-_NEAR_THE_END:].splitlines())
    pattern = re.compile(sign)
    return next((clipped(line) for line in ending if pattern.search(line)), None)
