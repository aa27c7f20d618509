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
    for scope in reversed(scopes):
        if name in scope:
            return scope[name]
    raise Wrong("undeclared")


def declare(name: str, kind: str, scopes: Scopes) -> None:
    require(name not in scopes[-1], "redeclared")
    scopes[-1][name] = kind


def type_of(tree: small.Tree, scopes: Scopes, functions: Signatures) -> str:
    if not isinstance(tree, list):
        return "long" if isinstance(tree, int) or look_up(tree, scopes) == "long" else "pointer"
    operands, wanted = tree[1:], ["pointer" if tree[0] == "index" else "long", "long"]
    if tree[0] == "call":
        require(tree[1] in functions, "undeclared")
        operands, wanted = tree[2:], functions[tree[1]]
        require(len(operands) == len(wanted), "arguments")
    for operand, kind in zip(operands, wanted):
        require(type_of(operand, scopes, functions) == kind, "type")
    return "long"


def check_statement(tree: small.Tree, scopes: Scopes, functions: Signatures) -> None:
    match tree:
        case ["block", *statements]:
            inner = [*scopes, {}]
            for statement in statements:
                check_statement(statement, inner, functions)
        case ["array", name, _]:
            declare(name, "array", scopes)
        case ["declare", kind, name, value]:
            declare(name, kind, scopes)
            require(type_of(value, scopes, functions) == kind, "type")
        case ["assign", target, value]:
            is_element = isinstance(target, list) and target[0] == "index"
            require(is_element or isinstance(target, str) and look_up(target, scopes) != "array", "not assignable")
            require(type_of(target, scopes, functions) == type_of(value, scopes, functions), "type")
        case [keyword, value, *bodies]:
            require(type_of(value, scopes, functions) == "long" or keyword == "evaluate", "type")
            for body in bodies:
                check_statement(body, scopes, functions)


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
