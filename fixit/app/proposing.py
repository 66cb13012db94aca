"""Lines up the sources of patches, cheapest first."""

import os

from fixit.core.conversation import Model
from fixit.core.events import Attempted, Started, Verdict
from fixit.core.redaction import Redactor
from fixit.core.settings import Settings
from fixit.models.providers import connect_all, resolve
from fixit.proposers.base import Feedback, Proposer
from fixit.proposers.exact.proposer import ExactProposer
from fixit.proposers.fixers.proposer import FixerProposer, Tidied
from fixit.proposers.model.ladder import Ladder
from fixit.proposers.model.proposer import ModelProposer
from fixit.proposers.model.together import Together
from fixit.proposers.precedent import PrecedentProposer
from fixit.proposers.search.proposer import SearchProposer
from fixit.repair.metering import Meter, MeteredModel
from fixit.runs.journal import Journal
from fixit.runs.recollection import precedents
from fixit.runs.story import Story
from fixit.symbols.index import SymbolIndex


def model_of(settings: Settings) -> str | None:
    spec = resolve(settings.model, settings.base_url, os.environ)
    return spec if "model" in settings.proposers else None


def choose_proposers(
    start: Started, index: SymbolIndex, journal: Journal, redact: Redactor
) -> list[Proposer]:
    settings, spec = start.settings, model_of(start.settings)
    earlier = Story(journal.entries).before_reopening
    model = spec and ModelProposer(_ladder(spec, Meter(settings, journal), redact), index, redact)
    chosen: list[Proposer] = []
    if "fixers" in settings.proposers:
        chosen += [FixerProposer(index), Tidied(ExactProposer(may_doubt=not spec), index)]
        chosen.append(PrecedentProposer(start.earlier.fixes))
    if earlier:
        chosen.append(PrecedentProposer(precedents("before the hint", earlier)))
    if model:
        chosen.append(Tidied(Together(model, journal), index))
    elif "search" in settings.proposers:
        seconds = min(settings.search_seconds, settings.max_minutes * 60)
        chosen.append(SearchProposer(index, journal, seconds))
    return chosen


def _ladder(spec: str, meter: Meter, redact: Redactor) -> Ladder:
    models = connect_all(spec, meter.settings.base_url, os.environ)
    models[0].preload()
    metered: list[Model] = [MeteredModel(m, meter, redact, m is models[-1]) for m in models]
    story = Story(meter.journal.entries)
    earlier = story.before_reopening.all(Attempted) if story.before_reopening else []
    failed = (each for each in earlier if each.rationale and each.verdict is not Verdict.BETTER)
    return Ladder(metered, story.hints, [(a.rationale, Feedback(False, a.reason)) for a in failed])
