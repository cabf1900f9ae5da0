"""Runs claims in processes. Each file has its own, so that it cannot change another's verdicts."""

from __future__ import annotations

import inspect
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from properties.framework import loading
from properties.framework.loading import NotFound
from properties.framework.results import ClaimResult

if TYPE_CHECKING:
    from properties.framework.declared import Claim


@dataclass(frozen=True)
class Listed:
    """A claim, as the process that loaded it describes it."""

    file: Path | None  # None for a built-in claim
    number: int  # its place in that file
    id: str
    source: str
    blank: ClaimResult = field(compare=False)

    def not_run(self, reason: str, seed: int) -> ClaimResult:
        return replace(self.blank, reason=reason, seed=seed)


def _with_helpers(body: Callable[..., object]) -> list[Callable[..., object]]:
    """A function, and those of its own module that it names."""
    names = body.__code__.co_names if inspect.isfunction(body) else ()
    named = (body.__globals__.get(name) for name in names)
    helpers = (x for x in named if inspect.isfunction(x) and x.__globals__ is body.__globals__)
    return [body, *(x for x in helpers if x is not body)]


def _listed(claim: Claim, file: Path | None, number: int) -> Listed:
    try:
        source = "\n\n".join(map(inspect.getsource, _with_helpers(claim.body)))
    except (OSError, TypeError):
        source = ""
    return Listed(file, number, claim.id, source, claim.blank_result())


def _answer(pipe: Connection, runners: dict[Listed, Callable[..., ClaimResult]]) -> None:
    pipe.send(list(runners))
    while request := pipe.recv():
        from properties.framework.runner import verify

        listed, options = request
        try:
            pipe.send(runners[listed](partial(verify, **options)))
        except Exception as error:
            pipe.send(listed.not_run(f"it did not run: {error!r}", options["seed"]))


def _serve(pipe: Connection, path: Path | None) -> None:
    """A process's life: load the claims, list them, and run each that is asked for."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command stops its processes itself
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the report has standard output to itself
    if path is None:
        claims = enumerate(loading.built_in().values())
        _answer(pipe, {_listed(c, None, j): lambda action, c=c: action(c) for j, c in claims})
        return
    from properties.framework.collecting import Collected, with_claims

    def answer(found: list[Collected]) -> None:
        runners: dict[Listed, Callable[..., ClaimResult]] = {}
        for each in found:
            number = sum(listed.file == each.item.path for listed in runners)
            runners[_listed(each.claim, each.item.path, number)] = each.run
        _answer(pipe, runners)

    try:
        with_claims(path, answer)
    except NotFound as error:
        pipe.send(error)


class _Process:
    def __init__(self, path: Path | None) -> None:
        context = get_context("spawn")
        self.path, (self.pipe, theirs) = path, context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, path))
        self.process.start()
        theirs.close()
        self.claims: list[Listed] | None = None

    def load(self) -> list[Listed]:
        if self.claims is None:
            try:
                found = self.pipe.recv()
            except (EOFError, OSError):
                raise NotFound(f"{str(self.path)!r} ended the process that imported it") from None
            if isinstance(found, NotFound):
                raise found
            self.claims = found
        return self.claims

    def stop(self, patience: float) -> None:
        with suppress(OSError):
            self.pipe.send(None)
        self.process.join(patience)
        if self.process.is_alive():
            from joblib.externals.loky.backend.utils import kill_process_tree

            kill_process_tree(self.process)  # a claim may have workers of its own


class Pool:
    """Up to `jobs` processes. One that is idle is used again for the same file."""

    def __init__(self, jobs: int) -> None:
        self.jobs, self.threads, self.lock = jobs, ThreadPoolExecutor(jobs), Lock()
        self.idle: list[_Process] = []
        self.busy: list[_Process] = []

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
        with self.lock:
            self.jobs = 0
            for process in self.busy:
                process.stop(patience=0)
            for process in self.idle:
                process.stop(patience=5)

    @contextmanager
    def _process(self, path: Path | None) -> Iterator[_Process]:
        with self.lock:
            if not self.jobs:
                raise EOFError
            process = next((p for p in self.idle if p.path == path), None)
            if process:
                self.idle.remove(process)
            elif len(self.idle) + len(self.busy) >= self.jobs:
                self.idle.pop(0).stop(patience=5)
            self.busy.append(process := process or _Process(path))
        try:
            yield process
        except BaseException:
            process.stop(patience=1)
            raise
        else:
            with self.lock:
                self.idle.append(process)
        finally:
            with self.lock:
                self.busy.remove(process)

    def select(self, targets: Iterable[str]) -> list[Listed]:
        """The claims that each ID, FOLDER, FILE or FILE::ID names. By default, all of ours."""
        found = self.threads.map(self._named, list(targets) or [None])
        return list(dict.fromkeys(listed for claims in found for listed in claims))

    def _named(self, target: str | None) -> list[Listed]:
        file, _, name = (target or "").partition("::")
        is_folder = file and Path(file).is_dir() and file not in loading.built_in()
        is_path = file.endswith(".py") or Path(file).name != file or is_folder
        path, name = (Path(file).resolve(), name) if is_path else (None, file)
        with self._process(path) as process:
            claims = process.load()
        if not claims:
            raise NotFound(f"{str(path)!r} has no claims: declare one with @claim")
        if target is None or (path and not name):
            return claims
        wanted = loading.spelled(name, [listed.id for listed in claims])
        return [listed for listed in claims if listed.id == wanted]

    def verify(self, claims: Sequence[Listed], **options: Any) -> Iterator[ClaimResult]:
        """The results, in order."""
        return self.threads.map(partial(self._verify, options), claims)

    def _verify(self, options: dict[str, Any], listed: Listed) -> ClaimResult:
        try:
            with self._process(listed.file) as process:
                process.load()
                process.pipe.send((listed, options))
                result: ClaimResult = process.pipe.recv()
        except NotFound as error:
            return listed.not_run(str(error), options["seed"])
        except (EOFError, OSError):
            return listed.not_run("it ended the process that ran it", options["seed"])
        return result
