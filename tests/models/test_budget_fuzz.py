"""Whatever happens to a study, the provider never bills past an entry's budget or the study's."""

import json
import random
import shutil
import signal
import threading
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import buying_job
from batch_provider import OUTPUT_TOKENS, Provider, Refusal, prompt_of, providing
from endpoint import Response, error
from matchbox.cli import eval as eval_command
from matchbox.config.model import Model
from matchbox.core.request import Request, write_requests
from matchbox.models import budget
from matchbox.models.batch import state
from matchbox.models.budget import used_usd
from matchbox.models.check import probe
from matchbox.models.evaluation import Evaluation
from matchbox.models.study import Job, Study
from matchbox.pipeline.configuration import load_config
from project import api_model

OPUS, HAIKU, GPT, GROK = "claude-opus-5-5", "claude-haiku-5-5", "gpt-5.4", "grok-4-0709"
# Dollars per million input and output tokens. `price: auto` must find these by itself.
LISTED = {OPUS: (4, 20), HAIKU: (0.1, 0.5), GPT: (2.5, 15), GROK: (3, 15)}
LONG_INPUT = 100_000
FOR_AN_HOUR = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}


class Biller:
    """Bills by model id, with none of our code, and also for what is empty, dropped or lost.

    Every call uses a token for each byte of its input, and its whole limit.
    """

    def __init__(self, provider, chance):
        self.rates, self.bills = dict(LISTED), Counter()
        self.has_faults = True
        self._provider, self._chance = provider, chance
        self._call = threading.local()
        provider.run, provider.before, provider.after = self._run, self._before, self._after

    def _run(self, path, body):
        is_live = self._call.step == "live"
        if not is_live and self._happens(0.07):
            return Refusal(500, "oops")
        self._provider.reply = lambda prompt: "" if self._happens(0.07) else f"answer to {prompt}"
        reply = Provider.run(self._provider, path, body)
        first = body["messages"][0]
        system = body.get("system") or (first["content"] if first["role"] == "system" else "")
        model, output_tokens = body["model"], body["max_tokens"]
        input_tokens = len(system + prompt_of(body))
        usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
        (input_rate, output_rate), factor = self.rates[model], 1 if is_live else 0.5
        if "cache_control" in body:
            usage |= {"input_tokens": 0, "cache_creation_input_tokens": input_tokens}
            lifetimes = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": input_tokens}
            usage["cache_creation"] = lifetimes
            input_rate *= 2
        if body.get("speed") == "fast":
            usage["speed"], factor = "fast", factor * 2
        if model == HAIKU and input_tokens > LONG_INPUT:
            factor *= 5
        if model == GPT and is_live:  # unasked, as the account's default
            reply["service_tier"], factor = "priority", factor * 2
        usd = (input_tokens * input_rate + output_tokens * output_rate) / 1e6 * factor
        if model == GROK:  # with a fee that only the reply tells
            usd *= 3
            usage["cost_in_usd_ticks"] = round(usd * 1e10)
        self.bills[model] += usd
        return reply | {"usage": usage}

    def _before(self, step):
        self._call.step = step
        if step == "download" and self._happens(0.3):
            return error(404, "the results are gone")
        return error(503, "busy") if self._happens(0.05) else None

    def _after(self, step):
        return Response(drop=True) if step == "live" and self._happens(0.05) else None

    def _happens(self, probability):
        return self.has_faults and self._chance.random() < probability


def random_settings(chance, model):
    """Those that shape a request or its price. A call costs up to about $0.20."""
    params = {"max_tokens": chance.choice([1500, 2000]), "top_p": chance.choice([1, 1.0, 0.9])}
    if model in (OPUS, HAIKU) and chance.random() < 0.6:
        params |= FOR_AN_HOUR
    if model == OPUS and chance.random() < 0.6:
        params["speed"] = "fast"
    return {"params": params, "system": "x" * chance.choice([10, 2000])}


