from fixit.languages.python.logs.checkers import CHECKERS
from fixit.languages.python.logs.installers import INSTALLERS
from fixit.languages.python.logs.pre_commit import PRE_COMMIT
from fixit.languages.python.logs.pytest import PYTEST
from fixit.languages.python.logs.pytest_aborts import KILLED, USAGE
from fixit.languages.python.logs.traceback import CRASH
from fixit.languages.python.logs.unittest import UNITTEST

LOG_FORMATS = (PYTEST, UNITTEST, CHECKERS, PRE_COMMIT, INSTALLERS, CRASH, KILLED, USAGE)
