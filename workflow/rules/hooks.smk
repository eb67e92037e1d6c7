import atexit

from matchbox.pipeline.supervisor import Supervisor

SUPERVISOR = Supervisor(PLAN)


def all_results():
    """None unless the run was asked for them all."""
    if any(job.rule.name == "all" for job in workflow.dag.targetjobs):
        return list(map(Path, rules.all.input))


@atexit.register
def close():
    ran = workflow.is_main_process and workflow.scheduler and not workflow.dryrun
    SUPERVISOR.close(all_results() if ran and not len(workflow.dag) else None)


onstart:
    # Under a limit that spans no time, the scheduler would spin while any job waits its turn.
    limit = workflow.scheduler.job_rate_limiter
    if limit and not limit.timespan:
        workflow.scheduler.job_rate_limiter = None
    with exit_cleanly():
        SUPERVISOR.begin()


onsuccess:
    SUPERVISOR.succeed(all_results())


onerror:
    SUPERVISOR.fail()