class User:
    """Edits a study's config and gives commands, whose jobs run in threads unless killed."""

    def __init__(self, folder, provider, chance):
        self.biller = Biller(provider, random.Random(chance.random()))
        self.study_usd = 0
        self.entries = {
            model: api_model(provider, f"my-{model}", model=model, price="auto", budget_usd=0)
            for model in ["typed", *LISTED]
        }
        self._folder, self._provider, self._chance = folder, provider, chance
        long = [Request.of(str(n), f"{n} {'x' * LONG_INPUT}") for n in range(20)]
        write_requests(folder / "long.jsonl", long)

    def edit(self):
        """Raises each budget, and changes each entry's name or its settings and typed price."""
        chance = self._chance
        self.study_usd += chance.uniform(1.5, 4)
        for model, entry in self.entries.items():
            entry["budget_usd"] += chance.uniform(0.4, 0.9)
            if "params" in entry and chance.random() < 0.3:
                entry["name"] += "-new"
                continue
            entry |= random_settings(chance, model)
            if model == "typed":
                self.biller.rates[model] = rates = chance.choice([(1, 10), (2, 20), (4, 40)])
                entry["price"] = {"input": rates[0], "output": rates[1]}
            entry |= {
                "api": chance.choice(["chat", "messages"]),
                "batch": model != GROK and "speed" not in entry["params"] and chance.random() < 0.5,
                "shards": chance.choice([1, 1, 2]),
                "concurrency": chance.choice([2, 8, 100]),
                "keep_finished": chance.random() < 0.5,
            }
        config = {"store": "store", "budget_usd": self.study_usd, "retry": {"backoff_s": 0}}
        text = json.dumps(config | {"models": list(self.entries.values())})
        (self._folder / "config/config.yaml").write_text(text)
        self.config = load_config()

    def run(self):
        entries, models = list(self.entries.values()), tuple(self.config.models)
        jobs = [(n, shard) for n, model in enumerate(models) for shard in range(model.shards)]
        named = tuple(Job(models[n].name, "", shard) for n, shard in jobs)
        study = Study(self.study_usd, models, named, self._folder / f"run-{self.study_usd}")
        n, shard = jobs.pop(self._chance.randrange(len(jobs)))
        end = self._chance.randint(1, 3), self._chance.choice([signal.SIGKILL, signal.SIGTERM])
        killed = buying_job.start(entries[n], self._folder, shard, signal_at=end, study=study)
        with ThreadPoolExecutor(len(jobs)) as pool:
            list(pool.map(lambda job: self._buy(models[job[0]], job[1], study), jobs))
        assert buying_job.finish(killed) in (0, 130, -signal.SIGKILL)

    def check(self, model):
        (entry,) = (each for each in self.config.models if each.model == model)
        probe(entry, self.config, with_image=False)

    def eval(self, model, *flags):
        settings = random_settings(self._chance, model)
        flags += ("--model", model, "--api-url", self._provider.url, "--system", settings["system"])
        eval_command.add_arguments(parser := ArgumentParser())
        eval_command.main(parser.parse_args([*flags, "--params", json.dumps(settings["params"])]))

    def launch_study(self, overlays, overrides, environment, is_eval):
        """What Snakemake would do with the config that `eval` gives it."""
        config = load_config(overlays, overrides)
        self._buy(*config.models, 0, Study.of(config))
        return None, 0

    def _buy(self, model, shard, study):
        asks = {"t": self._folder / ("long.jsonl" if model.model == HAIKU else "asks.jsonl")}
        Evaluation(model, self.config.store, asks, 1, shard, study=study).buy(self.config.retry)

    def assert_nothing_passed(self, before, ceilings):
        """Each bill that grew is within its ceiling, and the store counts no less than it."""
        bills = self.biller.bills
        in_all, by_entry = used_usd(self.config.store, self.config.models)
        assert bills.total() <= in_all + 1e-9 and bills.total() <= self.study_usd
        for model, entry in self.entries.items():
            assert bills[model] <= max(before[model], ceilings.get(model, entry["budget_usd"]))
            assert bills[model] <= by_entry[entry["name"]] + 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_no_budget_is_ever_passed(job_folder, store, monkeypatch, seed):
    (job_folder / "config").mkdir()
    monkeypatch.chdir(job_folder)
    monkeypatch.setattr(budget, "SHARE_WAIT_S", 0)
    monkeypatch.setattr(state, "LISTING_DELAY_S", 0)
    chance, paid_for = random.Random(seed), set()
    with providing() as provider:
        user = User(job_folder, provider, chance)
        monkeypatch.setattr(eval_command, "launch_study", user.launch_study)
        biller = user.biller
        user.edit()
        biller.has_faults = False  # nothing can foresee a fee or tier that no bill has shown yet
        for model in (GPT, GROK):
            user.check(model)
        biller.has_faults = True
        for round in range(3):
            if round:
                user.edit()
            for command in chance.sample(["run", "check", "eval", "eval --budget-usd"], 4):
                before, ceilings = biller.bills.copy(), {}
                model = chance.choice(list(user.entries))
                if command == "run":
                    user.run()
                elif command == "check":
                    user.check(model)
                elif command == "eval":
                    user.eval(model)
                else:
                    ceilings[model] = before[model] + chance.uniform(-0.1, 0.6)
                    user.eval(model, "--budget-usd", str(max(ceilings[model], 0)))
                paid_for |= {command} if biller.bills != before else set()
                for ticket in store.glob("*/batches/*.json"):  # as users are told to, if it is lost
                    ticket.unlink()
                for path in sorted(store.glob("*/*.ledger"))[:2]:
                    shutil.copy(path, path.with_stem(f"copy of {path.stem}"))
                user.assert_nothing_passed(before, ceilings)
    assert biller.bills.total() > user.study_usd / 4 and len(biller.bills) >= 4
    assert paid_for & {"eval", "eval --budget-usd"}


