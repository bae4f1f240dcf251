"""The Python form of an operation: its arguments, with their order, types and documentation."""

import keyword
import re
import textwrap
from dataclasses import dataclass, replace
from typing import Any

_TYPES = {
    "bool": "bool | np.bool_",
    "int32": "SupportsIndex",
    "int64": "SupportsIndex",
    "float32": "Real",
    "float64": "Real",
    "string": "str",
    "input_path": "Path",
    "output_path": "Path",
    "any": "object",
}


@dataclass(frozen=True)
class Argument:
    name: str
    annotation: str
    default: str | None  # As source text. None if it is required.
    accepts: str
    summary: str


def identifier(name: str) -> str:
    spelt = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
    return spelt + "_" if keyword.iskeyword(spelt) else spelt


class Signature:
    def __init__(self, operation: dict[str, Any]) -> None:
        self.operation = operation
        self.name = identifier(operation["name"].partition(".")[2])
        self.outputs: list[dict[str, Any]] = operation["outputs"]
        self.result_class = self.name.title().replace("_", "") + "Result" if len(self.outputs) > 1 else None

        inputs = {port["name"]: _of_input(port) for port in operation["inputs"]}
        params = {param["name"]: _of_param(param) for param in operation["params"]}
        for name in inputs.keys() & params.keys():
            params[name] = _of_both(inputs.pop(name), params[name])
        explicit = [
            port["name"] for port in operation["inputs"] if not port["made_by"] and port["name"] in inputs
        ]
        self.positional = [inputs.pop(name) for name in explicit]
        if all(argument.default is None for argument in self.positional):
            leading = [name for name, param in params.items() if param.default is None] or list(params)[:1]
            self.positional += [params.pop(name) for name in leading]
        self.positional.sort(key=lambda argument: argument.default is not None)
        self.keywords = [*inputs.values(), *params.values()]

        required = [port for port in operation["inputs"] if not (port["optional"] or port["made_by"])]
        self.leader = identifier(required[0]["name"]) if required and not required[0]["ragged"] else None
        """The argument whose kind of array the results have."""

        # A manifest has the first right to a name.
        taken = {argument.name for argument in self.positional + self.keywords}
        self.options = {
            option.name: replace(option, name=option.name + "_" * (option.name in taken))
            for option in _options(bool(self.outputs), bool(required), operation["has_kernels"])
        }
        self.keywords += self.options.values()

    def definition(self) -> str:
        """The source of the function, which passes all on to `_call`."""

        def spell(arguments: list[Argument]) -> list[str]:
            return [one.name if one.default is None else f"{one.name}={one.default}" for one in arguments]

        def option(name: str) -> str:
            return self.options[name].name if name in self.options else "None"

        arrays = [identifier(port["name"]) for port in self.operation["inputs"]]
        params = [f"{param['name']!r}: {identifier(param['name'])}" for param in self.operation["params"]]
        params += [f"{name!r}: {option(name)}" for name in ("macros", "accuracy")]
        rest = [option(name) for name in ("out", "like", "device", "memory", "return_values")]
        return (
            f"def {self.name}({', '.join([*spell(self.positional), '*', *spell(self.keywords)])}):\n"
            f"    return _call([{', '.join(arrays)}], {{{', '.join(params)}}}, {', '.join(rest)})\n"
        )

    def docstring(self) -> str:
        lines = [self.operation["summary"] or self.operation["name"], ""]
        for paragraph in filter(None, self.operation["description"].splitlines()):
            lines += [*textwrap.wrap(paragraph, 100), ""]
        lines += ["Parameters", "----------"]
        for argument in self.positional + self.keywords:
            lines += _entry(argument)
        lines += ["", "Returns", "-------"]
        for port in self.outputs:
            lines += _entry(_of_port(port))
        if not self.outputs:
            lines += ["values : dict", "    What it found or counted."]
        return "\n".join(lines)


def _entry(argument: Argument) -> list[str]:
    summary = textwrap.wrap(argument.summary, 100, initial_indent="    ", subsequent_indent="    ")
    return [f"{argument.name} : {argument.accepts}", *summary]


def _of_port(port: dict[str, Any]) -> Argument:
    ranks = " or ".join(f"{rank}-D" for rank in port["ranks"])
    form = "kiln.Ragged" if port["ragged"] else f"{ranks} array".lstrip()
    accepts = f"{form} of {', '.join(port['dtypes'])}" if port["dtypes"] else form
    annotation = "Ragged[Any]" if port["ragged"] else "Array"
    return Argument(identifier(port["name"]), annotation, None, accepts, port["summary"])


def _of_input(port: dict[str, Any]) -> Argument:
    argument = _of_port(port)
    if port["made_by"]:
        argument = replace(
            argument, summary=f"{argument.summary} By default from {port['made_by']}.".lstrip()
        )
    if port["optional"] or port["made_by"]:
        argument = replace(argument, annotation=f"{argument.annotation} | None", default="None")
    return argument


def _of_param(param: dict[str, Any]) -> Argument:
    choices = param["choices"]
    types = [f"Literal[{', '.join(map(repr, choices))}]"] if choices else []
    if "float32" in choices or "uint8" in choices:
        types.append("DType")
    for name in param["types"]:
        scalar = name.removeprefix("list(").removesuffix(")")
        if scalar != name:
            types.append(f"Sequence[{_TYPES[scalar]}] | NDArray[Any]")
        elif not (choices and name == "string"):
            types.append(_TYPES[scalar])
    if not param["required"]:
        types.append("None")
    default = None if param["required"] else repr(param["default"])
    accepts = param["accepts"] + (f" [{param['unit']}]" if param["unit"] else "")
    return Argument(
        identifier(param["name"]), " | ".join(dict.fromkeys(types)), default, accepts, param["summary"]
    )


def _of_both(port: Argument, param: Argument) -> Argument:
    """An array goes to the input, and anything else to the parameter of the same name."""
    return replace(
        param,
        annotation=f"Array | {param.annotation}",
        accepts=f"{param.accepts}; or {port.accepts}",
        summary=f"{param.summary} As an array: {port.summary}" if port.summary else param.summary,
    )


def _options(has_outputs: bool, needs_inputs: bool, has_kernels: bool) -> list[Argument]:
    options = [
        (has_outputs, "out", "Out", "array, or a tuple with one or None for each output", "Where to write."),
        (
            has_outputs and not needs_inputs,
            "like",
            "object",
            "array",
            "Results are of its kind, on its device.",
        ),
        (
            True,
            "device",
            "str | None",
            "'auto', 'cpu' or 'cuda:N'",
            "By default the arrays' GPU, else the best.",
        ),
        (has_kernels, "macros", "Macros", "mapping, or a macro set's name", "Pins the kernels' variants."),
        (has_kernels, "accuracy", "Accuracy", "'exact', 'standard' or 'fast'", "'standard' by default."),
        (True, "memory", "int | str | None", "bytes, or a size such as '256M'", "Caps the working memory."),
    ]
    arguments = [Argument(name, kind, "None", *texts) for applies, name, kind, *texts in options if applies]
    if has_outputs:
        summary = "Return a pair: the result, and a dict of what it found or counted."
        arguments.append(Argument("return_values", "bool", "False", "bool", summary))
    return arguments
