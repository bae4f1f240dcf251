"""`kiln schema` takes what `kiln check` takes, and marks typical mistakes."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import yaml
from jsonschema import Draft7Validator

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build/bin/kiln"))

MANIFEST = """
name: kinds
ops:
  all:
    summary: Takes a parameter of every kind.
    inputs: {image: {dtype: float32}, other: {dtype: float32, optional: true, summary: A second one.}}
    outputs: {result: {like: image}}
    params:
      count: {type: int32, min: 1, max: 1000, default: 3, unit: pixels, summary: How many.}
      share: {type: float64, choices: [auto], min: 0, optional: true}
      switch: {type: bool, default: false}
      mode: {type: string, choices: [wrap, a.b, "2"], optional: true}
      label: {type: string, optional: true}
      sizes: {type: [int32, list(int32)], min: 1, optional: true}
      extra: {type: any, optional: true}
    kernel:
      source: all.cu
      entry: all
      macros: {BLOCK: {values: [64, 128]}, WAY: {values: [near, far]}}
      block: [BLOCK]
      grid: [1]
"""
PIPELINE = """
vars: {n: 2, yes_no: true, unset: null, which: kinds.all, pins: {BLOCK: 64}}
macro_sets: {small: {BLOCK: 64}}
steps:
  - {op: io.read, path: in.raw, shape: [4], raw_dtype: float32}
  - STEP
  - {op: io.write, path: out.npy}
