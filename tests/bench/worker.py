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
    """A peer is not installed, or a build lacks the element or the call."""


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
            raise failure
        return result


class Remote:
    """A contender that `function` of the worker's module makes, and that stays in its process."""

    def __init__(self, worker: Worker, function: str, *arguments):
        self.worker, self.handle = worker, worker.call("_hold", function, *arguments)

    def seconds(self, first: int, count: int) -> float:
        return self.worker.call("_ask", self.handle, "seconds", first, count)

    def output(self, index: int) -> bytes:
        return self.worker.call("_ask", self.handle, "output", index)

    def close(self):
        if self.worker.process:
            self.worker.call("_ask", self.handle, "close")


def serve(module: str, connection: Connection):
    held = {}

    def answer(function: str, *arguments):
        if function == "_hold":
            contender = answer(*arguments)
            held[id(contender)] = contender
            return id(contender)
        if function == "_ask":
            handle, method, *arguments = arguments
            return getattr(held.pop(handle) if method == "close" else held[handle], method)(
                *arguments
            )
        return getattr(importlib.import_module(module), function)(*arguments)

    while True:
        try:
            function, arguments = connection.recv()
        except EOFError:
            os._exit(0)  # nobody is left to wait for the drivers' exit handlers
        try:
            connection.send((None, answer(function, *arguments)))
        except BenchError as error:
            connection.send((error, None))
        except Exception as error:  # noqa: BLE001 - the caller reports it
            connection.send((BenchError(f"{type(error).__name__}: {error}"), None))


if __name__ == "__main__":
    import worker  # under its own name, so that its errors are the ones that the modules raise

    os.set_inheritable(int(sys.argv[2]), False)
    worker.serve(sys.argv[1], Connection(int(sys.argv[2])))
