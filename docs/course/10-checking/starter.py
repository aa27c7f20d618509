"""Checks the names and types of a Small C program."""

import small

Scopes = list[dict[str, str]]  # the innermost last; a name's type is "long", "pointer" or "array"
Signatures = dict[str, list[str]]


class Wrong(Exception):
    pass


def require(holds: bool, error: str) -> None:
    if not holds:
        raise Wrong(error)


def look_up(name: str, scopes: Scopes) -> str:
    # TODO: find the nearest declaration.
    raise NotImplementedError


def declare(name: str, kind: str, scopes: Scopes) -> None:
    # TODO: a name may hide an outer one, but not one of its own scope.
    raise NotImplementedError


def type_of(tree: small.Tree, scopes: Scopes, functions: Signatures) -> str:
    # TODO: give "long" or "pointer", and check the operands.
    raise NotImplementedError


def check_statement(tree: small.Tree, scopes: Scopes, functions: Signatures) -> None:
    # TODO: a block opens a scope.
    raise NotImplementedError


def check(program: list[small.Tree]) -> str | None:
    functions = {"print": ["long"]}
    try:
        for function in program:
            require(function["name"] not in functions, "redeclared")
            functions[function["name"]] = [kind for kind, _ in function["parameters"]]
            scopes: Scopes = [{}]
            for kind, name in function["parameters"]:
                declare(name, kind, scopes)
            for statement in function["body"][1:]:
                check_statement(statement, scopes, functions)
    except Wrong as error:
        return str(error)
    return None


if __name__ == "__main__":
    small.serve(check)
