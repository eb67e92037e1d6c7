"""Put a row's doubted answers to the judge, as ordinary requests."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.core.files import Json
from matchbox.core.reply import Sample
from matchbox.core.request import Request, write_requests
from matchbox.graders.judge import judge_prompt
from matchbox.graders.overrides import Key, Override
from matchbox.scoring.corrections import Case, Corrections, Judgement, When, goes_to_judge
from matchbox.scoring.scorer import Scored

_WITHHELD = "it was not shown to the judge, as it is too long or speaks to one"


def doubted(
    rows: Iterable[Scored], when: When, overrides: Mapping[Key, Override]
) -> dict[Case, str | None]:
    """Each distinct answer with its prompt, which names no model and so is bought once for all.

    An answer that must not be shown to the judge has no prompt.
    """
    cases, corrections = {}, Corrections(overrides, {})
    for row in rows:
        task = row.task
        # An answer that got feedback is judged as it is in a plain row, for `accuracy_by_turn`.
        answers = (each for record in row.records for each in (*record.earlier, record))
        for record in answers if task.judged else ():
            if goes_to_judge(record, when) and not corrections.override_for(task.name, record):
                problem, gold = registry.judging(task.package).case(task, record.item)
                case = Case.of(task.name, record)
                cases[case] = judge_prompt(problem, gold, case.answer)
    return cases


def judgements(
    cases: dict[Case, str | None],
    requests: Path,
    ask: Callable[[Path], Iterable[Sample]],
    price: Json | None,
    name: str,
) -> Iterator[Judgement]:
    prompts = enumerate(cases.values())
    write_requests(requests, (Request.of(str(n), prompt) for n, prompt in prompts if prompt))
    samples = {sample.id: sample for sample in ask(requests)}
    for number, (case, prompt) in enumerate(cases.items()):
        if prompt is None:
            yield Judgement(*case, remark=_WITHHELD)
        else:
            yield replace(Judgement.of(case, samples.get(str(number)), name, price), prompt=prompt)