"""

GOOD_KEYS = [
    "count: 1000, share: 0.5, switch: true, mode: wrap, label: 12, sizes: [1, 2], extra: {a: [1]}",
    "count: '7', share: AUTO, switch: Off, mode: a.b, sizes: 3, accuracy: exact, id: 5",
    "count: 1e2, share: 1e-3, mode: 2",
    "count: null, macros: null, inputs: null, sweep: null, accuracy: null, when: [false, true], if_used: no",
    "count: '${n}', sizes: [1, '${n}', '1${n}'], switch: '${n == 2}', mode: '${unset}', macros: '${pins}'",
    "count: {if: '${yes_no}', then: {if: false, else: 4}, else: 5}, sizes: [{if: true, then: 2}]",
    "inputs: {image: read.array, other: [read]}",
    "inputs: {if: true, then: {other: {if: '${unset}', else: read}}}",
    "macros: {BLOCK: 128, all.WAY: far}",
    "macros: {BLOCK: '64', WAY: '${unset}'}",
    "macros: {if: true, then: small, else: {BLOCK: 128}}",
    "sweep: {BLOCK: [64, 128], WAY: far}",
]
GOOD_STEPS = [
    *(f"{{op: kinds.all, {keys}}}" for keys in GOOD_KEYS),
    "{op: '${which}', count: 2}",
    "{<<: {op: kinds.all, count: 2}, switch: true}",
    "{if: '${yes_no}', then: {op: kinds.all}, else: {op: kinds.all, count: 2}}",
]

BAD_KEYS = [
    *("cuont: 2", "count: 0", "count: 1001", "count: 2.5", "count: many", "count: [2]", "count: true"),
    *(
        "count: {}",
        "count: $n",
        "share: -1",
        "share: '0,5'",
        "share: automatic",
        "switch: 2",
        "switch: maybe",
    ),
    *("mode: warp", "mode: aXb", "mode: 3", "label: [a]", "sizes: [1, 0]", "sizes: [[1]]", "sizes: [one]"),
    *("count: {if: true, then: 0}", "count: {if: true, than: 2}", "count: {then: 2}"),
    *("id: a.b", "accuracy: best", "inputs: {imgae: read}", "inputs: [read]", "inputs: read"),
    *("macros: {BLOK: 64}", "macros: {BLOCK: 65}", "macros: {WAY: FAR}", "macros: {other.BLOCK: 64}"),
    *("macros: [BLOCK]", "sweep: {BLOCK: [64, 65]}", "sweep: {BLOK: [64]}", "sweep: {count: [1, 0]}"),
]
BAD_STEPS = [
    *(f"{{op: kinds.all, {keys}}}" for keys in BAD_KEYS),
    *("{op: kinds.al}", "{op: all}", "{count: 2}", "kinds.all", "null"),
    *("{op: io.read}", "{op: io.read, path: null}", "{if: true, then: {op: kinds.all, count: 0}}"),
]


class EditorLoader(yaml.SafeLoader):
    """As in YAML 1.2, which editors read, `on` and `no` are words."""

    def construct_boolean(self, node: yaml.ScalarNode) -> bool | str:
        word = str(node.value)
        return {"true": True, "false": False}.get(word.lower(), word)


EditorLoader.add_constructor("tag:yaml.org,2002:bool", EditorLoader.construct_boolean)


def parse(text: str) -> Any:
    return yaml.load(text, EditorLoader)


def kiln(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"KILN_PLUGIN_PATH": f"{folder}:{ROOT / 'examples'}"}
    return subprocess.run([KILN, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


def check(folder: Path, text: str) -> subprocess.CompletedProcess[str]:
    (folder / "pipeline.yaml").write_text(text)
    return kiln(folder, "check", "pipeline.yaml")


def mistakes(schema: Any, document: Any) -> list[str]:
    return [f"{error.json_path}: {error.message}" for error in Draft7Validator(schema).iter_errors(document)]


def references_in(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and "$ref" in schema:
        yield schema["$ref"]
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from references_in(part)


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("schema")
    for name, manifest in [("kinds", MANIFEST), ("broken", "name: broken\nops: 3\n")]:
        (path / name).mkdir()
        (path / name / "plugin.yaml").write_text(manifest)
    (path / "kinds/all.cu").touch()
    (path / "in.raw").write_bytes(bytes(16))
    return path


@pytest.fixture(scope="module")
def schema(folder: Path) -> Any:
    return json.loads(kiln(folder, "schema").stdout)


@pytest.fixture(scope="module")
def manifest_schema(folder: Path) -> Any:
    return json.loads(kiln(folder, "schema", "--manifest").stdout)


def test_both_are_schemas_whose_references_resolve(schema: Any, manifest_schema: Any) -> None:
    for whole in (schema, manifest_schema):
        Draft7Validator.check_schema(whole)
        for reference in set(references_in(whole)):
            part = whole
            for key in reference.split("/")[1:]:
                assert key in part, reference
                part = part[key]


def test_a_broken_plugin_is_a_warning(folder: Path) -> None:
    outcome = kiln(folder, "schema")
    assert outcome.returncode == 0
    assert "the plugin 'broken' cannot be used" in outcome.stderr


def test_an_editor_finds_meanings_and_defaults(schema: Any) -> None:
    names = schema["definitions"]["operation_name"]
    assert names["enumDescriptions"][names["enum"].index("kinds.all")] == "Takes a parameter of every kind."
    count = schema["definitions"]["kinds.all"]["properties"]["count"]
    assert count["default"] == 3
    assert count["description"] == "How many. Takes an integer from 1 to 1000, in pixels; default 3."


def test_shipped_pipelines_are_valid(schema: Any) -> None:
    paths = [*ROOT.glob("configs/*.yaml"), *ROOT.glob("examples/*/pipeline.yaml")]
    assert paths
    for path in paths:
        assert mistakes(schema, parse(path.read_text())) == [], path


@pytest.mark.parametrize("step", GOOD_STEPS)
def test_it_takes_what_check_takes(folder: Path, schema: Any, step: str) -> None:
    text = PIPELINE.replace("STEP", step)
    outcome = check(folder, text)
    assert outcome.returncode == 0, outcome.stderr
    assert mistakes(schema, parse(text)) == []


@pytest.mark.parametrize("step", BAD_STEPS)
def test_it_marks_what_check_refuses(folder: Path, schema: Any, step: str) -> None:
    text = PIPELINE.replace("STEP", step)
    assert check(folder, text).returncode == 2
    found = mistakes(schema, parse(text))
    assert found
    assert all(mistake.startswith("$.steps[1]") for mistake in found)


@pytest.mark.parametrize("text", ["vars: {}", "steps: []", "steps: {op: io.read}", "version: 2", "step: []"])
def test_it_marks_mistakes_at_the_top(schema: Any, text: str) -> None:
    steps = {} if text.startswith("vars") else {"steps": [{"op": "io.read", "path": "in.npy"}]}
    assert mistakes(schema, steps | parse(text))


def test_it_has_the_top_level_keys_that_check_names(folder: Path, schema: Any) -> None:
    named = re.search(r"its keys are (.*)", check(folder, "[]").stderr)
    assert named
    assert set(named[1].split(", ")) == set(schema["properties"])


def test_shipped_manifests_are_valid(manifest_schema: Any) -> None:
    places = ("plugins", "examples", "share/kiln/templates")
    paths = [path for place in places for path in ROOT.glob(f"{place}/*/plugin.yaml")]
    assert paths
    for path in paths:
        manifest = parse(path.read_text())
        assert mistakes(manifest_schema, manifest) == [], path
        for entries in (manifest["ops"], manifest.get("jobs", {})):
            for name, entry in entries.items():
                if isinstance(entry, str):
                    # The native template is laid over the plain one.
                    folder = path.parent if (path.parent / entry).exists() else path.parents[1] / "plain"
                    entries[name] = parse((folder / entry).read_text())
        assert mistakes(manifest_schema, manifest) == [], path


# Each form of a part has a key that none takes, for which the reader lists those that it would.
UNKNOWN_KEYS = {
    "": ["zzz: 1"],
    "operation": [
        f"ops: {{o: {{zzz: 1, {form}}}}}"
        for form in ("", "kernel: {}", "kernels: {}", "element: x", "element_wise: true")
    ],
    "input": ["ops: {o: {inputs: {p: {zzz: 1}}}}"],
    "output": ["ops: {o: {outputs: {p: {zzz: 1}}}}", "ops: {o: {kernel: {}, outputs: {p: {zzz: 1}}}}"],
    "parameter": ["ops: {o: {params: {p: {zzz: 1}}}}"],
    "job": ["jobs: {j: {zzz: 1}}", "jobs: {j: {kernels: {}, zzz: 1}}"],
    "kernel": ["jobs: {j: {kernels: {k: {zzz: 1}}}}"],
    "macro": ["jobs: {j: {macros: {M: {zzz: 1}}}}"],
}


@pytest.mark.parametrize("part", UNKNOWN_KEYS)
def test_it_has_the_keys_that_the_reader_takes(tmp_path: Path, manifest_schema: Any, part: str) -> None:
    taken: set[str] = set()
    for text in UNKNOWN_KEYS[part]:
        (tmp_path / "plugin.yaml").write_text(f"name: p\n{text}")
        named = re.search(r"unknown key 'zzz'.*choose from: (.*)", kiln(tmp_path, "ops", "p").stderr)
        assert named
        taken.update(named[1].split(", "))
    assert taken == set((manifest_schema["definitions"][part] if part else manifest_schema)["properties"])


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("name: kinds", "title: kinds"),
        ("dtype: float32}", "dtype: float}"),
        ("like: image", "likes: image"),
        ("type: bool,", "type: boolean,"),
        ("type: bool,", ""),
        ("entry: all", ""),
        ("values: [64, 128]", "default: 64"),
        ("grid: [1]", "grid: [1, 1, 1, 1]"),
    ],
)
def test_it_marks_mistakes_in_a_manifest(manifest_schema: Any, right: str, wrong: str) -> None:
    assert mistakes(manifest_schema, parse(MANIFEST)) == []
    assert mistakes(manifest_schema, parse(MANIFEST.replace(right, wrong)))
