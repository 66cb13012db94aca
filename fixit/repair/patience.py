"""How long the tests may take, as learnt from the unpatched suite."""

from fixit.core.checks import Report
from fixit.core.settings import Settings
from fixit.languages.running.orders import FIRST_SEED, Orders, Selection

# A patch that hangs is cut off at this many times what the unpatched tests took, plus the slack.
_FACTOR, _SLACK_SECONDS = 5, 30
_SECONDS_A_TEST = 2


class Patience:
    def __init__(self, settings: Settings) -> None:
        self.for_a_test = settings.test_timeout
        self._for_a_run = max(settings.max_minutes * 60, settings.test_timeout)

    def learn_from(self, baseline: Report) -> None:
        if not baseline.complete or any(f.hides is not None for f in baseline.failures.values()):
            return  # the suite's real time is still unknown
        hung = sum(failure.error_type == "Timeout" for failure in baseline.failures.values())
        usual = _FACTOR * max(0, baseline.seconds - hung * self.for_a_test) + _SLACK_SECONDS
        if self.for_a_test <= Settings().test_timeout:  # whoever raised it has slow tests
            self.for_a_test = min(self.for_a_test, usual)
        # Tests that fail early take longer once they pass.
        once_fixed = len(baseline.failures) * _SECONDS_A_TEST
        self._for_a_run = usual + self.for_a_test * (1 + hung) + once_fixed

    def orders(self, chosen: Selection | None = None, seed: int = 0, trace: bool = False) -> Orders:
        return Orders(self._for_a_run, self.for_a_test, FIRST_SEED + seed, chosen, trace)
