"""Runs the shell in a pseudo-terminal and reads its screen. Needs `pip install pyte`."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import pyte
from support import SAYSO

PATIENCE_SECONDS = 15
TRAINING_SECONDS = 1800
# Every drawing ends by showing the cursor and moving it to its place.
END_OF_DRAWING = b"\x1b[?25h"
END_BYTES = 24


class Terminal:
    def __init__(self, descriptor: int, columns: int, rows: int) -> None:
        self.descriptor = descriptor
        self.screen = pyte.Screen(columns, rows)
        self.last_bytes = b""
        self.arrived = time.perf_counter()
        self.stream = pyte.ByteStream(self.screen)

    def press(self, keys: str) -> None:
        os.write(self.descriptor, keys.encode())

    def read(self, timeout: float) -> bytes:
        ready, _, _ = select.select([self.descriptor], [], [], timeout)
        if not ready:
            return b""
        self.arrived = time.perf_counter()
        return os.read(self.descriptor, 1 << 16)

    def feed(self, output: bytes) -> None:
        self.last_bytes = (self.last_bytes + output)[-END_BYTES:]
        # pyte knows no faint text, so that is recorded as italic, which the shell never uses.
        self.stream.feed(output.replace(b"\x1b[2m", b"\x1b[3m").replace(b"\x1b[22m", b"\x1b[22;23m"))

    def settle(self, quiet_seconds: float) -> None:
        while output := self.read(quiet_seconds):
            self.feed(output)

    def shows(self, text: str) -> bool:
        return any(text in line for line in self.screen.display)

    def wait_until(self, holds: Callable[[], bool], patience: float = PATIENCE_SECONDS) -> float:
        """The time at which the drawing that made it true arrived."""
        while not (END_OF_DRAWING in self.last_bytes and holds()):
            output = self.read(patience)
            if not output:
                raise TimeoutError("\n".join(self.screen.display))
            self.feed(output)
        return self.arrived

    def time_key(self, key: str) -> float:
        """Seconds from a key to the end of its drawing."""
        output, started = b"", time.perf_counter()
        self.press(key)
        while END_OF_DRAWING not in output:
            output += self.read(PATIENCE_SECONDS)
        seconds = time.perf_counter() - started
        self.feed(output)
        return seconds


@contextmanager
def shell(arguments: Sequence[str], columns: int, rows: int) -> Iterator[Terminal]:
    """The shell, once it has finished training."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    environment = {**os.environ, "TERM": "xterm-256color", "NO_COLOR": ""}
    process = subprocess.Popen(
        [SAYSO, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment, start_new_session=True
    )
    os.close(theirs)
    try:
        terminal = Terminal(ours, columns, rows)
        terminal.wait_until(lambda: terminal.shows("F1 help"), TRAINING_SECONDS)
        terminal.settle(0.5)
        terminal.wait_until(lambda: not terminal.shows("retraining"), TRAINING_SECONDS)
        terminal.settle(0.5)
        yield terminal
    finally:
        process.terminate()
        process.wait()
        os.close(ours)
