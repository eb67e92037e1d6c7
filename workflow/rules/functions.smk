# The inputs, settings and resources of the rules that all benchmarks share.
# A job's settings hold only what its result depends on, since any change to them reruns it.

from dataclasses import replace

from matchbox.core.files import digest
from matchbox.models.store.keys import key_settings
from matchbox.pipeline.entries import model_info_of


def benchmark_of(wildcards):
    return PLAN.benchmarks[wildcards.get("benchmark") or PLAN.tasks[wildcards.task].benchmark]


def unscored(task):
    """The task without its scoring, so that a change of scoring makes no request stale."""
    return replace(PLAN.tasks[task], scoring="")


def request_files(wildcards):
    """One entry's files of requests in one benchmark, by task."""
    variants = PLAN.entries[wildcards.benchmark, wildcards.name].variants
    return {task: PLAN.requests(task, variant) for task, variant in variants.items()}


def request_settings(wildcards):
    task, benchmark = unscored(wildcards.task), benchmark_of(wildcards)
    prompt = PLAN.prompts[task.name, wildcards.variant]
    settings = {
        "task": task,
        "prompt": prompt,
        "repeats": PLAN.repeats(task.benchmark) if task.varies_by_repeat else 1,
        "sources": content_of(benchmark.sources),
    }
    if prompt.shots:
        settings["examples"] = benchmark.examples
        settings["example_sources"] = content_of(benchmark.example_sources)
    return settings


def baseline_settings(wildcards):
    return {
        "baseline": PLAN.models[wildcards.name].baseline,
        "tasks": list(map(unscored, request_files(wildcards))),
        "repeats": PLAN.repeats(wildcards.benchmark),
    }


def store_settings(model):
    """All that decides which stored answers serve a model. It is hashed, as it may be private."""
    return {
        "name": model.name,
        "store": CONFIG.store,
        "work": PLAN.work,
        "asked": key_settings(model),
    }


def evaluate_settings(wildcards):
    model = PLAN.models[wildcards.name]
    settings = store_settings(model) | {
        "benchmark": wildcards.benchmark,
        "requests": list(request_files(wildcards).items()),
        "repeats": PLAN.repeats(wildcards.benchmark),
        "shard": int(wildcards.shard),
        "shards": model.shards,
    }
    if model.conversation_settings:
        pictures = CONFIG.results / wildcards.benchmark / "feedback" / model.name / wildcards.shard
        # The examples are in the requests already.
        settings["conversation"] = model.conversation_settings | {"shots": None}
        settings["turns"] = PLAN.conversation_job(model, request_files(wildcards), pictures)
    if model.has_follow_ups:
        settings["follow_ups"] = code(*FOLLOW_UPS)(wildcards)
    return settings


def items_to_grade(wildcards):
    """With `feedback` or `reprompt`, a row's turns depend on the golds."""
    return benchmark_of(wildcards).prepared if PLAN.models[wildcards.name].has_follow_ups else []


def model_resources():
    """A resource for each model with several jobs. There is one of each, and its jobs need it."""
    # Locally Snakemake runs up to cores + 5 jobs at once, and one place is kept for scoring.
    places = workflow.resource_settings.nodes or (workflow.resource_settings.cores or 0) + 4
    # Under a study's budget, a job can use what others leave over only if they have started.
    all_at_once = CONFIG.budget_usd is not None and len(PLAN.evaluate_jobs()) <= places
    needed = {} if all_at_once else PLAN.model_resources(places)

    def amount(resource):
        return lambda w: int(needed.get((w.name, w.benchmark, int(w.shard))) == resource)

    for resource in set(needed.values()):
        workflow.register_resource(resource, 1)
    return {resource: amount(resource) for resource in set(needed.values())}


def judge_resources():
    """The judge's jobs share its `concurrency` and its answers. Only batches wait side by side."""
    workflow.register_resource("judge", 1)
    return {"judge": int(not (CONFIG.judge and CONFIG.judge.batch))}


def calling_script(name, options):
    """On a cluster, a job that waits for a batch must know its time limit to leave before it."""
    limit = "" if workflow.is_main_process else "MATCHBOX_RUNTIME_MIN={resources.runtime} "
    return limit + script(name, options)


def scoring_job(wildcards):
    return PLAN.scoring_job(wildcards.task, wildcards.name)


def score_settings(wildcards):
    job = scoring_job(wildcards)
    overrides = [(k, o.correct, o.note) for k, o in PLAN.overrides.items() if k[0] == job.task.name]
    return {
        "scoring": job,
        "work": PLAN.work,
        "answers": content_of(job.imported.files if job.imported else []),
        "overrides": digest(overrides),
    }


def judge_settings(wildcards):
    judge = CONFIG.judge
    own = {"when": judge.when, "price": model_info_of(judge, CONFIG).price}
    return score_settings(wildcards) | store_settings(judge) | own


def all_rows(suffix):
    return [path for task in PLAN.tasks for path in PLAN.row_files(task, suffix)]


def all_of_benchmarks(field):
    return [each for found in PLAN.benchmarks.values() for each in getattr(found, field)]


def report_settings(wildcards):
    return {
        "folder": CONFIG.results,
        "tasks": list(PLAN.tasks.values()),
        "comparisons": all_of_benchmarks("comparisons"),
        "appendices": all_of_benchmarks("appendices"),
    }


def tables_settings(wildcards):
    return report_settings(wildcards) | {"columns": list(PLAN.columns().items())}
