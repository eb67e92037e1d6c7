"""Which evaluate jobs cannot run at the same time."""

from matchbox.core.files import digest
from matchbox.models.store.sameness import identity
from matchbox.pipeline.plan import Plan

Job = tuple[str, str, str]  # its wildcards: benchmark, name and shard


def lanes(plan: Plan) -> dict[Job, str]:
    """Jobs that send the same model and shard live calls are in one lane. Others are in none."""
    jobs: dict[str, list[Job]] = {}
    for benchmark, name in plan.entries:
        model = plan.models.get(name)
        if model and not (model.baseline or model.batch or model.frozen):
            for shard in range(model.shards):
                lane = f"lane_{digest([identity(model.asked), shard])[:8]}"
                jobs.setdefault(lane, []).append((benchmark, name, str(shard)))
    return {job: lane for lane, sharers in jobs.items() if len(sharers) > 1 for job in sharers}
