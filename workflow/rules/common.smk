# A task is a benchmark or one of its regimes: arxivmath, mathsticks/visual, ...
# What users read goes to {RESULTS}/{task}/, and what only rules read to {WORK}/{task}/.

import os
import re
import shlex
import sys
from pathlib import Path

SOURCE = Path(workflow.basedir) / "workflow"
if (SOURCE / "matchbox").is_dir():
    # A checkout runs its own code, whichever matchbox is installed.
    sys.path.insert(0, str(SOURCE))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(SOURCE), os.getenv("PYTHONPATH")]))

from matchbox import __version__
from matchbox.config.loading import load_config
from matchbox.core.errors import exit_cleanly
from matchbox.core.files import canonical, write_text
from matchbox.pipeline.fingerprint import fingerprint
from matchbox.pipeline.plan import Plan

# Snakemake's own `config` has lost the line numbers, and has read a model named 1.10 as 1.1.
with exit_cleanly():
    CONFIG = load_config(workflow.config_settings.configfiles, workflow.config_settings.config)
    PLAN = Plan(CONFIG)

RESULTS = CONFIG.results
WORK = PLAN.work
RUN = shlex.join([sys.executable, "-P", str(SOURCE / "scripts")])

# Without its .snakemake folder, Snakemake takes old results to be current whatever the config.
# This input of each branch's first rule is as new as that folder, so then everything is rebuilt.
MEMORY = Path(".snakemake/matchbox")
if not MEMORY.exists():
    write_text(MEMORY, "")


wildcard_constraints:
    task="mathsticks/[a-z]+|[a-z]+",
    regime="[a-z]+",
    name="[^/]+",
    shard=r"\d+",


def stage(script, more=None, **settings):
    """A rule's one param: its slice of the config, and the hash of its code, as JSON.

    One string, because Snakemake compares params as an unordered set of values.
    `more` gives the settings that depend on the wildcards.
    """
    fixed = settings | {"code": fingerprint(SOURCE / "scripts" / f"{script}.py")}
    return lambda wildcards: canonical(fixed | (more(wildcards) if more else {}))


def one_of(names):
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def replies(task, name):
    model = PLAN.models[name]
    if model.baseline:
        return f"{WORK}/{task}/baselines/{name}.jsonl"
    return [f"{WORK}/{task}/replies/{name}/{shard}.jsonl" for shard in range(model.shards)]
