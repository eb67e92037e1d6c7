PUBLISHED = SOURCE.parent / "data" / "published.json"
PUZZLE_TASKS = [task for task in PLAN.rows if task.startswith("mathsticks/")]
AUDITED = bool(PUZZLE_TASKS) and CONFIG.mathsticks.source == "release"


def row_files(task, suffix):
    return [f"{RESULTS}/{task}/{name}{suffix}" for name in PLAN.rows[task]]


rule leaderboard:
    input:
        scores=lambda wildcards: row_files(wildcards.task, ".score.json"),
        records=lambda wildcards: row_files(wildcards.task, ".json"),
        published=PUBLISHED,
    output:
        json=f"{RESULTS}/{{task}}/leaderboard.json",
        markdown=f"{RESULTS}/{{task}}/leaderboard.md",
    wildcard_constraints:
        task=one_of(PLAN.rows),
    localrule: True
    params:
        stage("leaderboard"),
    shell:
        "{RUN}/leaderboard.py --scores {input.scores:q} --records {input.records:q}"
        " --published {input.published:q} --json {output.json:q} --markdown {output.markdown:q}"


if AUDITED:

    rule audit:
        input:
            bench=BENCH,
            records=[
                f"{RESULTS}/{task}/{name}.json"
                for task in PUZZLE_TASKS
                for name, row in PLAN.rows[task].items()
                if row["kind"] != "baseline"
            ],
        output:
            json=f"{RESULTS}/mathsticks/audit.json",
            markdown=f"{RESULTS}/mathsticks/audit.md",
        localrule: True
        params:
            stage("audit"),
        shell:
            "{RUN}/audit.py --bench {input.bench:q} --records {input.records:q}"
            " --json {output.json:q} --markdown {output.markdown:q}"


rule report:
    input:
        leaderboards=[f"{RESULTS}/{task}/leaderboard.json" for task in PLAN.rows],
        records=[path for task in PLAN.rows for path in row_files(task, ".json")],
        pictures=PICTURES if PUZZLE_TASKS else [],
        audit=rules.audit.output.json if AUDITED else [],
        published=PUBLISHED,
    output:
        multiext(f"{RESULTS}/leaderboard", ".md", ".svg"),
        multiext(f"{RESULTS}/items", ".csv", ".parquet"),
        f"{RESULTS}/report.html",
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        stage("report", tasks=list(PLAN.rows), audited=AUDITED),
    shell:
        "{RUN}/report.py --folder {RESULTS:q} --published {input.published:q} --settings {params:q}"
