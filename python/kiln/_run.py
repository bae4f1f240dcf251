"""Runs pipeline files."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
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
    kiln: str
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
    device: str | None = None,
    memory: int | str | None = None,
    resume: bool = False,
    sweep: Mapping[str, Iterable[object]] | None = None,
    report: str | os.PathLike[str] | None = None,
    **more_variables: object,
) -> Report:
    """Run a pipeline, and return its report.

    Parameters
    ----------
    pipeline
        A file, or the name of one that comes with Kiln, such as "tomo_fbp".
    variables, **more_variables
        Values for its variables. One that has the name of an option goes in the mapping.
    device
        "auto" (the default), "cpu", "cuda:N", or GPUs that share the work: "cuda:0,1", "cuda:all".
    memory
        A cap on the working memory on the device, in bytes or as "256M".
    resume
        Go on from where an interrupted run stopped.
    sweep
        Values for steps' parameters, such as {"smooth.sigma": [1, 2, 4]}, each with an output of its own.
    report
        A file to write the report to: a page with previews if it ends in .html, else JSON.
    """
    settings = {**(variables or {}), **more_variables}
    sweeps = {name: _values_of(name, values) for name, values in (sweep or {}).items()}
    place = "auto" if device is None else str(device)
    report_path = "" if report is None else os.fsdecode(report)
    text = _engine.run(
        os.fsdecode(pipeline), settings, place, bytes_of(memory), bool(resume), sweeps, report_path
    )
    outcome: Report = json.loads(text)
    for message in outcome["warnings"]:
        warnings.warn(message, KilnWarning, stacklevel=2)
    return outcome


def _values_of(name: str, values: Iterable[object]) -> list[object]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"'sweep' needs a list of values for '{name}', not {values!r}")
    return list(values)
