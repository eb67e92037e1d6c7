rule write_requests:
    """Write what a model is sent for each item of one task, under one prompt."""
    input:
        marker=METADATA_MARKER,
        prepared=lambda wildcards: benchmark_of(wildcards).prepared,
        pictures=lambda wildcards: benchmark_of(wildcards).pictures,
    output:
        requests="<results>/work/{task}/requests/{variant}.jsonl",
        setup="<results>/work/{task}/requests/{variant}.json",
    log:
        "<results>/work/logs/write_requests/{task}/{variant}.log",
    localrule: True
    conda:
        "../../envs/jobs.yaml"
    params:
        settings=as_json(request_settings),
        code=code(
            "benchmarks/*.py",
            "benchmarks/{package}",
            "graders",
            "config",
            "scoring/__init__.py",
            "scoring/provenance.py",
            "data/published.json",
            without=GRADING,
        ),
        receipt=receipt("write_requests"),
    shell:
        script("write_requests", "--requests {output.requests:q} --setup {output.setup:q}")


rule requests:
    """A target: everything that comes before the first paid call."""
    input:
        [path for model in CONFIG.models for path in PLAN.requests_of(model).values()],
    localrule: True


rule baseline:
    """Let a program answer one benchmark's requests."""
    input:
        requests=lambda wildcards: list(request_files(wildcards).values()),
    output:
        replies="<results>/work/{benchmark}/baselines/{name}.jsonl",
    log:
        "<results>/work/logs/baseline/{benchmark}/{name}.log",
    localrule: True
    conda:
        "../../envs/jobs.yaml"
    params:
        settings=as_json(baseline_settings),
        code=code("benchmarks/*.py", "benchmarks/{package}", "graders", "config"),
        receipt=receipt("baseline"),
    shell:
        script("baseline", "--output {output.replies:q}")


rule evaluate:
    """Get one model's replies to one benchmark: from the store, or else by buying them.

    The store is no output, since Snakemake deletes outputs before a rerun and after a failure.
    """
    input:
        requests=lambda wildcards: list(request_files(wildcards).values()),
        prepared=items_to_grade,
    output:
        replies="<results>/work/{benchmark}/replies/{name}/{shard}.jsonl",
    log:
        "<results>/work/logs/evaluate/{benchmark}/{name}/{shard}.log",
    conda:
        "../../envs/jobs.yaml"
    threads: 0  # it waits on the network
    resources:
        **model_resources(),
        cpus_per_task=1,
        mem_mb=1000,
        runtime=720,
    params:
        settings=as_json(evaluate_settings),
        code=code(
            "models",
            "config",
            "pipeline/asking.py",
            "pipeline/conversation_job.py",
            "pipeline/run_state.py",
        ),
        receipt=receipt("evaluate"),
    shell:
        calling_script("evaluate", "--output {output.replies:q}")
