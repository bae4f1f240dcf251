"""Tests an installed Kiln, whose command $KILN names: a prefix, the Debian package or the wheel."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

SOURCES = Path(__file__).resolve().parents[2]
KILN = Path(os.environ["KILN"])


def run(*words: str | Path, **variables: str) -> str:
    done = subprocess.run(words, env=os.environ | variables, text=True, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def doctor() -> str:
    return run(KILN, "doctor", KILN_PLUGIN_PATH="")


@pytest.fixture(scope="module")
def prefix(doctor: str) -> Path:
    return Path(doctor.splitlines()[0].split(" in ", 1)[1])


def test_every_plugin_loads_from_the_prefix_and_has_the_one_version(doctor: str, prefix: Path) -> None:
    version = re.findall(r"project\(kiln VERSION (\S+)", (SOURCES / "CMakeLists.txt").read_text())[0]
    found = dict(re.findall(r"^plugin (\w+) +(.*)$", doctor, re.MULTILINE))
    names = [manifest.parent.name for manifest in SOURCES.glob("plugins/*/plugin.yaml")]
    assert found == {name: f"{version} in {prefix}/lib/kiln/plugins/{name}" for name in names}
    assert doctor.split()[:2] == ["Kiln", version]


def test_no_file_names_the_sources_or_the_build_folder(prefix: Path) -> None:
    assert not prefix.is_relative_to(SOURCES)
    patterns = ["*.so", "bin/kiln", "lib/libkiln*", "lib/kiln/**/*", "lib/cmake/kiln/*", "share/kiln/**/*"]
    files = [path for pattern in patterns for path in prefix.glob(pattern) if path.is_file()]
    assert prefix / "lib/libkiln_sdk.so" in files
    assert [path for path in files if f"{SOURCES}/".encode() in path.read_bytes()] == []


def test_libraries_share_the_search_path_of_the_python_that_loads_them(prefix: Path) -> None:
    patterns = ["*.so", "lib/libkiln*.so", "lib/kiln/plugins/*/*.so"]
    libraries = [path for pattern in patterns for path in prefix.glob(pattern)]
    assert prefix / "lib/kiln/plugins/io/libkiln_io.so" in libraries
    assert [path for path in libraries if "(RUNPATH)" in run("readelf", "--dynamic", path)] == []


def test_fbp_recovers_a_disc() -> None:
    columns, angles, radius, attenuation = 64, 96, 20, 0.02
    offsets = np.arange(columns) - (columns - 1) / 2
    chords = 2 * np.sqrt(np.maximum(radius**2 - offsets**2, 0))
    with h5py.File("scan.h5", "w") as scan:
        scan["exchange/data"] = np.tile(np.exp(-attenuation * chords), (angles, 2, 1)).astype(np.float32)
        scan["exchange/data_white"] = np.ones((1, 2, columns), np.float32)
        scan["exchange/data_dark"] = np.zeros((1, 2, columns), np.float32)
        scan["exchange/theta"] = np.linspace(0, 180, angles, endpoint=False)

    run(KILN, "run", "tomo_fbp", "--set", "input=scan.h5", "--set", "output=disc.npy", "--set", "center=31.5")

    distance = np.hypot(offsets[:, None], offsets)
    volume = np.load("disc.npy")
    np.testing.assert_allclose(volume[:, distance < radius - 4], attenuation, rtol=0.02)
    assert np.abs(volume[:, (distance > radius + 4) & (distance < 30)]).max() < 0.05 * attenuation


def test_the_wheel_reads_and_writes_hdf5_in_a_process_that_has_h5py(prefix: Path) -> None:
    if not (prefix / "__init__.py").exists():
        pytest.skip("needs the wheel")
    Path("copy.yaml").write_text(
        "version: 1\nsteps: [{op: io.read, path: in.h5}, {op: io.write, path: out.h5}]\n"
    )
    source = """
import h5py, kiln
with h5py.File("in.h5", "w") as file:
    file.create_dataset("data", data=[[1, 2], [3, 4]], compression="gzip")
kiln.run("copy.yaml")
with h5py.File("out.h5") as file:
    print(file["data"][:].tolist())
"""
    assert run(KILN.with_name("python"), "-c", source) == "[[1, 2], [3, 4]]\n"


def test_a_new_plugin_runs_and_is_tuned_by_the_worker() -> None:
    run(KILN, "new-plugin", "plain")
    run(
        KILN, "tune", "plain/pipeline.yaml", "--budget", "1s", "--report", "t4.json", KILN_PLUGIN_PATH="plain"
    )
    results = json.loads(Path("t4.json").read_text())["results"]
    assert {result["invalidity"] for result in results} - {"constraints"} == {"correct"}


def test_a_native_plugin_builds_with_only_the_command_on_the_path(prefix: Path) -> None:
    run(KILN, "new-plugin", "hosted", "--native")
    run("cmake", "-S", "hosted", "-B", "out", PATH=f"{KILN.parent}:{os.environ['PATH']}")
    run("cmake", "--build", "out")
    assert f"{prefix}/lib/libkiln_sdk.so" in run("grep", "-rh", "libkiln_sdk", "out/CMakeFiles", "-I")
    run(KILN, "run", "hosted/pipeline.yaml", KILN_PLUGIN_PATH="out/hosted")


@pytest.mark.parametrize(
    ("nvrtc", "headers", "is_chosen"),
    [
        ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cu13/include", True),
        ("nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "nvidia/cuda_cccl/include", True),
        ("../../../targets/x86_64-linux/lib/libnvrtc.so.12", "../../../targets/x86_64-linux/include", True),
        ("nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "elsewhere", False),
    ],
)
def test_a_whole_toolkit_beside_the_wheel_comes_before_the_systems(
    doctor: str, prefix: Path, tmp_path: Path, nvrtc: str, headers: str, is_chosen: bool
) -> None:
    if "NVRTC 1" not in doctor or not (prefix / "__init__.py").exists():
        pytest.skip("needs the wheel, and an NVRTC")
    packages = tmp_path / "lib/python3.11/site-packages"
    for folder in ("kiln/bin", "kiln/lib", "kiln.libs"):
        if (prefix.parent / folder).exists():
            shutil.copytree(
                prefix.parent / folder, packages / folder, ignore=shutil.ignore_patterns("plugins")
            )
    for name in ("kiln/__init__.py", "../../../conda-meta/history", nvrtc, f"{headers}/nv/target"):
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).touch()

    # The empty file does not load, and the error names it.
    assert (str((packages / nvrtc).resolve()) in run(packages / "kiln/bin/kiln", "doctor")) == is_chosen
