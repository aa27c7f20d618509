"""Gives variables registers by colouring their interference graph."""

import small


def interference(function: small.Function) -> dict[str, set[str]]:
    # TODO: give each variable its neighbours.
    raise NotImplementedError


def allocate(function: small.Function) -> dict[str, str]:
    # TODO: simplify, then select.
    raise NotImplementedError


if __name__ == "__main__":
    small.serve(allocate)
