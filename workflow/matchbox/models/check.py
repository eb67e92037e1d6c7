"""A few calls that show whether a model takes our requests, sees pictures and can converse."""

import asyncio
import random
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from matchbox.config.model import Model
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Reply, Sample
from matchbox.core.request import Message, Picture, Request, write_requests
from matchbox.core.verdict import Outcome
from matchbox.models.apis.endings import ONLY_REASONING, is_only_reasoning
from matchbox.models.conversation import Conversation
from matchbox.models.evaluation import Evaluation
from matchbox.models.study import Study

PROMPT = "What number is written in this picture? Answer with its digits only."
_ONE_TURN: Json = {"shots": 0, "feedback": 0, "reprompt": False, "tools": []}


@dataclass(frozen=True)
class Finding:
    passed: bool
    text: str


def probe(model: Model, config: Config, *, with_image: bool) -> list[Finding]:
    """It goes the way of any request, so the store records it and the budget counts it."""
    with_tool = model.model_copy(update=_ONE_TURN | {"tools": model.tools, "max_turns": 3})
    conversation = Conversation(with_tool, None, config.sandbox, [config.store, config.results])
    try:
        asyncio.run(conversation.check())
    except MatchboxError as error:
        return [Finding(False, str(error))]
    findings = _first_turn(model.model_copy(update=_ONE_TURN), config, with_image)
    if model.tools and findings[0].passed:
        findings += _tool_round_trip(with_tool, config, conversation)
    elif model.conversation_settings and findings[0].passed:
        findings += _second_turn(model, config)
    return findings


def buy_one(
    model: Model, config: Config, requests: Mapping[str, Path], conversation: Conversation
) -> Evaluation:
    """One item that the store lacks, with all its turns: live, and with little patience."""
    at_once = model.model_copy(update={"shards": 1, "batch": False, "batch_wait_s": 0})
    evaluation = Evaluation(
        at_once, config.store, requests, study=Study.of(config), conversation=conversation
    )
    attempts = min(config.retry.attempts, 2)
    evaluation.buy(config.retry.model_copy(update={"attempts": attempts}), most=1)
    return evaluation


def _ask(
    model: Model, config: Config, request: Request, conversation: Conversation
) -> tuple[Sample, list[Finding]]:
    """The sample and, if it has no reply, why."""
    with tempfile.TemporaryDirectory() as scratch:
        write_requests(path := Path(scratch, "requests.jsonl").resolve(), [request])
        evaluation = buy_one(model, config, {"check": path}, conversation)
        (sample,) = evaluation.samples()
        gaps = evaluation.unanswered()
    return sample, [Finding(False, f"{gap.cause}\n          {gap.advice}") for gap in gaps]


def _first_turn(model: Model, config: Config, with_image: bool) -> list[Finding]:
    number = _number()
    with tempfile.TemporaryDirectory() as scratch:
        request = Request.of("check", f"Repeat this number: {number}")
        if with_image:
            draw_number(number).save(picture := Path(scratch, "number.png").resolve())
            request = Request.of("check", PROMPT, (Picture.of(picture),))
        sample, failures = _ask(model, config, request, Conversation(model))
    if sample.reply is None:
        return failures
    findings = [_accepted(sample.reply)]
    if sample.reply.ending in ("empty", "paused"):
        return [*findings, Finding(False, sample.reply.why_inconclusive)]
    if is_only_reasoning(sample.reply):
        findings.append(Finding(False, ONLY_REASONING))
    return [*findings, _sight(number, sample.reply)] if with_image else findings


def _tool_round_trip(model: Model, config: Config, conversation: Conversation) -> list[Finding]:
    findings = [Finding(True, "the sandbox runs code, and hides the network and the study")]
    prompt = f"Use the python tool to print pow({_number()}, 5), and then repeat what it printed."
    sample, failures = _ask(model, config, Request.of("check", prompt), conversation)
    if sample.reply is None:
        return [*findings, *failures]
    if any(entry.role == "tool" for entry in sample.transcript):
        return [*findings, Finding(True, "it calls the tool, and takes its result")]
    said = sample.reply.text.strip()[:120]
    advice = "a server of your own may need its tool-call parser switched on"
    return [*findings, Finding(False, f"asked to call the tool, it said {said!r}; {advice}")]


def _second_turn(model: Model, config: Config) -> list[Finding]:
    """Sends a reply back, with any signature that it has."""
    twice = model.model_copy(update=_ONE_TURN | {"reprompt": True, "max_turns": 2})
    request = Request.of("check", f"Repeat this number: {_number()}")
    _, failures = _ask(model, config, request, Conversation(twice, _AskAgain()))
    return failures or [Finding(True, "it takes a second turn")]


class _AskAgain:
    def outcome(self, task: str, request: Request, reply: Reply) -> Outcome:
        return "no_answer"

    def feedback(self, task: str, request: Request, reply: Reply) -> Message:
        return self.reprompt(task, request)

    def reprompt(self, task: str, request: Request) -> Message:
        return Message("user", ("Say it once more.",))


def _number() -> str:
    """New each time, or the store would answer in the model's place."""
    return str(random.randrange(100_000, 1_000_000))


def _accepted(reply: Reply) -> Finding:
    served = f" (served as {reply.served_model!r})" if reply.served_model else ""
    return Finding(True, f"the key, model and parameters are accepted{served}")


def draw_number(number: str) -> Image.Image:
    picture = Image.new("RGB", (512, 256), "white")
    ImageDraw.Draw(picture).text((256, 128), number, "black", anchor="mm", font_size=112)
    return picture


def _sight(number: str, reply: Reply) -> Finding:
    if number in re.sub(r"[\s,.]", "", reply.reasoning + reply.text):
        return Finding(True, f"it sees the image: it read {number}")
    if reply.ending == "truncated":
        return Finding(
            False, "it reached the token limit before reading the image; raise the limit"
        )
    said = reply.text.strip()[:120]
    return Finding(False, f"it does not see the image: shown {number}, it said {said!r}")
