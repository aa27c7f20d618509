"""Removes loads whose value is already known, with the help of a points-to analysis."""

from collections import defaultdict

import small

Sets = defaultdict[small.Operand, set[object]]


def points_to(function: small.Function) -> Sets:
    # TODO: start from the parameters and arrays, and follow the copies.
    raise NotImplementedError


def remove_loads(function: small.Function) -> small.Function:
    # TODO: keep what is known of each pointer and index, and forget it in time.
    raise NotImplementedError


if __name__ == "__main__":
    small.serve(remove_loads)
