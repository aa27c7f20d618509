"""Cuts Small C into tokens."""

import re

import small

KEYWORDS = ("long", "if", "else", "while", "return")
SYMBOLS = "<= >= == != && || < > = ! + - * / % ( ) [ ] { } , ;".split()
WORD = re.compile(r"\w+", re.ASCII)


def next_piece(text: str, start: int) -> tuple[str, str]:
    """The kind and text of what starts here. Comments have the kind "space", and what is wrong "error"."""
    if text.startswith("//", start):
        return "space", text[start:].partition("\n")[0]
    if text.startswith("/*", start):
        end = text.find("*/", start + 2)
        return ("error", "") if end < 0 else ("space", text[start:end + 2])
    if match := WORD.match(text, start):
        if match[0][0].isdigit():
            return "number" if match[0].isdigit() else "error", match[0]
        return "keyword" if match[0] in KEYWORDS else "name", match[0]
    symbols = [symbol for symbol in SYMBOLS if text.startswith(symbol, start)]
    return ("symbol", max(symbols, key=len)) if symbols else ("space" if text[start].isspace() else "error", text[start])


def lex(text: str) -> object:
    tokens, start, line = [], 0, 1
    while start < len(text):
        kind, piece = next_piece(text, start)
        if kind == "error":
            return {"error": line}
        if kind != "space":
            tokens.append([kind, piece, line])
        start, line = start + len(piece), line + piece.count("\n")
    return tokens


if __name__ == "__main__":
    small.serve(lex)
