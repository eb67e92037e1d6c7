from dataclasses import replace

from matchbox.models.store.keys import ModelFolder
from matchbox.pipeline.turns import lanes


def unscored(task):
    """So that another scoring rule makes no request stale."""
    return replace(PLAN.tasks[task], scoring="")


def asking(wildcards):
    task = unscored(wildcards.task)
    return {
        "task": task,
        "prompt": PLAN.prompts[task.name, wildcards.variant],
        "sources": content_of(PLAN.benchmarks[task.benchmark].sources),
        "code": code_of([task], "items"),
    }


def own_requests(wildcards):
    variants = PLAN.entries[wildcards.benchmark, wildcards.name].variants
    return {task: PLAN.requests(task, variant) for task, variant in variants.items()}


def guessing(wildcards):
    tasks = list(map(unscored, own_requests(wildcards)))
    return {
        "baseline": PLAN.models[wildcards.name].baseline,
        "tasks": tasks,
        "repeats": CONFIG.repeats,
        "code": code_of(tasks, "baselines"),
    }


def buying(model):
    """All that decides which of the store's answers serve a model."""
    return {
        "name": model.name,
        "store": CONFIG.store,
        "work": WORK,
        "asked": [model.asked, model.seed_per_repeat, model.keep_finished],
        "retirements": ModelFolder(CONFIG.store, model.asked).retirements(),
    }


def evaluation(wildcards):
    model = PLAN.models[wildcards.name]
    return buying(model) | {
        "benchmark": wildcards.benchmark,
        "requests": list(own_requests(wildcards).items()),
        "repeats": CONFIG.repeats,
        "shard": int(wildcards.shard),
        "shards": model.shards,
    }


# A model's jobs share its pace, so they take turns, and Snakemake holds back the one that must wait.
LANES = lanes(PLAN)
for lane in set(LANES.values()):
    workflow.register_resource(lane, 1)
# Snakemake's pool has cores + 5 workers however idle they are. This widens it, not the cores in use.
if workflow.resource_settings.cores:
    workflow.resource_settings.cores += min(len(PLAN.entries), 64)

TIME_LIMIT = "" if workflow.is_main_process else "MATCHBOX_RUNTIME_MIN={resources.runtime} "


def takes(lane):
    return lambda wildcards: int(
        LANES.get((wildcards.benchmark, wildcards.name, wildcards.shard)) == lane
    )


rule write_requests:
    input:
        MEMORY,
        lambda wildcards: PLAN.benchmarks[PLAN.tasks[wildcards.task].benchmark].prepared,
    output:
        requests=PLAN.requests("{task}", "{variant}"),
        setup=PLAN.setup("{task}", "{variant}"),
    log:
        f"{LOGS}/write_requests/{{task}}/{{variant}}.log",
    localrule: True
    params:
        stage("write_requests", asking),
    shell:
        command("write_requests", "--requests {output.requests:q} --setup {output.setup:q}")


rule requests:
    """Everything that comes before the first paid call."""
    input:
        [path for model in CONFIG.models for path in PLAN.requests_of(model).values()],
    localrule: True


rule baseline:
    input:
        lambda wildcards: list(own_requests(wildcards).values()),
    output:
        f"{WORK}/{{benchmark}}/baselines/{{name}}.jsonl",
    log:
        f"{LOGS}/baseline/{{benchmark}}/{{name}}.log",
    localrule: True
    params:
        stage("baseline", guessing),
    shell:
        command("baseline", "--output {output:q}")


# The store is not an output: Snakemake deletes outputs before a rerun and after a failure.
rule evaluate:
    input:
        lambda wildcards: list(own_requests(wildcards).values()),
    output:
        f"{WORK}/{{benchmark}}/replies/{{name}}/{{shard}}.jsonl",
    log:
        f"{LOGS}/evaluate/{{benchmark}}/{{name}}/{{shard}}.log",
    threads: 0  # it waits on the network
    resources:
        **{lane: takes(lane) for lane in LANES.values()},
        cpus_per_task=1,
        mem_mb=1000,
        runtime=720,
    params:
        stage("evaluate", evaluation),
    shell:
        TIME_LIMIT + command("evaluate", "--output {output:q}")
