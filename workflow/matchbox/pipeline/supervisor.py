"""A run's beginning and end: the lock on its results, its progress, signals and last words."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from matchbox.core.errors import ERROR_PREFIX, EXIT_INCOMPLETE, MatchboxError
from matchbox.core.files import read_json, write_text
from matchbox.core.locks import Lock, lock
from matchbox.core.progress import Progress, Unanswered
from matchbox.core.signals import on_stop_signal
from matchbox.core.wording import counted
from matchbox.graders.overrides import override_key
from matchbox.models.store import served
from matchbox.pipeline import closing, rounds
from matchbox.pipeline.launcher import EVAL_MARK, EXIT_INTERRUPTED, IS_EVAL, LAUNCHER_PID
from matchbox.pipeline.outdated import FOLDER, move_outdated
from matchbox.pipeline.plan import Plan
from matchbox.pipeline.progress import Watcher, say
from matchbox.pipeline.run_state import Job, RunState
from matchbox.pipeline.stage import SCRIPTS
from matchbox.pipeline.staleness import Receipts, Wildcards, issued_token, new_token
from matchbox.scoring.corrections import read_judgements


class Supervisor:
    def __init__(self, plan: Plan, *, is_main_process: bool, is_dry_run: bool) -> None:
        """Takes the lock at once, since planning a run already renews receipts."""
        self._plan = plan
        self._state = RunState(plan.work)
        self._is_main_process = is_main_process
        self._held = ExitStack()
        self._watcher: Watcher | None = None
        self._interrupted = False
        self._last_words = ""
        self._errors: list[str] = []
        self._refusal: str | None = None
        self._is_in_charge = False
        self._goes_on = False
        config = plan.config
        if not is_main_process:
            self._state.check_config(config)
            self._state.hand_over(config.api_models, config.retry, config.budget_usd)
        elif not is_dry_run:
            try:
                self._take_charge()
            except BlockingIOError:
                self._refusal = (
                    f"another run is already writing to {config.results}; wait for it, or stop it"
                )
            except OSError as error:
                self._refusal = (
                    f"{error.filename or config.results} cannot be written ({error.strerror}); "
                    "make it writable, or name another folder with `results`"
                )
        self._receipts = Receipts(plan.work, served.is_current, may_write=self._is_in_charge)
        threading.Thread(target=_cancel_timers_at_exit, daemon=True).start()

    def receipt(self, rule: str, wildcards: Wildcards) -> list[str]:
        """A job's `receipt` param: the file, and its token."""
        path = self._receipts.path(rule, wildcards)
        # With nothing to do, Snakemake would not reach `begin`, which refuses. A command that only
        # needs the requests, such as `estimate`, may go on while they are current.
        if self._refusal and rule == "score":
            # Snakemake may stop first, on an output that is read-only. The run still ends on this.
            self._errors = [ERROR_PREFIX + self._refusal]
            return [str(path), new_token()]
        token = self._receipts.token if self._is_main_process else issued_token
        return [str(path), token(path)]

    def check(self) -> None:
        if self._refusal:
            self._errors = []
            raise MatchboxError(self._refusal)

    def begin(self, evaluate_jobs: Iterable[Job], *, will_score: bool, will_judge: bool) -> None:
        self.check()
        jobs, judge = list(evaluate_jobs), self._plan.config.judge
        # The judge has a share of the study's budget. A later round hands out what it left.
        if judge and will_judge and rounds.are_possible() and not rounds.is_later_round():
            jobs.append((judge.name, "", 0))
        self._state.announce(jobs)
        if will_score:
            self._mark_whose_results()
        self._held.enter_context(on_stop_signal(self._interrupt))
        self._watcher = Watcher(self._state, self._plan.work / "logs", self._tick)

    def succeed(self, current: Collection[Path] | None) -> None:
        """`current` is every file of the results, if the run was asked for them all."""
        jobs, gaps = self._end(), self._state.unanswered()
        if current is not None:
            self._collect_dropped_batches(may_call=True)
        if rounds.is_another_due(self._plan.config, self._state):
            self._goes_on = True
        elif current is not None:
            self._conclude(current, jobs, gaps)
        elif gaps:
            self._last_words = closing.incomplete(gaps)
        if gaps:
            sys.exit(EXIT_INCOMPLETE)

    def fail(self) -> None:
        jobs = self._end()
        if self._interrupted:
            self._last_words = closing.interrupted(jobs, self._plan.config.store)
            sys.exit(EXIT_INTERRUPTED)
        if any(job.done for job in jobs):
            self._last_words = closing.failed(jobs, self._plan.config.store)
        vague = f"{ERROR_PREFIX}a job failed; its log is in {self._plan.work / 'logs'}"
        self._errors = (self._watcher and self._watcher.errors) or [vague]

    def close(self, current_if_idle: Collection[Path] | None) -> None:
        """Called at exit, so that this comes after Snakemake's own last lines.

        Snakemake calls no hook when it has nothing to do, nor any of a module's.
        """
        if self._goes_on:
            say("Some of the study's budget is left, so the rows that had their share go on.")
            rounds.start_another(self._state)
        if self._watcher is None and self._is_in_charge:
            if current_if_idle is not None:
                self._mark_whose_results()
                self._collect_dropped_batches(may_call=False)  # no name resolves at exit
                self._conclude(current_if_idle, [], [])
            elif gaps := self._state.unanswered():
                self._last_words = closing.incomplete(gaps)
        if self._last_words:
            _say_once(self._last_words)
        for error in self._errors:
            print(error, file=sys.stderr)

    def _take_charge(self) -> None:
        plan, config = self._plan, self._plan.config
        for folder in (config.results, *(config.results / task for task in plan.tasks)):
            if folder.exists() and not os.access(folder, os.W_OK):
                raise PermissionError(None, "it is read-only", folder)
        _lock_until_exit(plan.work.resolve() / "lock")
        if rounds.is_later_round():
            rounds.begin_later_round(self._state)
            self._state.hand_over(config.api_models, config.retry, config.budget_usd)
        else:
            self._state.begin(config.api_models, config.retry, config.budget_usd)
        self._state.record_config(config)
        self._state.announce(plan.evaluate_jobs())
        self._is_in_charge = True

    def _collect_dropped_batches(self, *, may_call: bool) -> None:
        config = self._plan.config
        if any(config.store.glob("*/batches/*.json")):
            # Imported here, as it loads the network's code.
            from matchbox.models.batch.commands import collect_dropped

            with suppress(MatchboxError):  # a damaged ticket, which its own job reports
                for line in collect_dropped(config.store, config.api_models, may_call=may_call):
                    say(f"note: {line}")

    def _mark_whose_results(self) -> None:
        """`matchbox eval` replaces its own results, and leaves those of a study alone."""
        mark = self._plan.config.results / EVAL_MARK
        if os.getenv(IS_EVAL):
            write_text(mark, "")
        else:
            mark.unlink(missing_ok=True)

    def _conclude(
        self, current: Collection[Path], jobs: list[Progress], gaps: list[Unanswered]
    ) -> None:
        plan, results = self._plan, self._plan.config.results
        if moved := move_outdated(results, [*current, *plan.users_files()]):
            say(f"note: moved {counted(len(moved), 'outdated file')} to {results / FOLDER}")
        scores = plan.scores()
        used = {
            override_key(score["provenance"]["task"], **answer)
            for score in scores
            for answer in score["overridden"]
        }
        for key, override in plan.overrides.items():
            if key not in used:
                say(f"warning: {override.where}: this override matches no answer")
        judgements = (found for path in plan.judgements() for found in read_judgements(path))
        judge_costs = {j.request_key: j.cost_usd for j in judgements if j.reply is not None}
        models_usd = closing.total_usd(map(read_json, plan.costs()))
        summary = closing.summary(scores, models_usd, judge_costs.values(), jobs, gaps, results)
        self._last_words = f"\n{summary}"

    def _end(self) -> list[Progress]:
        if self._watcher:
            self._watcher.stop()
        return [job.progress for job in self._state.progress(every_round=True)]

    def _interrupt(self, number: int) -> None:
        if not self._interrupted:
            self._interrupted = True
            if self._watcher:
                self._watcher.interrupted = True
            logging.disable()  # Snakemake would report each stopped job as an error
            _stop_scripts()
            raise KeyboardInterrupt

    def _tick(self) -> None:
        if self._interrupted:
            _stop_scripts()  # also those that were just being started
        elif os.getenv(LAUNCHER_PID) not in (None, str(os.getppid())):
            os.kill(os.getpid(), signal.SIGTERM)  # whoever started the run is gone


# These two are cached, since Snakemake reads a module again for each `use rule`.
_say_once = cache(say)


@cache
def _lock_until_exit(path: Path) -> Lock:
    return lock(path, wait=False)


def _stop_scripts() -> None:
    """`kill` and a closed terminal may not reach the jobs. Each first stores its open calls."""
    import psutil

    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(word.startswith(str(SCRIPTS)) for word in process.cmdline()[:3]):
                process.terminate()


def _cancel_timers_at_exit() -> None:
    """Python would wait for the timers that Snakemake's limit on job starts leaves running."""
    threading.main_thread().join()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
