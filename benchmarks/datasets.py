"""A whole run on 10,000 problems with a picture each, beside the same run on 1,000."""

import base64
import json
import random
import subprocess
import sys
from io import BytesIO
from pathlib import Path

from measure import MATCHBOX, Cost, measure, project, row

SIZES = (1_000, 10_000)
FORMS = {"paths": "as paths", "parquet": "embedded in Parquet", "base64": "as base64 in JSONL"}


def write_set(folder: Path, form: str, size: int) -> None:
    """Noise does not compress, so each picture takes 30 kB, and no two are alike."""
    import pyarrow as pa
    import pyarrow.parquet as pq
    from PIL import Image

    folder.mkdir()
    rows, noise = [], random.Random(0)
    for n in range(size):
        picture = Image.frombytes("RGB", (100, 100), noise.randbytes(30_000))
        picture.save(file := BytesIO(), "PNG", compress_level=0)
        image: object = {"bytes": file.getvalue(), "path": None}
        if form == "paths":
            (folder / (image := f"{n}.png")).write_bytes(file.getvalue())
        elif form == "base64":
            image = base64.b64encode(file.getvalue()).decode()
        problem = {"id": n, "problem": f"What does picture {n} show?", "answer": "ABCD"[n % 4]}
        rows.append(problem | {"choices": ["fog", "sand", "snow", "rain"], "image": image})
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), folder / "set.parquet")
    else:
        (folder / "set.jsonl").write_text("".join(json.dumps(fields) + "\n" for fields in rows))


def run(form: str, size: int) -> Cost:
    datasets = {"set": {"source": "set", "grader": "choice"}}
    with project(benchmarks=["set"], datasets=datasets) as folder:
        # In a process of its own, whose memory the measured ones do not inherit.
        subprocess.run([sys.executable, __file__, folder / "set", form, str(size)], check=True)
        cost = measure([*MATCHBOX, "run"], folder)
        score = json.loads((folder / "results/set/random.score.json").read_text())
        assert score["total"] == size and not score["unanswered"]
    return cost


def main() -> None:
    for form, words in FORMS.items():
        small, large = (run(form, size) for size in SIZES)
        row(
            f"A run on 10,000 problems, pictures {words}",
            f"1,000 problems, {small.cpu_s:.1f} CPU s",
            "11 times that, under 500 MB",
            f"{large.cpu_s:.1f} CPU s, {large.cpu_s / small.cpu_s:.1f} times; "
            f"{large.peak_mb:.0f} MB",
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        write_set(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
    else:
        main()
