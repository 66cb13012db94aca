from fixit.languages.base import Language
from fixit.languages.python.ci.toolchain import PythonToolchain
from fixit.languages.python.edits.rows import EDITS
from fixit.languages.python.fixers import FIXERS
from fixit.languages.python.grammar import PythonGrammar
from fixit.languages.python.logs.formats import LOG_FORMATS
from fixit.languages.python.mending.errors import mend
from fixit.languages.python.running.ecosystem import PythonEcosystem
from fixit.languages.python.tampering.inspector import PythonInspector
from fixit.languages.python.upgrades.packaging import PythonPackaging

PYTHON = Language(
    name="python",
    suffixes=(".py", ".pyi"),
    log_formats=LOG_FORMATS,
    grammar=PythonGrammar(),
    inspector=PythonInspector(),
    ecosystem=PythonEcosystem(),
    packaging=PythonPackaging(),
    toolchain=PythonToolchain(),
    edits=EDITS,
    fixers=FIXERS,
    mender=mend,
)
