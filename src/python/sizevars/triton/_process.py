"""A check runs in a forked process, so that no fake tensor stays in a user's cache and no patch in Triton."""

from __future__ import annotations

import gc
import logging
import os
import pickle
import signal
import traceback
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from .._errors import ArgumentError, Error, LimitError

_Result = TypeVar("_Result")


def _outcome_of(job: Callable[[], Any]) -> bytes:
    try:
        return pickle.dumps(job())
    except ArgumentError as error:
        return pickle.dumps(error)
    except Exception:
        return pickle.dumps(Error(traceback.format_exc()))


def in_a_fork(job: Callable[[], _Result], seconds: int = 0) -> _Result:
    """Raises Error if the job fails, and LimitError if it takes longer than `seconds` of processor time."""
    reader, writer = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the child uses none of the other threads
        child = os.fork()
    if child == 0:
        try:
            gc.freeze()
            torch.set_num_threads(1)
            logging.disable(logging.CRITICAL)
            warnings.simplefilter("ignore")
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            with open(writer, "wb") as pipe:
                pipe.write(_outcome_of(job))
        finally:
            os._exit(0)
    os.close(writer)
    try:
        with open(reader, "rb") as pipe:
            outcome = pipe.read()
    finally:
        os.kill(child, signal.SIGKILL)
        _, status = os.waitpid(child, 0)
    if os.waitstatus_to_exitcode(status) == -signal.SIGPROF:
        raise LimitError(f"it takes more than {seconds} seconds")
    result = pickle.loads(outcome) if outcome else Error("the process of the check has ended with no result")
    if isinstance(result, Error):
        raise result
    return result  # type: ignore[no-any-return]
