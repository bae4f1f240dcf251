"""Kiln's pipelines and operations, on NumPy, CuPy, PyTorch and JAX arrays.

    smooth = kiln.image.gaussian(volume, sigma=2)
    report = kiln.run("tomo_fbp", input="scan.h5", output="slices.h5")

Each plugin is a module of this package; `kiln.plugins()` lists them.
"""

from types import ModuleType
from typing import TYPE_CHECKING

from kiln import _engine
from kiln._errors import CompileError, DeviceError, Error, InputError, KilnWarning, OutOfMemoryError
from kiln._metadata import Metadata, annotate, metadata
from kiln._plugins import plugin, plugins
from kiln._ragged import Ragged
from kiln._run import Report, run
from kiln._session import clear_caches, default_device

if TYPE_CHECKING:
    from kiln import eikonal as eikonal
    from kiln import genetics as genetics
    from kiln import image as image
    from kiln import io as io
    from kiln import tomo as tomo
    from kiln import tract as tract

__all__ = [
    "CompileError",
    "DeviceError",
    "Error",
    "InputError",
    "KilnWarning",
    "Metadata",
    "OutOfMemoryError",
    "Ragged",
    "Report",
    "annotate",
    "clear_caches",
    "default_device",
    "metadata",
    "plugin",
    "plugins",
    "run",
]
__version__ = _engine.version


def __getattr__(name: str) -> ModuleType:
    if name.startswith("_") or name not in plugins():
        raise AttributeError(f"kiln has no attribute or plugin '{name}'; KILN_PLUGIN_PATH adds plugins")
    return plugin(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__", *plugins()]
