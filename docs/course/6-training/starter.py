"""Usage: train.py OUTPUT.safetensors PROGRAM.c...    Trains a small branch network from nothing on the programs."""

import subprocess
import sys
import tempfile
from pathlib import Path

# The profile and the samples must come from builds with the same options.
BUILD = ["-O1", "--inline=none"]


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)


def collect(source: Path, scratch: Path) -> Path:
    """Profiles the program, and gives the file of its labelled branches."""
    program, profile, samples = (scratch / (source.stem + suffix) for suffix in ("", ".profile", ".samples"))
    # TODO: build `program` so that it writes `profile`, run it, and let hunch train collect write `samples`.
    return samples


def train(samples: list[Path], output: str) -> None:
    # TODO: the default options suit 25,000 branches, and make a network that is too large.
    run("hunch", "train", "parse", *samples, "-o", output, "--quiet")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        train([collect(Path(source), Path(directory)) for source in sys.argv[2:]], sys.argv[1])
