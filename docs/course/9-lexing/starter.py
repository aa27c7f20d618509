"""Cuts Small C into tokens."""

import re

import small

KEYWORDS = ("long", "if", "else", "while", "return")
SYMBOLS = "<= >= == != && || < > = ! + - * / % ( ) [ ] { } , ;".split()
WORD = re.compile(r"\w+", re.ASCII)


def next_piece(text: str, start: int) -> tuple[str, str]:
    """The kind and text of what starts here. Comments have the kind "space", and what is wrong "error"."""
    # TODO: comments first, then words, then the longest symbol.
    raise NotImplementedError


def lex(text: str) -> object:
    # TODO: take pieces until the text ends, and count lines.
    raise NotImplementedError


if __name__ == "__main__":
    small.serve(lex)