@pytest.mark.parametrize("seed", range(2))
def test_the_studys_budget_alone_holds_many_models_shards_batches_and_kills(job_folder, seed):
    chance, endings = random.Random(seed), Counter()
    with providing() as provider:
        biller, entries = Biller(provider, random.Random(seed)), []
        for number in range(10):
            biller.rates[name := f"m{number}"] = 0, 20_000
            price = {"input": 0, "output": 20_000}
            settings = {
                "api": chance.choice(["chat", "messages"]),
                "batch": number % 2 == 0,
                "shards": chance.choice([1, 2, 3]),
                "concurrency": chance.choice([3, 100]),
            }
            params = {"max_tokens": OUTPUT_TOKENS}  # so that no reserve has room to spare
            entries.append(api_model(provider, name, params=params, price=price, **settings))
        models = tuple(Model(**entry) for entry in entries)
        jobs = [(entry, shard) for entry in entries for shard in range(entry["shards"])]
        named = tuple(Job(entry["name"], "", shard) for entry, shard in jobs)
        # Shares hold jobs back too, so the second run has the ceiling alone.
        for study_usd, sharers in ((50, named), (100, ())):
            study = Study(study_usd, models, sharers, job_folder / f"run-{study_usd}")
            ends = ((chance.randint(1, 4), chance.choice([signal.SIGKILL, 0])) for _ in jobs)
            processes = [
                buying_job.start(entry, job_folder, shard, signal_at=end, study=study)
                for (entry, shard), end in zip(jobs, ends, strict=True)
            ]
            for (entry, _), process in zip(jobs, processes, strict=True):
                endings[entry["batch"], buying_job.finish(process)] += 1
            counted_usd, _ = used_usd(job_folder / "store", models)
            assert biller.bills.total() <= counted_usd + 1e-9 <= study_usd + 2e-9
    assert set(endings) == {(batch, end) for batch in (True, False) for end in (0, -signal.SIGKILL)}
    assert biller.bills.total() > study_usd / 3 and len(biller.bills) >= 8


@pytest.mark.parametrize("seed", range(3))
def test_no_reply_that_arrived_is_bought_again_whichever_jobs_are_killed(
    endpoint, evaluate, job_folder, seed
):
    chance = random.Random(seed)
    usual, faults = endpoint.answer, [error(429, "busy"), error(500, "oops"), Response(drop=True)]
    endpoint.answer = lambda call: chance.choice([*faults, *[usual(call)] * 15])
    for _ in range(2):
        jobs = []
        for shards in chance.sample([1, 2, 3], 2):
            params = {"temperature": chance.choice([1, 1.0])}
            entry = api_model(
                endpoint, params=params, shards=shards, concurrency=chance.choice([3, 99])
            )
            for shard in range(shards):
                end = chance.randint(2, 9), chance.choice([signal.SIGKILL, signal.SIGTERM])
                jobs.append(buying_job.start(entry, job_folder, shard, signal_at=end))
        assert set(map(buying_job.finish, jobs)) <= {0, 130, -signal.SIGKILL}

    arrived = set()
    for line in (job_folder / "calls.log").read_text().splitlines():
        event, prompt = line.split(" ", 1)
        assert prompt not in arrived
        arrived |= {prompt} if event == "arrived" else set()
    stored = evaluate(40, frozen=True, params={"temperature": 1}).samples()
    assert {f"question {sample.id}" for sample in stored if sample.reply} == arrived != set()
