# shellcheck shell=bash
# What the scripts need of Python. They use the python3 on PATH, through a virtual environment in .venv.

# shellcheck disable=SC2154 # common.sh sets it.
venv=$root/.venv

python_identity() { "$1" -c 'import sys; print(sys.version, sys.base_prefix)' 2>/dev/null; }

has_python_headers() {
  python3 -c 'import os, sys, sysconfig
sys.exit(sys.version_info < (3, 11) or not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' 2>/dev/null
}

install_python_headers() { has_python_headers || { install_packages python3-dev && has_python_headers; }; }

# Takes names of dependency groups in pyproject.toml, where `build` stands for what the build system requires.
python_requirements() {
  python3 -c 'import sys, tomllib
project = tomllib.load(sys.stdin.buffer)
groups = project["dependency-groups"] | {"build": project["build-system"]["requires"]}
print(*(line for name in sys.argv[1:] for line in groups[name]), sep="\n")' "$@" <"$root/pyproject.toml"
}

# Makes the virtual environment $1 unless it is there, and installs the groups that follow.
prepare_venv() {
  local folder=$1 requirements
  shift
  if [[ ! -x $folder/bin/pip || $(python_identity "$folder/bin/python") != "$(python_identity python3)" ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv || return 1
    python3 -m venv --clear "$folder" || return 1
  fi
  mapfile -t requirements < <(python_requirements "$@")
  "$folder/bin/pip" install --quiet --disable-pip-version-check --no-compile --retries 1 "${requirements[@]}"
}

# Prints a Python that can build and test the package, or says why there is none. The user's own comes first,
# since it may have CuPy or PyTorch and needs no network.
python_for_tests() {
  if ! install_python_headers; then
    say "warning: without Python 3.11 or later and its headers, the Python package and its tests are left out"
    return 1
  elif python3 -c 'import h5py, jsonschema, nanobind, pytest, scipy, skimage, yaml' 2>/dev/null; then
    python3 -c 'import sys; print(sys.executable)'
  elif prepare_venv "$venv" build test >&2; then
    echo "$venv/bin/python"
  else
    say "warning: pip could not install nanobind and pytest, so the Python package and its tests are left out"
    return 1
  fi
}
