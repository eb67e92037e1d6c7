"""`matchbox check`."""

from argparse import ArgumentParser, Namespace
from statistics import fmean

from matchbox.cli.options import add_configfile
from matchbox.config.model import Model, Retry
from matchbox.models.evaluation import Evaluation
from matchbox.models.probe import probe
from matchbox.pipeline.launcher import launch
from matchbox.pipeline.plan import Plan

_WITHOUT_PICTURES = ("arxivmath", "mathsticks/symbolic")


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)


def main(options: Namespace) -> int:
    plan, _ = launch(options.configfile, {}, ["requests", "--quiet", "all"])
    passed = [_check(model, plan) for model in plan.config.models]
    return 0 if all(passed) else 1


def _check(model: Model, plan: Plan) -> bool:
    if model.baseline:
        print(f"{model.name}: a baseline, which needs no key and costs nothing")
        return True
    config = plan.config
    tasks = [task for task, rows in plan.rows.items() if model.name in rows]
    if not tasks:
        print(f"{model.name}: takes part in no task")
        return True
    retry = config.retry.model_copy(update={"attempts": min(config.retry.attempts, 2)})
    print(f"{model.name} ({model.asked['model']} at {model.url})", flush=True)
    with_image = any(task not in _WITHOUT_PICTURES for task in tasks)
    findings = probe(model, config.store, retry, with_image=with_image)
    for finding in findings:
        print(f"  {'ok    ' if finding.passed else 'FAILED'}  {finding.text}")
    accepted = findings[0].passed

    shards = {
        task: [
            Evaluation(model, config.store, task, plan.requests(task), config.repeats, shard)
            for shard in range(model.shards)
        ]
        for task in tasks
    }
    cost = _rough_cost(model, list(shards.values()), retry if accepted else None)
    for task, evaluations in shards.items():
        print(f"  {task}: the store lacks {_missing(evaluations)} requests")
    print(f"  rough cost: {cost}")
    return all(finding.passed for finding in findings)


def _missing(shards: list[Evaluation]) -> int:
    return sum(len(shard.missing()) for shard in shards)


def _costs(model: Model, shards: list[Evaluation]) -> list[float]:
    replies = (sample.reply for shard in shards for sample in shard.samples() if sample.reply)
    return [reply.usage.cost_usd(dict(model.price or {})) for reply in replies if reply.usage]


def _rough_cost(model: Model, tasks: list[list[Evaluation]], retry: Retry | None) -> str:
    """With `retry`, may buy one real answer to go by. The run then finds it in the store."""
    unfinished = [shard for shards in tasks for shard in shards if shard.missing()]
    if not unfinished:
        return "nothing"
    if model.price is None:
        return "unknown; set `price: {input: ..., output: ...}`"
    if retry and not any(_costs(model, shards) for shards in tasks):
        unfinished[0].buy(retry, most=1)
    costs = [_costs(model, shards) for shards in tasks]
    known = [cost for task_costs in costs for cost in task_costs]
    if not known:
        return "unknown; no stored answer has token counts"
    total = sum(_missing(s) * fmean(c or known) for s, c in zip(tasks, costs, strict=True))
    return f"${total:,.2f}, going by {len(known)} stored answer{'s' * (len(known) > 1)}"
