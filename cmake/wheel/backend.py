"""scikit-build-core as a back end, with CUDA's headers from PyPI on a machine that has no toolkit."""

import os
import sys
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

Settings = dict[str, str | list[str]]

# One version's headers do for all: Kiln chooses between CUDA 12 and 13 when it runs.
HEADER_WHEELS = "cuda-toolkit[crt,cudart,cufft,nvrtc]==13.0.*"


def _has_headers(root: Path) -> bool:
    return all((root / "include" / name).is_file() for name in ("cufft.h", "nvrtc.h", "crt/host_defines.h"))


def _has_toolkit() -> bool:
    """Looks where KilnCuda.cmake does."""
    roots = [Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH") if name in os.environ]
    roots += [Path("/usr/local/cuda"), Path("/opt/cuda"), Path("/usr")]
    if "CONDA_PREFIX" in os.environ:
        roots += Path(os.environ["CONDA_PREFIX"]).glob("targets/*-linux")
    return any(map(_has_headers, roots))


def _needs_header_wheels(settings: Settings | None) -> bool:
    is_decided = any(key.startswith(("cmake.define.KILN_CUDA", "wheel.cmake")) for key in settings or {})
    return not is_decided and os.environ.get("KILN_CUDA_WHEELS") != "none" and not _has_toolkit()


def get_requires_for_build_wheel(config_settings: Settings | None = None) -> list[str]:
    requires = build.get_requires_for_build_wheel(config_settings)
    return [*requires, HEADER_WHEELS] if _needs_header_wheels(config_settings) else requires


def build_wheel(
    wheel_directory: str, config_settings: Settings | None = None, metadata_directory: str | None = None
) -> str:
    settings = dict(config_settings or {})
    if _needs_header_wheels(settings):
        roots = (Path(folder, "nvidia/cu13") for folder in sys.path)
        if root := next(filter(_has_headers, roots), None):
            settings["cmake.define.KILN_CUDA_ROOT"] = str(root)
    return build.build_wheel(wheel_directory, settings, metadata_directory)
