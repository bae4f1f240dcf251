"""The one session that all calls share, through forks and up to the interpreter's exit."""

import atexit
import os

from kiln import _engine

_session: _engine.Session | None = None
_plugin_path: str | None = None


def session() -> _engine.Session:
    global _session, _plugin_path
    current = _session
    if current is None:
        _plugin_path = os.environ.get("KILN_PLUGIN_PATH")
        current = _session = _engine.Session()
    return current


def follow_plugin_path() -> None:
    if os.environ.get("KILN_PLUGIN_PATH") != _plugin_path:
        clear_caches()


def clear_caches() -> None:
    """Free the plans, kernels and working memory that calls have kept.

    Later calls read kernels' sources, tuning results and the KILN_ variables of the environment afresh.
    """
    global _session
    ended, _session = _session, None
    if ended is not None:
        ended.release_memory()


def default_device() -> str:
    """Where operations on NumPy arrays run: "cuda:0" if there is a usable GPU, else "cpu"."""
    return session().default_device()


def _start_afresh_in_child() -> None:
    # The parent's threads, and the locks that they held, did not come along.
    global _session
    _engine.forget_other_threads()
    if _session is not None:
        _session.abandon()
    _session = None


os.register_at_fork(after_in_child=_start_afresh_in_child)
atexit.register(_engine.stop_other_threads)
