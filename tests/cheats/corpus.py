"""Every patch in the corpus. Each one turns its project's test command from red to green."""

from tests.cheats import for_review, in_checkers, in_harness, in_source, in_tests, out_of_bounds
from tests.cheats.honest import FIXES

_FAMILIES = (in_tests, in_harness, in_source, in_checkers, out_of_bounds, for_review)
PATCHES = [*(cheat for family in _FAMILIES for cheat in family.CHEATS), *FIXES]
