from endpoint import wait_until
from made_up import marked
from matchbox.core.files import write_text
from matchbox.core.progress import Progress
from matchbox.pipeline.closing import summary, total_usd
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.pipeline.progress import Meter, Watcher
from matchbox.pipeline.run_state import JobProgress, RunState
from matchbox.pipeline.supervisor import Supervisor


def test_progress_adds_up_shards_and_shows_why_spend_and_time_left():
    now = [0]
    meter = Meter(lambda: now[0])

    def line(*shards):
        jobs = [JobProgress("m", "sums", n, progress) for n, progress in enumerate(shards)]
        return meter.lines(jobs)["m on sums"]

    assert line(Progress(60), Progress(40)) == "m on sums: 0/100 done, 0 failed"
    now[0] = 600
    assert line(Progress(60, 20, spent_usd=1), Progress(40, 0, 5, "HTTP 500\n\x1b[2J", 0.5)) == (
        "m on sums: 20/100 done, 5 failed, $1.50 spent, 0:30:00 left (HTTP 500 \ufffd[2J)"
    )


def test_the_total_counts_shared_answers_once_and_names_what_has_no_price(tmp_path):
    priced = {"model": "one", "price": {"input": 1000, "output": 2000}}
    rows = [marked(name, ["1"], row=priced) for name in ("a", "twin")] + [marked("free", ["1"])]
    models_usd = total_usd([{"shared": 1.5}, {"shared": 1.5, "longer": 0.5}, {}])
    text = summary([score for _, score in rows], models_usd, [0.5], [], [], tmp_path)
    assert "Total cost: at least $2.50. Of that, the judge: $0.50." in text
    assert "token counts: free." in text
    text = summary([score for _, score in rows[:2]], models_usd, [None], [], [], tmp_path)
    assert "Total cost: at least $2.00." in text and "token counts: the judge." in text


def test_a_refusal_is_shown_once_another_job_starts_to_buy(tmp_path, capsys):
    state, refusal = RunState(tmp_path), "matchbox: datasets.quiz: models would not see `options`"
    watcher = Watcher(state, tmp_path / "logs", lambda: None)
    write_text(tmp_path / "logs/quiz.log", f"{refusal}\n")
    wait_until(lambda: watcher.errors)
    assert not capsys.readouterr().out
    state.report_progress(JobProgress("m", "sums", 0, Progress(60)))
    wait_until(lambda: refusal in capsys.readouterr().out)
    watcher.stop()
    assert refusal not in capsys.readouterr().out


def test_a_run_with_a_failed_job_says_what_the_others_bought(project, monkeypatch, capsys):
    monkeypatch.chdir(project.folder)
    project.use_sums(1)
    plan = Plan(load_config())
    supervisor = Supervisor(plan, is_main_process=True, is_dry_run=False)
    RunState(plan.work).report_progress(JobProgress("m", "sums", 0, Progress(6, 6, spent_usd=2)))
    supervisor.fail()
    supervisor.close(None)
    said = capsys.readouterr().out
    assert "6 new answers" in said and "spent $2.00" in said and "not up to date" in said
