"""The package's C++ half, in python/src."""

from typing import Any

version: str
prefix: str

class Spec:
    """An array's metadata."""

    def __init__(self, description: dict[str, Any], shape: tuple[int, ...], /) -> None: ...
    def shape(self) -> list[int]: ...
    def describe(self) -> dict[str, Any]: ...

class Call:
    """See python/src/bound_call.hpp."""

    def outputs(self) -> list[tuple[tuple[int, ...] | None, str, Spec | None]]: ...
    def allocate(self, output: int, gpu: int, /) -> Any: ...
    def run(
        self, outputs: list[Any], stream: int, waits: bool, memory: int, /
    ) -> tuple[dict[str, Any], list[str], list[tuple[Any, Any]]]: ...

class Session:
    """Plugins, devices, plans and kernels."""

    def plugins(self) -> list[str]: ...
    def manifest(self, plugin: str, /) -> dict[str, Any]: ...
    def default_device(self) -> str: ...
    def release_memory(self) -> None: ...
    def abandon(self) -> None:
        """Sees to it that nothing of the session is ever freed."""

    def bind(
        self,
        operation: str,
        device: str,
        inputs: list[tuple[str, Any, Spec | None, Any]],
        params: dict[str, Any],
        /,
    ) -> Call: ...

def run(
    pipeline: str,
    variables: dict[str, Any],
    device: str,
    memory: int,
    resume: bool,
    sweeps: dict[str, Any],
    report: str,
    /,
) -> str:
    """Returns the report as JSON."""

def parse_bytes(text: str, /) -> int:
    """0 for what is no size."""

def stop_other_threads() -> None: ...
def forget_other_threads() -> None: ...
