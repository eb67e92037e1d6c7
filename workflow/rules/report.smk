APPENDICES = [path for benchmark in PLAN.benchmarks.values() for path in benchmark.appendices]
REPORTED = [
    *(f"{RESULTS}/{task}/leaderboard.json" for task in PLAN.tasks),
    *(path for task in PLAN.tasks for path in PLAN.row_files(task, ".json")),
    *APPENDICES,
]
PREPARED = [path for benchmark in PLAN.benchmarks.values() for path in benchmark.prepared]


def reporting(**more):
    return lambda wildcards: more | {
        "folder": RESULTS,
        "tasks": list(PLAN.tasks.values()),
        "comparisons": [found.comparison for found in PLAN.benchmarks.values() if found.comparison],
        "appendices": APPENDICES,
    }


rule leaderboard:
    input:
        scores=lambda wildcards: PLAN.row_files(wildcards.task, ".score.json"),
        records=lambda wildcards: PLAN.row_files(wildcards.task, ".json"),
    output:
        json=f"{RESULTS}/{{task}}/leaderboard.json",
        markdown=f"{RESULTS}/{{task}}/leaderboard.md",
    log:
        f"{LOGS}/leaderboard/{{task}}.log",
    localrule: True
    params:
        stage("leaderboard"),
    shell:
        command(
            "leaderboard",
            "--scores {input.scores:q} --records {input.records:q}"
            " --json {output.json:q} --markdown {output.markdown:q}",
        )


rule tables:
    input:
        REPORTED,
    output:
        multiext(f"{RESULTS}/leaderboard", ".md", ".svg"),
        multiext(f"{RESULTS}/items", ".csv", ".parquet"),
    log:
        f"{LOGS}/tables.log",
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        stage("tables", reporting(columns=list(PLAN.columns().items()))),
    shell:
        command("tables")


rule report:
    input:
        REPORTED,
        PREPARED,
    output:
        f"{RESULTS}/report.html",
    log:
        f"{LOGS}/report.log",
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        stage("report", reporting(code=code_of(PLAN.tasks.values(), "views", "grading"))),
    shell:
        command("report")
