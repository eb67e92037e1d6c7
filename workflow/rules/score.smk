def scoring(wildcards):
    job = PLAN.scoring_job(wildcards.benchmark, wildcards.name)
    return {
        "scoring": job,
        "work": WORK,
        "answers": content_of([job.imported.path] if job.imported else []),
        "code": code_of(job.tasks, "items", "grading"),
    }


def scored_files(wildcards):
    job = PLAN.scoring_job(wildcards.benchmark, wildcards.name)
    return [*PLAN.benchmarks[wildcards.benchmark].prepared, *job.setups, *job.replies]


# One job scores all of a name's tasks in a benchmark. A rule's outputs are fixed, so names that
# take different regimes need a copy of the rule each.
NAMES_BY_REGIMES = {}
for (benchmark, name), entry in PLAN.entries.items():
    regimes = tuple(task.removeprefix(benchmark) for task in entry.variants)
    NAMES_BY_REGIMES.setdefault((benchmark, regimes), []).append(name)

for (benchmark, regimes), names in NAMES_BY_REGIMES.items():

    rule:
        name:
            f"score_{benchmark}{''.join(regimes).replace('/', '.')}"
        input:
            scored_files,
        output:
            records=[f"{RESULTS}/{{benchmark}}{regime}/{{name}}.json" for regime in regimes],
            scores=[f"{RESULTS}/{{benchmark}}{regime}/{{name}}.score.json" for regime in regimes],
        log:
            f"{LOGS}/score/{{benchmark}}/{{name}}.log",
        wildcard_constraints:
            benchmark=one_of([benchmark]),
            name=one_of(names),
        localrule: True
        params:
            stage("score", scoring),
        shell:
            command("score", "--records {output.records:q} --scores {output.scores:q}")
