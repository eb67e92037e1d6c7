rule leaderboard:
    """Rank one task's rows."""
    input:
        scores=lambda wildcards: PLAN.row_files(wildcards.task, ".score.json"),
        records=lambda wildcards: PLAN.row_files(wildcards.task, ".json"),
    output:
        json="<results>/{task}/leaderboard.json",
        markdown=report(
            "<results>/{task}/leaderboard.md", category="Leaderboards", labels={"task": "{task}"}
        ),
    log:
        "<results>/work/logs/leaderboard/{task}.log",
    localrule: True
    conda:
        "../../envs/jobs.yaml"
    params:
        settings=as_json(lambda wildcards: {}),
        code=code(
            "report/*.py",
            "report/tables",
            "scoring",
            "benchmarks/*.py",
            "graders",
            "models",
            "config",
        ),
        receipt=receipt("leaderboard"),
    shell:
        script(
            "leaderboard",
            "--scores {input.scores:q} --records {input.records:q}"
            " --json {output.json:q} --markdown {output.markdown:q}",
        )


rule tables:
    """Write the tables of all tasks. <results>/paper/ is no output: users' files there must stay."""
    input:
        leaderboards=expand("<results>/{task}/leaderboard.json", task=PLAN.tasks),
        records=all_rows(".json"),
        appendices=all_of_benchmarks("appendices"),
    output:
        markdown=report("<results>/leaderboard.md", category="Leaderboards", labels={"task": "all"}),
        figure=report(
            "<results>/leaderboard.svg", category="Figures", labels={"figure": "leaderboard"}
        ),
        csv="<results>/items.csv",
        parquet="<results>/items.parquet",
    log:
        "<results>/work/logs/tables.log",
    conda:
        "../../envs/jobs.yaml"
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        settings=as_json(tables_settings),
        code=code("report", "scoring", "benchmarks", "graders", "models", "config"),
        receipt=receipt("tables"),
    shell:
        script("tables")


rule figures:
    """Gather the figures of <results>/paper/ for `snakemake --report`."""
    input:
        figure="<results>/leaderboard.svg",
    output:
        folder=report(
            directory("<results>/work/figures"),
            patterns=["{figure}.svg"],
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        "<results>/work/logs/figures.log",
    localrule: True
    conda:
        "../../envs/jobs.yaml"
    params:
        settings=as_json(lambda wildcards: {"paper": CONFIG.results / "paper"}),
        code=code(),
        receipt=receipt("figures"),
    shell:
        script("figures", "--output {output.folder:q}")


rule report:
    """Write the page on which every number leads to its answers."""
    input:
        leaderboards=expand("<results>/{task}/leaderboard.json", task=PLAN.tasks),
        records=all_rows(".json"),
        appendices=all_of_benchmarks("appendices"),
        prepared=all_of_benchmarks("prepared"),
        pictures=all_of_benchmarks("pictures"),
    output:
        page=report(
            "<results>/report.html",
            category="Leaderboards",
            labels={"task": "all, with every answer"},
        ),
    log:
        "<results>/work/logs/report.log",
    conda:
        "../../envs/jobs.yaml"
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        settings=as_json(report_settings),
        code=code("report", "scoring", "benchmarks", "graders", "models", "config"),
        receipt=receipt("report"),
    shell:
        script("report")
