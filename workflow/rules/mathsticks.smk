from matchbox.benchmarks.mathsticks.release import contents as release

STICKS = CONFIG.mathsticks
BENCH = f"{RESULTS}/mathsticks/bench.jsonl"
SUBSET = f"{RESULTS}/mathsticks/subset.jsonl"
PICTURES = f"{RESULTS}/mathsticks/image"


def puzzle_scoring(wildcards):
    return {
        "scoring": "transcription" if wildcards.regime == "read" else STICKS.scoring,
        "row": PLAN.rows[f"mathsticks/{wildcards.regime}"][wildcards.name],
    }


if STICKS.source == "generated":

    rule generate:
        input:
            MEMORY,
        output:
            f"{RESULTS}/mathsticks/puzzles.parquet",
        resources:
            mem_mb=1000,
            runtime=10,
        params:
            stage("generate"),
        shell:
            "{RUN}/generate.py --output {output:q}"

    rule sample_pool:
        input:
            rules.generate.output,
        output:
            BENCH,
        localrule: True
        params:
            stage("sample_pool", seed=STICKS.seed, pool_per_level=STICKS.pool_per_level),
        shell:
            "{RUN}/sample_pool.py --puzzles {input:q} --output {output:q} --settings {params:q}"

    rule render:
        input:
            SUBSET,
        output:
            directory(PICTURES),
        localrule: True
        params:
            stage("render"),
        shell:
            "{RUN}/render.py --subset {input:q} --output {output:q}"

else:

    rule release_pool:
        input:
            MEMORY,
            bench=PLAN.release / release.POOL,
        output:
            BENCH,
        localrule: True
        params:
            stage("release_pool"),
        shell:
            "{RUN}/release_pool.py --bench {input.bench:q} --output {output:q}"

    rule release_pictures:
        input:
            SUBSET,
        output:
            directory(PICTURES),
        localrule: True
        params:
            code=stage("release_pictures"),
            pictures=lambda wildcards: str(PLAN.release / "image"),
        shell:
            "{RUN}/release_pictures.py --subset {input:q} --pictures {params.pictures:q}"
            " --output {output:q}"


rule select_puzzles:
    input:
        BENCH,
    output:
        SUBSET,
    localrule: True
    params:
        stage(
            "select_puzzles",
            source=STICKS.source,
            seed=STICKS.seed,
            per_level=STICKS.per_level,
            limit=CONFIG.limit,
        ),
    shell:
        "{RUN}/select_puzzles.py --pool {input:q} --output {output:q} --settings {params:q}"


rule puzzle_requests:
    input:
        subset=SUBSET,
        pictures=PICTURES,
    output:
        requests=PLAN.requests("mathsticks/{regime}"),
        task=f"{WORK}/mathsticks/{{regime}}/task.json",
    localrule: True
    params:
        stage(
            "puzzle_requests",
            lambda wildcards: {"regime": wildcards.regime, **PLAN.templates[wildcards.regime]},
            source=STICKS.source,
        ),
    shell:
        "{RUN}/puzzle_requests.py --subset {input.subset:q} --pictures {input.pictures:q}"
        " --requests {output.requests:q} --task {output.task:q} --settings {params:q}"


rule puzzle_baseline:
    input:
        rules.puzzle_requests.output.requests,
    output:
        f"{WORK}/mathsticks/{{regime}}/baselines/{{name}}.jsonl",
    localrule: True
    params:
        stage(
            "puzzle_baseline",
            lambda wildcards: {
                "regime": wildcards.regime,
                "baseline": PLAN.models[wildcards.name].baseline,
            },
            seed=STICKS.seed,
            repeats=CONFIG.repeats,
        ),
    shell:
        "{RUN}/puzzle_baseline.py --requests {input:q} --output {output:q} --settings {params:q}"


rule score_puzzles:
    input:
        subset=SUBSET,
        task=rules.puzzle_requests.output.task,
        replies=lambda wildcards: replies(f"mathsticks/{wildcards.regime}", wildcards.name),
    output:
        records=f"{RESULTS}/mathsticks/{{regime}}/{{name}}.json",
        score=f"{RESULTS}/mathsticks/{{regime}}/{{name}}.score.json",
    wildcard_constraints:
        name=one_of(PLAN.models),
    localrule: True
    params:
        stage("score_puzzles", puzzle_scoring, repeats=CONFIG.repeats, version=__version__),
    shell:
        "{RUN}/score_puzzles.py --subset {input.subset:q} --task {input.task:q}"
        " --replies {input.replies:q} --records {output.records:q} --score {output.score:q}"
        " --settings {params:q}"


rule score_imported:
    input:
        subset=SUBSET,
        task=rules.puzzle_requests.output.task,
        answers=lambda wildcards: PLAN.imports[wildcards.name],
    output:
        records=f"{RESULTS}/mathsticks/{{regime}}/{{name}}.json",
        score=f"{RESULTS}/mathsticks/{{regime}}/{{name}}.score.json",
    wildcard_constraints:
        name=one_of(PLAN.imports),
    localrule: True
    params:
        stage("score_imported", puzzle_scoring, version=__version__),
    shell:
        "{RUN}/score_imported.py --subset {input.subset:q} --task {input.task:q}"
        " --answers {input.answers:q} --records {output.records:q} --score {output.score:q}"
        " --settings {params:q}"
