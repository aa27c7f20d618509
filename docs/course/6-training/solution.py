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
    run("hunch", *BUILD, f"-fprofile-generate={profile}", source, "-o", program)
    run(program)
    run("hunch", "train", "collect", *BUILD, source, f"-fprofile-use={profile}", "-o", samples)
    return samples


def train(samples: list[Path], output: str) -> None:
    # Few branches: so a narrow, shallow network, many small steps, and weights that let no hot loop drown the rest.
    run("hunch", "train", "parse", *samples, "-o", output, "--members", 1, "--layers", 1, "--width", 16, "--epochs", 150,
        "--batch", 128, "--learning-rate", 0.01, "--weight-power", 0.25, "--calibrate", 0, "--threads", 1, "--quiet")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        train([collect(Path(source), Path(directory)) for source in sys.argv[2:]], sys.argv[1])
