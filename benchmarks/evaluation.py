"""The evaluate job under load, from its start to its exit."""

import json
import sys
from pathlib import Path

from matchbox.config.schema import Config
from matchbox.core.request import Request, write_requests
from matchbox.pipeline.run_state import RunState
from measure import CHECKOUT, MATCHBOX, Cost, measure, model, project, row
from stand_in import stand_in, take_sizes

PLAIN_STREAMING = """
import asyncio, sys, openai

async def read(client):
    stream = await client.chat.completions.create(
        model="chunks-5000", messages=[{"role": "user", "content": "Go."}], stream=True
    )
    return "".join([chunk.choices[0].delta.content or "" async for chunk in stream])

async def main():
    client = openai.AsyncOpenAI(base_url=sys.argv[1], api_key="none")
    await asyncio.gather(*(read(client) for _ in range(100)))

asyncio.run(main())
"""


def evaluate(folder: Path, entry: dict[str, object], count: int) -> Cost:
    measure([*MATCHBOX, "solve", "88+90=20", "--image", "p.png"], folder)
    prompts = (f"{number} " + "A prompt's words. " * 80 for number in range(count))
    requests = (Request.with_image(str(n), p, folder / "p.png") for n, p in enumerate(prompts))
    write_requests(folder / "requests.jsonl", requests)
    RunState(folder / "work").begin(Config(models=[entry]))
    settings = {"task": "t", "name": entry["name"], "shard": 0, "store": "store", "repeats": 1}
    files = ["--requests", "requests.jsonl", "--work", "work", "--output", "replies.jsonl"]
    script = CHECKOUT / "workflow/scripts/evaluate.py"
    cost = measure([sys.executable, script, *files, "--settings", json.dumps(settings)], folder)
    with (folder / "replies.jsonl").open() as replies:
        assert sum(json.loads(line)["reply"] is not None for line in replies) == count
    return cost


def throughput(url: str) -> None:
    with project() as folder:
        cost = evaluate(folder, model(url, "wait-2", concurrency=256), 10_000)
    assert len(take_sizes(url)) == 10_000
    row(
        "10,000 requests, 2 s latency, concurrency 256",
        "80 s is the limit",
        "90% of its throughput, 300 MB",
        f"{cost.wall_s:.1f} s, {80 / cost.wall_s:.0%} of it, {cost.peak_mb:.0f} MB",
    )


def streams(url: str) -> None:
    with project() as folder:
        plain = measure([sys.executable, "-c", PLAIN_STREAMING, url], folder)
        ours = evaluate(folder, model(url, "chunks-5000", concurrency=100, stream=True), 100)
    row(
        "100 streams of 5,000 chunks each",
        f"a plain loop over the SDK's stream, {plain.wall_s:.1f} s",
        "no slower",
        f"{ours.wall_s:.1f} s, {ours.wall_s / plain.wall_s:.2f} of that",
    )


def scaling(url: str) -> None:
    bought, served = [], []
    for count in (2_000, 20_000):
        with project() as folder:
            bought.append(evaluate(folder, model(url, "wait-0", concurrency=32), count))
            served.append(evaluate(folder, model(url, "wait-0"), count))
    for work, (few, many) in (("requests", bought), ("stored answers", served)):
        row(
            f"Ten times the {work}, one evaluate job",
            f"2,000: {few.wall_s:.1f} s, {few.peak_mb:.0f} MB",
            "11 times the time, memory flat",
            f"20,000: {many.wall_s / few.wall_s:.1f} times, {many.peak_mb:.0f} MB",
        )


def main() -> None:
    with stand_in() as url:
        throughput(url)
        streams(url)
        scaling(url)


if __name__ == "__main__":
    main()
