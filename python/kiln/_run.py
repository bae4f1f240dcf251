"""Runs pipeline files."""

import json
import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from kiln import _engine
from kiln._errors import InputError, KilnWarning
from kiln._plain import bytes_of


class KernelReport(TypedDict):
    name: str
    macros: dict[str, Any]
    origin: str
    accuracy: str
    launches: int
    seconds: float


class StepReport(TypedDict):
    id: str
    op: str
    seconds: float
    values: dict[str, Any]
    kernels: list[KernelReport]


class Report(TypedDict):
    """What `kiln run --report` writes."""

    version: int
    device: str
    device_name: str
    seconds: float
    compile_seconds: float
    upload_seconds: float
    download_seconds: float
    peak_device_bytes: int
    cache: dict[str, int]
    resumed_items: int
    warnings: list[str]
    outputs: list[str]
    steps: list[StepReport]
    passes: list[dict[str, Any]]


def run(
    pipeline: str | os.PathLike[str],
    variables: Mapping[str, object] | None = None,
    /,
    *,
    device: str = "auto",
    memory: int | str | None = None,
    resume: bool = False,
    **more_variables: object,
) -> Report:
    """Run a pipeline, and return its report.

    Parameters
    ----------
    pipeline
        A file, or the name of one that comes with Kiln, such as "tomo_fbp".
    variables, **more_variables
        Values for its variables. One called device, memory or resume goes in the mapping.
    device
        "auto", "cpu", "cuda:N", or GPUs that share the work: "cuda:0,1", "cuda:all".
    memory
        A cap on the working memory on the device, in bytes or as "256M".
    resume
        Go on from where an interrupted run stopped.
    """
    settings = {**(variables or {}), **more_variables}
    try:
        text = _engine.run(_find(pipeline), settings, str(device), bytes_of(memory), bool(resume))
    except InputError as error:
        raise InputError(_without_flags(str(error))) from None
    report: Report = json.loads(text)
    for message in report["warnings"]:
        warnings.warn(message, KilnWarning, stacklevel=2)
    return report


def _find(pipeline: str | os.PathLike[str]) -> str:
    typed = os.fsdecode(pipeline)
    if os.sep in typed or Path(typed).is_file():
        return typed
    shipped = sorted(Path(_engine.prefix, "share/kiln/configs").glob("*.yaml"))
    for path in shipped:
        if typed in (path.name, path.stem):
            return str(path)
    names = ", ".join(path.stem for path in shipped)
    raise InputError(f"{typed}: no such file, nor a pipeline that comes with Kiln; those are {names}")


def _without_flags(message: str) -> str:
    """The engine's advice is worded for the command line."""
    return re.sub(r"--set (?=\w+[=)])", "", message).replace("--set names", "the call names")
