from matchbox.benchmarks.interface import Benchmark, BenchmarkInfo, PlannedTask
from matchbox.config.section import Count, Section
from matchbox.core.task import Prompt, Task


class Dial(Section):
    hours: Count = 12


SECTIONS = {"dial": (Dial, Dial)}
COLUMNS = {}


def available_benchmarks(config):
    return [BenchmarkInfo("dial", baselines=("noon",))]


def plan(name, config):
    hours = config.section("dial", Dial).hours
    task = Task(name, "dial", "Clock faces", "made up", "hour", "half", options={"hours": hours})
    prompt = Prompt("own", "The clock has struck {hour}. What does it strike next?")
    return Benchmark(name, [PlannedTask(task, prompt, ("noon",))])


def read_prompt(task, path):
    return Prompt(path.name, path.read_text())
