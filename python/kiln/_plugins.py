"""Makes a module of each plugin, when it is first imported."""

import importlib
import sys
from collections import namedtuple
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from kiln._operation import Operation
from kiln._session import follow_plugin_path, session
from kiln._signature import Signature, identifier


def plugins() -> list[str]:
    """The names of the plugins on KILN_PLUGIN_PATH, and of those that come with Kiln."""
    follow_plugin_path()
    return session().plugins()


def plugin(name: str) -> ModuleType:
    """A plugin's module. It is also `kiln.NAME`, unless the package uses that name itself."""
    if name in plugins() and name.isidentifier() and name not in {"stubs", *sys.modules["kiln"].__all__}:
        return importlib.import_module(f"kiln.{name}")
    module = ModuleType(f"kiln.{name}")
    _fill(module, name)
    return module


def _tuple_of(outputs: list[dict[str, Any]], name: str, module: ModuleType) -> type:
    fields = [identifier(port["name"]) for port in outputs]
    return namedtuple(name, fields, rename=True, module=module.__name__)


def _fill(module: ModuleType, name: str) -> None:
    manifest = session().manifest(name)
    functions = {}
    for description in manifest["operations"]:
        signature = Signature(description)
        bundle = None
        if signature.result_class is not None:
            bundle = _tuple_of(signature.outputs, signature.result_class, module)
            setattr(module, signature.result_class, bundle)
        # A real function, as dataclasses make them: Python itself then checks the arguments, and fast.
        scope: dict[str, Any] = {"__name__": module.__name__, "_call": Operation(description, bundle).call}
        exec(compile(signature.definition(), f"<kiln.{description['name']}>", "exec"), scope)
        functions[signature.name] = scope[signature.name]
        functions[signature.name].__doc__ = signature.docstring()
    vars(module).update(functions, __doc__=manifest["summary"], __all__=list(functions))


class _Importer:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        package, _, plugin_name = name.partition(".")
        if (
            package != "kiln"
            or plugin_name in ("", *sys.modules["kiln"].__all__)
            or plugin_name not in plugins()
        ):
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _fill(module, module.__name__.partition(".")[2])


sys.meta_path.append(_Importer())
