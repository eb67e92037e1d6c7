from matchbox.models.shortfall import EXIT_INCOMPLETE, summary
from matchbox.models.store.index import ModelFolder
from matchbox.pipeline.run_state import RunState, job_id

STATE = RunState(WORK)
# Read once, before any job can raise them.
RETRY_COUNTS = STATE.retry_counts()


def evaluation(wildcards):
    model, shard = PLAN.models[wildcards.name], int(wildcards.shard)
    return {
        "task": wildcards.task,
        "name": model.name,
        "asked": model.asked,
        "shard": shard,
        "shards": model.shards,
        "retries": RETRY_COUNTS.get(job_id(wildcards.task, model.name, shard)),
        "retirements": ModelFolder(CONFIG.store, model.asked).retirements(),
    }


# The store is not an output: Snakemake deletes outputs before a rerun and after a failure.
rule evaluate:
    input:
        PLAN.requests("{task}"),
    output:
        f"{WORK}/{{task}}/replies/{{name}}/{{shard}}.jsonl",
    threads: 0  # it waits on the network
    resources:
        cpus_per_task=1,
        mem_mb=1000,
        runtime=720,
    params:
        stage("evaluate", evaluation, store=str(CONFIG.store), repeats=CONFIG.repeats),
    shell:
        "{RUN}/evaluate.py --requests {input:q} --work {WORK:q} --output {output:q}"
        " --settings {params:q}"


rule requests:
    """Everything that comes before the first paid call."""
    input:
        list(map(PLAN.requests, PLAN.rows)),
    localrule: True


onstart:
    with exit_cleanly():
        STATE.begin(CONFIG)


onsuccess:
    if shortfalls := STATE.shortfalls():
        print(f"\n{summary(shortfalls)}", file=sys.stderr)
        sys.exit(EXIT_INCOMPLETE)
