DATASETS = PLAN.of_package("dataset")


def selection(wildcards):
    dataset = DATASETS[wildcards.benchmark]
    return {**dataset.stages, "sources": content_of(dataset.sources)}


rule select_problems:
    input:
        MEMORY,
    output:
        f"{RESULTS}/{{benchmark}}/problems.jsonl",
        f"{WORK}/{{benchmark}}/version",
    log:
        f"{LOGS}/select_problems/{{benchmark}}.log",
    wildcard_constraints:
        benchmark=one_of(DATASETS),
    localrule: True
    params:
        stage("select_problems", selection),
    shell:
        command("select_problems")
