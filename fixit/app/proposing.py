"""Lines up the sources of patches, cheapest first."""

import os

from fixit.core.conversation import Model
from fixit.core.events import Started
from fixit.core.redaction import Redactor
from fixit.core.settings import Settings
from fixit.models.providers import connect_all, resolve
from fixit.proposers.base import Proposer
from fixit.proposers.exact.proposer import ExactProposer
from fixit.proposers.fixers.proposer import FixerProposer, Tidied
from fixit.proposers.model.ladder import Ladder
from fixit.proposers.model.proposer import ModelProposer
from fixit.proposers.model.together import Together
from fixit.proposers.precedent import PrecedentProposer
from fixit.proposers.search.proposer import SearchProposer
from fixit.repair.metering import Meter, MeteredModel
from fixit.runs.journal import Journal
from fixit.runs.story import Story
from fixit.symbols.index import SymbolIndex


def model_of(settings: Settings) -> str | None:
    spec = resolve(settings.model, settings.base_url, os.environ)
    return spec if "model" in settings.proposers else None


def choose_proposers(
    start: Started, index: SymbolIndex, journal: Journal, redact: Redactor
) -> list[Proposer]:
    settings, spec = start.settings, model_of(start.settings)
    chosen: list[Proposer] = []
    if "fixers" in settings.proposers:
        chosen += [FixerProposer(index), Tidied(ExactProposer(may_doubt=not spec), index)]
        chosen.append(PrecedentProposer(start.earlier.fixes))
    if spec:
        ladder = _ladder(spec, Meter(settings, journal, redact))
        chosen.append(Tidied(Together(ModelProposer(ladder, index, redact)), index))
    elif "search" in settings.proposers:
        seconds = min(settings.search_seconds, settings.max_minutes * 60)
        chosen.append(SearchProposer(index, journal, seconds))
    return chosen


def _ladder(spec: str, meter: Meter) -> Ladder:
    models = connect_all(spec, meter.settings.base_url, os.environ)
    models[0].preload()
    metered: list[Model] = [MeteredModel(each, meter, each is models[-1]) for each in models]
    return Ladder(metered, Story(meter.journal.entries).hints)
