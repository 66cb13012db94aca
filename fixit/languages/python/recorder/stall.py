"""Fails a test that hangs, where it hangs, and lets the rest of the suite go on."""

from __future__ import annotations

import threading
from signal import ITIMER_REAL, SIG_DFL, SIGALRM, getsignal, setitimer, signal

from .orders import ORDERS


class Timeout(BaseException):
    """Not an Exception, so that a retry loop in the code under test does not swallow it."""


def _ring(_signal: int, _frame: object) -> None:
    raise Timeout(f"the test was still running after {ORDERS['test_timeout']:.0f} s")


def arm() -> None:
    # A project that uses the alarm itself, as pytest-timeout does, keeps it.
    if threading.current_thread() is threading.main_thread() and getsignal(SIGALRM) == SIG_DFL:
        signal(SIGALRM, _ring)
        setitimer(ITIMER_REAL, ORDERS["test_timeout"], ORDERS["test_timeout"])


def disarm() -> None:
    if threading.current_thread() is not threading.main_thread():
        return
    setitimer(ITIMER_REAL, 0)
    if getsignal(SIGALRM) is _ring:
        signal(SIGALRM, SIG_DFL)
