"""Single keys from a terminal or a pipe. `click.getchar` would drop those that are typed while an answer is saved."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

QUIT = "q"


@contextmanager
def terminal(*, by_key: bool) -> Iterator[None]:
    """Have the terminal pass on each key without echoing it, or whole edited lines as usual."""
    if sys.platform == "win32" or not sys.stdin.isatty():
        yield
        return
    import termios

    before, mode = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    by_line = termios.ICANON | termios.ECHO | termios.ISIG
    mode[3] = mode[3] & ~by_line if by_key else mode[3] | by_line
    mode[6][termios.VMIN] = 1
    termios.tcsetattr(sys.stdin, termios.TCSANOW, mode)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def read_key() -> str:
    """One key, in lower case. Ctrl-C, Ctrl-D and the end of the input quit, and an arrow or the like is ""."""
    try:
        key = click.getchar() if os.name == "nt" and sys.stdin.isatty() else sys.stdin.read(1)
    except (KeyboardInterrupt, EOFError, UnicodeDecodeError):
        return QUIT
    if key == "\x1b" and os.name != "nt" and (key := sys.stdin.read(1)) in ("[", "O"):
        while "" < sys.stdin.read(1) < "@":  # the sequence ends in a letter or a tilde
            pass
        return ""
    return QUIT if key in ("", "\x03", "\x04") else key.lower()


def read_line() -> str:
    try:
        with terminal(by_key=False):
            return " ".join(sys.stdin.readline().split())
    except (KeyboardInterrupt, UnicodeDecodeError):
        return ""
