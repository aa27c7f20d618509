"""Finds the variables that are live after each instruction."""

import small


def liveness(function: small.Function) -> list[list[str]]:
    # TODO: keep a set before and after each instruction, and sweep backwards until none changes.
    raise NotImplementedError


if __name__ == "__main__":
    small.serve(liveness)
