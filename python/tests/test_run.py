"""kiln.run, and the package's life in a process."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kiln
import numpy as np
import pytest
from numpy.testing import assert_array_equal

Script = Callable[[str], subprocess.CompletedProcess[str]]

PIPELINE = """
version: 1
vars: {input: null, output: null, factor: 2, device: 1, memory: null}
steps:
  - {op: io.read, path: "${input}"}
  - {op: sample.scale, factor: "${factor}"}
  - {op: sample.scale, factor: "${device}"}
  - {op: io.write, path: "${output}"}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("pipeline.yaml").write_text(PIPELINE)
    np.save("in.npy", np.arange(6, dtype=np.float32))


def test_variables_and_options_stay_apart() -> None:
    report = kiln.run(
        "pipeline.yaml",
        {"device": 5},
        input=Path("in.npy"),
        output="out.npy",
        factor=np.int16(3),
        device="cpu",
    )
    assert_array_equal(np.load("out.npy"), 15 * np.arange(6))
    assert (report["device"], report["outputs"]) == ("cpu", [str(Path("out.npy").resolve())])
    assert report.keys() == kiln.Report.__required_keys__


def test_several_devices_share_a_run() -> None:
    kiln.run("pipeline.yaml", input="in.npy", output="out.npy", device="cpu,cpu", memory="1M", resume=True)
    assert_array_equal(np.load("out.npy"), 2 * np.arange(6))


def test_a_sweep_and_a_page() -> None:
    paths = {"input": "in.npy", "output": "out.npy"}
    sweep = {"scale.factor": np.array([3, 5])}
    report = kiln.run("pipeline.yaml", paths, device=None, sweep=sweep, report=Path("run.html"))
    assert [np.load(output)[1] for output in report["outputs"]] == [3, 5]
    assert "sample.scale" in Path("run.html").read_text()
    assert kiln.run("pipeline.yaml", paths, report="run.json") == json.loads(Path("run.json").read_text())
    with pytest.raises(kiln.InputError, match=r"`report`: .*in\.npy"):
        kiln.run("pipeline.yaml", paths, report="in.npy")
    with pytest.raises(kiln.InputError, match="`sweep` takes STEP_ID"):
        kiln.run("pipeline.yaml", paths, sweep={"factor": [1]})
    with pytest.raises(kiln.InputError, match="needs a list"):
        kiln.run("pipeline.yaml", paths, sweep={"scale.factor": 1})


def test_values_arrive_unchanged() -> None:
    texts = [
        "007",
        "null",
        "~",
        "true",
        "",
        " [1, 2] ",
        "${input}",
        "a: b # c",
        '"it\'s"\\n\n\t',
        "é\u2028😀\x85",
    ]
    value = {"texts": texts, "numbers": [0.1, 2.0, 1e-300, -(2**63), True, None], "a: b": np.eye(2)}
    kiln.run("pipeline.yaml", {"memory": value}, input="in.npy", output="out.npy")
    recorded = json.loads(Path("out.npy.kiln.json").read_text(encoding="utf-8"))["variables"]["memory"]
    assert repr(recorded) == repr({**value, "a: b": [[1.0, 0.0], [0.0, 1.0]]})


@pytest.mark.parametrize("name", ["[a] #1: ${b}.npy", os.fsdecode(b"caf\xe9.npy")], ids=["syntax", "latin-1"])
def test_a_file_may_have_any_name(name: str) -> None:
    kiln.run("pipeline.yaml", input="in.npy", output=name)
    assert_array_equal(kiln.io.read(name), 2 * np.arange(6))


def test_mistakes_are_worded_for_python() -> None:
    with pytest.raises(
        kiln.InputError, match=r"the variable 'input' has no value; give it one with input=\.\.\."
    ):
        kiln.run("tomo_fbp")
    with pytest.raises(
        ValueError, match="the call names the unknown variable 'factr'; did you mean 'factor'"
    ):
        kiln.run("pipeline.yaml", input="in.npy", output="out.npy", factr=1)
    with pytest.raises(kiln.InputError, match=r"tomo_fpb: no such file, nor a pipeline .* 'tomo_fbp'"):
        kiln.run("tomo_fpb")
    with pytest.raises(kiln.InputError, match="'memory' must be"):
        kiln.run("pipeline.yaml", memory="lots")


def test_other_threads_run_meanwhile() -> None:
    def spin(rounds: int) -> Any:
        return kiln.sample.pair(np.ones(1, np.float32), 1, rounds=rounds, device_="cpu")

    spin(0)
    worker = threading.Thread(target=spin, args=[300_000_000])
    ticks = 0
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        ticks += 1
    assert ticks > 5


ENDLESS = """
import os, signal, threading, time, numpy as np, kiln
np.save("in.npy", np.ones(1 << 22, np.float32))
open("slow.yaml", "w").write('''{version: 1, steps: [{op: io.read, path: in.npy},
    {op: sample.pair, lambda: 1, rounds: 100000}, {op: io.write, path: out.npy}]}''')
run = lambda: kiln.run("slow.yaml", memory="16K", device="cpu")
call = lambda: kiln.sample.pair(np.load("in.npy"), 1, rounds=100_000, memory="16K", device_="cpu")
quick = lambda: kiln.sample.pair(np.ones(999, np.float32), 2, device_="cpu").shifted.sum()
quick()
"""


def test_ctrl_c_raises_keyboard_interrupt(script: Script) -> None:
    done = script(f"""{ENDLESS}
# A shell's background jobs inherit an ignored SIGINT, which Python leaves so.
signal.signal(signal.SIGINT, signal.default_int_handler)
for work in (run, call, lambda: kiln.run("slow.yaml", memory="16K", device="cpu,cpu")):
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        work()
    except KeyboardInterrupt:
        print("interrupted", os.path.exists("out.npy"), quick())
""")
    assert (done.stdout, done.stderr) == ("interrupted False 1998.0\n" * 3, "")


def test_forks_and_the_exit_are_clean_while_threads_work(script: Script) -> None:
    done = script(f"""{ENDLESS}
import atexit, sys, warnings
warnings.simplefilter("ignore", DeprecationWarning)
def forever():
    while True:
        quick()
for work in (call, forever, forever):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
if os.fork() == 0:
    sys.exit(0 if quick() == 1998 else 1)
print(os.wait()[1])
""")
    assert (done.returncode, done.stdout, done.stderr) == (0, "0\n", "")


def test_the_module_runs_the_command_without_numpy(script: Script) -> None:
    done = script("""
        import sys, kiln.__main__
        assert "numpy" not in sys.modules
        sys.argv[1:] = ["ops", "sample.scale"]
        kiln.__main__.main()
    """)
    assert "Multiply every element" in done.stdout, done.stderr
