"""Seconds and peak memory of `msd predict` with a TF-IDF run, as the file grows.

python -m benchmarks.million [--sizes 100000 1000000] [--format csv|zst|parquet] [--keep DIR]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import zstandard

from benchmarks.corpora import synthetic_posts
from msd_core.corpus.writing import write_parts

_PIECE = 50_000
_MSD = [sys.executable, "-c", "from msd_core.cli.main import main; main()"]


def _pieces(size: int) -> Iterator[pd.DataFrame]:
    for start in range(0, size, _PIECE):
        posts = synthetic_posts(min(_PIECE, size - start), seed=start)
        # The demo's posts need no redaction, and about one real post in ten does.
        posts.loc[::10, "text"] += " Thanks u/some_one &amp; all, see https://example.org/page"
        ids = [f"p{start + number}" for number in posts.index]
        yield posts[["community", "created", "text"]].assign(id=ids)


def write_posts(size: int, path: Path) -> None:
    if path.suffix == ".parquet":
        write_parts(lambda: _pieces(size), path)
    elif path.suffix == ".zst":
        with zstandard.open(path, "wb") as file:
            for piece in _pieces(size):
                file.write(piece.to_json(orient="records", lines=True).encode())
    else:
        for number, piece in enumerate(_pieces(size)):
            piece.to_csv(path, mode="a", header=number == 0, index=False)


def measure(arguments: list[str], home: Path) -> tuple[dict[str, int], float, int]:
    """A command's result, its seconds, and the most that it and its children held in memory at once."""
    started, peak = time.perf_counter(), 0
    environment = os.environ | {"MSD_HOME": str(home)}
    with psutil.Popen([*_MSD, *arguments, "--json"], env=environment, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.02)
        return json.loads(process.stdout.read()), time.perf_counter() - started, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--format", choices=["csv", "zst", "parquet"], default="csv")
    parser.add_argument(
        "--keep", type=Path, help="A folder in which to keep the files of posts for next time."
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, out = Path(scratch, "home"), Path(scratch, "predictions.csv")
        measure(["train", "logreg", "--corpus", "demo", "--name", "tfidf"], home)
        print("| Posts | File | Seconds | Posts a second | Peak memory |\n|---|---|---|---|---|")
        for size in given.sizes:
            path = (given.keep or Path(scratch)) / f"posts-{size}.{given.format}"
            if not path.exists():
                write_posts(size, path)
            result, seconds, peak = measure(["predict", "tfidf", str(path), "--out", str(out)], home)
            assert result["posts"] == size
            file = f"{path.stat().st_size / 1e6:,.0f} MB of {given.format}"
            print(
                f"| {size:,} | {file} | {seconds:.1f} | {size / seconds:,.0f} | {peak / 1e6:,.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
