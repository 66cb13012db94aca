"""Turns a model's replies into rounds. Given the same replies, it does the same things."""

import re
from collections.abc import Generator, Iterator

from fixit.core.conversation import Ending, Model, Prompt, Reply
from fixit.core.errors import ContextOverflow, ModelError
from fixit.core.outcome import Outcome
from fixit.core.redaction import Redactor
from fixit.core.trees import Tree
from fixit.proposers.base import Candidate, Misfire, Obstacle, Surrender, Task
from fixit.proposers.edits.applying import apply
from fixit.proposers.edits.edit import EditError
from fixit.proposers.edits.parsing import parse
from fixit.proposers.model.dialogue import Dialogue
from fixit.proposers.model.ladder import Ladder
from fixit.proposers.model.templates import render
from fixit.proposers.model.toolbox import Toolbox
from fixit.symbols.index import SymbolIndex

ORIGIN = "model"
MOST_TOOL_TURNS = 6
_ROUNDS_IN_A_RUT = 3

_UNUSABLE = {
    Ending.CUT_OFF: "The reply was cut off.\nThink less, and quote only the lines that change.",
    Ending.REFUSED: "The reply was a refusal.",
}
_STOP_LINE = re.compile(
    rf"(?:^[ *`]*stop|\b(?-i:STOP))[ *`:]+({'|'.join(Obstacle)})\b[ *`:-]*(.*)", re.M | re.S | re.I
)
_LAST_TURN = "Now give an edit or stop, with no more tool calls."


class ModelProposer:
    def __init__(self, ladder: Ladder, index: SymbolIndex, redact: Redactor) -> None:
        self.ladder = ladder
        self._index = index
        self._redact = redact

    def propose(
        self, task: Task, lane: str = "", first_rung: int = 0
    ) -> Iterator[Candidate | Misfire | Surrender]:
        """Each conversation opens with a summary of what the earlier ones tried."""
        *cheaper, strongest = self.ladder.models
        for model in cheaper[first_rung:]:
            try:
                yield from self._converse(model, task, lane, patience=1)
            except ContextOverflow:
                continue
            except ModelError:
                self.ladder.models = [each for each in self.ladder.models if each is not model]
        while not (
            surrender := (yield from self._converse(strongest, task, lane, _ROUNDS_IN_A_RUT))
        ):
            pass
        yield surrender

    def _converse(
        self, model: Model, task: Task, lane: str, patience: int
    ) -> Generator[Candidate | Misfire, None, Surrender | None]:
        """Until it gives up, or this many rounds in a row bring no progress."""
        dialogue = Dialogue(model, self.ladder, task, self._index, self._redact, lane)
        toolbox, setbacks = Toolbox(task, self._index, self._redact), 0
        while setbacks < patience:
            reply = _browse(dialogue, toolbox, task.tree)
            try:
                proposal = self._proposal(reply, task.tree)
            except EditError as error:
                yield Misfire(ORIGIN, str(error).partition("\n")[0])
                correction = render("correction", problem=str(error))
                dialogue.tell(Prompt(correction, toolbox.answers(reply.calls)))
                setbacks += 1
                continue
            if isinstance(proposal, Surrender):
                return proposal
            yield proposal
            assert task.feedback, "the loop judges each candidate before it asks for another"
            # Calls that came with an edit are answered now, about the code as the trial left it.
            dialogue.report(proposal, task.feedback, toolbox.answers(reply.calls))
            setbacks = 0 if task.feedback.applied else setbacks + 1
        return None

    def _proposal(self, reply: Reply, tree: Tree) -> Candidate | Surrender:
        if reply.ending in _UNUSABLE:
            raise EditError(_UNUSABLE[reply.ending])
        parsed = parse(reply.text, tree.entries)
        stop = _surrender_in(parsed.prose)
        if parsed.edits:
            ceiling = Outcome.PROPOSED if stop else Outcome.FIXED  # its own author doubts it
            changes = apply(parsed.edits, tree, self._redact)
            return Candidate(tree, changes, ORIGIN, parsed.prose, ceiling)
        if stop:
            return stop
        if reply.calls:
            raise EditError(f"{MOST_TOOL_TURNS} turns of tool calls led to no edit.")
        raise EditError("The reply held no edit." if parsed.prose else "The reply was empty.")


def _browse(dialogue: Dialogue, toolbox: Toolbox, tree: Tree) -> Reply:
    """Answer tool calls until a reply holds something else, or the round has had its share."""
    reply = dialogue.ask()
    for turn in range(1, MOST_TOOL_TURNS + 1):
        if not reply.calls or _surrender_in(reply.text) or _tries_an_edit(reply, tree):
            break
        warning = _LAST_TURN if turn == MOST_TOOL_TURNS else ""
        dialogue.tell(Prompt(warning, toolbox.answers(reply.calls)))
        reply = dialogue.ask()
    return reply


def _tries_an_edit(reply: Reply, tree: Tree) -> bool:
    try:
        return bool(parse(reply.text, tree.entries).edits)
    except EditError:
        return True


def _surrender_in(prose: str) -> Surrender | None:
    line = _STOP_LINE.search(prose)
    if line is None or line[2].startswith("|"):  # the instructions, quoted
        return None
    reason = line[2].strip(" *`\n") or prose[: line.start()].strip()
    return Surrender(ORIGIN, Obstacle(line[1].lower()), reason)
