PROBLEMS = f"{RESULTS}/arxivmath/problems.jsonl"


rule select_problems:
    input:
        MEMORY,
        PLAN.problem_files,
    output:
        PROBLEMS,
    localrule: True
    params:
        stage("select_problems", limit=CONFIG.limit, **dict(CONFIG.arxivmath)),
    shell:
        "{RUN}/select_problems.py --output {output:q} --settings {params:q}"


rule problem_requests:
    input:
        PROBLEMS,
    output:
        requests=PLAN.requests("arxivmath"),
        task=f"{WORK}/arxivmath/task.json",
    localrule: True
    params:
        stage("problem_requests", source=CONFIG.arxivmath.source),
    shell:
        "{RUN}/problem_requests.py --problems {input:q} --requests {output.requests:q}"
        " --task {output.task:q} --settings {params:q}"


rule problem_baseline:
    input:
        rules.problem_requests.output.requests,
    output:
        f"{WORK}/arxivmath/baselines/{{name}}.jsonl",
    localrule: True
    params:
        stage("problem_baseline", repeats=CONFIG.repeats),
    shell:
        "{RUN}/problem_baseline.py --requests {input:q} --output {output:q} --settings {params:q}"


rule score_problems:
    input:
        problems=PROBLEMS,
        task=rules.problem_requests.output.task,
        replies=lambda wildcards: replies("arxivmath", wildcards.name),
    output:
        records=f"{RESULTS}/arxivmath/{{name}}.json",
        score=f"{RESULTS}/arxivmath/{{name}}.score.json",
    wildcard_constraints:
        name=one_of(PLAN.models),
    localrule: True
    params:
        stage(
            "score_problems",
            lambda wildcards: {"row": PLAN.rows["arxivmath"][wildcards.name]},
            repeats=CONFIG.repeats,
            version=__version__,
        ),
    shell:
        "{RUN}/score_problems.py --problems {input.problems:q} --task {input.task:q}"
        " --replies {input.replies:q} --records {output.records:q} --score {output.score:q}"
        " --settings {params:q}"
