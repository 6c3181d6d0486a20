# SPDX-License-Identifier: MIT
"""Calls a module's functions in a process of their own, which may crash or hang."""

import importlib
import os
import subprocess
import sys
from multiprocessing.connection import Connection, Pipe


class BenchError(Exception):
    """A row or a contender failed."""


class AbsentError(BenchError):
    """An optional peer is not installed."""


class Worker:
    def __init__(self, module: str, environment: dict[str, str] | None = None):
        self.command = [sys.executable, "-B", __file__, module]
        self.environment = environment or {}
        self.process = None

    def start(self):
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [*self.command, str(theirs.fileno())],
                env=os.environ | self.environment,
                pass_fds=[theirs.fileno()],
            )

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.connection.close()
        self.process = None

    def call(self, function: str, *arguments, patience: float = 120):
        if not self.process:
            self.start()
        try:
            self.connection.send((function, arguments))
            if not self.connection.poll(patience):
                raise TimeoutError
            failure, result = self.connection.recv()
        except (EOFError, OSError) as error:
            self.stop()
            hung = isinstance(error, TimeoutError)
            raise BenchError(f"no answer in {patience} s" if hung else "it crashed") from error
        if failure:
            raise BenchError(failure)
        return result


def serve(module: str, connection: Connection):
    while True:
        try:
            function, arguments = connection.recv()
        except EOFError:
            os._exit(0)  # nobody is left to wait for the drivers' exit handlers
        try:
            answer = None, getattr(importlib.import_module(module), function)(*arguments)
        except Exception as error:  # noqa: BLE001 - the caller reports it
            answer = f"{type(error).__name__}: {error}", None
        connection.send(answer)


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[2]), False)
    serve(sys.argv[1], Connection(int(sys.argv[2])))
