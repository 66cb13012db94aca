"""Each tool's turn at a red repository. Both give back their patch and their own word on it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks.redbench import redbench
from benchmarks.running import model_options, repair

PEER = "mini-swe-agent==2.4.6"
MOST_STEPS = 30
TASK = """\
CI is red. Fix the cause. The test command is `{command}`, and its output ends:

{log}"""


def fixit(case, root, _peer, url, model):
    options = [*model_options(url, f"openai:{model}"), "--sandbox", "bubblewrap"]
    done = repair(root, options, redbench.test_command(case))
    return done.patch, done.outcome


def mini(case, root, peer, url, model):
    """With its default prompts and the end of the log. It sees no other case and no release."""
    log = Path(f"{root}.log").read_text(errors="replace")[-4000:]
    task = TASK.format(command=shlex.join(redbench.test_command(case)), log=log)
    python = Path(redbench.find_python(case["python"])).parents[1]
    fence = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp"]
    fence += ["--tmpfs", Path.home(), "--tmpfs", root.parent, "--ro-bind", python, python]
    fence += ["--ro-bind", peer, peer, "--bind", root, root]
    settings = ["mini.yaml", f"agent.step_limit={MOST_STEPS}", "environment.timeout=300"]
    command = [peer / "bin/mini", "--yolo", "--exit-immediately", "--agent-class", "default"]
    command += ["--model", f"openai/{model}", "--task", task, *(f"--config={s}" for s in settings)]
    env = {"PATH": os.defpath, "HOME": str(Path.home()), "OPENAI_API_KEY": "none"}
    env |= {"OPENAI_API_BASE": f"{url}/v1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    env |= {
        "MSWEA_CONFIGURED": "1",
        "MSWEA_COST_TRACKING": "ignore_errors",
        "REQUEST_TIMEOUT": "1800",
    }
    done = subprocess.run([*fence, *command], cwd=root, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{case['id']}: mini-swe-agent failed: {done.stderr[-2000:]}")
    redbench.run("git", "add", "--all", cwd=root)
    patch = redbench.run("git", "diff", "--cached", "--binary", cwd=root)
    return patch.encode(errors="surrogateescape"), "submitted"


TOOLS = {"fixit": fixit, "mini": mini}
