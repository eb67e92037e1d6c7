"""A study's stages up to its scores, run in this process, in the current directory."""

import runpy
from functools import cache

from matchbox.core.files import read_json
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.pipeline.run_state import RunState
from project import CHECKOUT


@cache
def stage(name):
    return runpy.run_path(str(CHECKOUT / f"workflow/scripts/{name}.py"))["main"]


class Study:
    """MathSticks must take its puzzles from a file, or be the hard set."""

    def __init__(self, **config):
        self.config = load_config([], {"retry": {"backoff_s": 0.001, "attempts": 2}} | config)
        self.plan = Plan(self.config)
        self.state = RunState(self.plan.work)

    def run(self):
        self.write_requests()
        self.evaluate()
        for task, names in self.plan.rows.items():
            for name in names:
                self._score(task, name)
        return self

    def write_requests(self):
        plan = self.plan
        for name, benchmark in plan.benchmarks.items():
            if plan.package(name) == "dataset":
                stage("select_problems")(**benchmark.stages)
            else:
                self._prepare_puzzles(benchmark)
        for (name, variant), prompt in plan.prompts.items():
            task, files = (
                plan.tasks[name],
                (plan.requests(name, variant), plan.setup(name, variant)),
            )
            examples = plan.benchmarks[task.benchmark].examples if prompt.shots else None
            stage("write_requests")(task, prompt, plan.repeats(task.benchmark), *files, examples)
        return self

    def evaluate(self):
        plan, config = self.plan, self.config
        self.state.begin(config.api_models, config.retry, config.budget_usd)
        for name, benchmark, shard in plan.evaluate_jobs():
            variants = plan.entries[benchmark, name].variants
            requests = [(task, plan.requests(task, variant)) for task, variant in variants.items()]
            turns = plan.conversation_job(plan.models[name], variants, config.results / "feedback")
            where = config.store, plan.work, plan.replies(benchmark, name)[shard]
            repeats = plan.repeats(benchmark)
            stage("evaluate")(name, benchmark, requests, repeats, shard, *where, turns)

    def records(self, name, task=None):
        return read_json(self.config.results / (task or self._task) / f"{name}.json")

    def score(self, name, task=None):
        return read_json(self.config.results / (task or self._task) / f"{name}.score.json")

    @property
    def _task(self):
        (task,) = self.plan.tasks
        return task

    def _prepare_puzzles(self, benchmark):
        settings, source = benchmark.stages["settings"], benchmark.stages["source"]
        subset, size = benchmark.prepared
        stage("read_pool")(source, settings.max_moves, pool := subset.with_name("bench.jsonl"))
        sample = settings.criteria, settings.seed, settings.asked_per_level, settings.limit
        stage("select_puzzles")(pool, subset, size, source, *sample)
        styles = {p.task.options["pictures"]: p.task.style for p in benchmark.planned_tasks}
        for folder, style in styles.items():
            stage("render")(subset, source, style or "default", folder)

    def _score(self, task, name):
        config, work, job = self.config, self.plan.work, self.plan.scoring_job(task, name)
        if job.judgements:
            judge = config.judge
            stage("judge")(job, judge.name, judge.when, None, config.store, work, job.judgements)
        files = (config.results / task / f"{name}{end}" for end in (".json", ".score.json"))
        stage("score")(job, work, *files, work / task / "costs" / f"{name}.json")
