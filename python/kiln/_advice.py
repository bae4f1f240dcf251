"""The engine words its advice for pipelines and the command line. This says the same for Python."""

import re

from kiln._errors import Error

_OPTIONS = [
    (r"--set (?=\w+[=)])", ""),
    (r"--set names", "the call names"),
    (r"(?<= )--(memory|resume|sweep)\b", r"`\1`"),
    # An array that was given in place of a path or a number.
    (r"(not \[.{60}).{100,}\]", r"\1...]"),
]
_ARRAYS = [
    (r"is not connected; add 'inputs: .*", "was not passed"),
    (r", or write 'inputs: .*", " or that input"),
    (
        r"(sinogram has no angles)(; read it with tomo.sinogram or tomo.read)?",
        r"\1, which kiln.annotate(sinogram, coordinates={0: radians}) gives it",
    ),
    (r"use a NIfTI file$", "give it one with kiln.annotate(array, affine=...)"),
    (
        r"read it with tract.read$",
        "read it with tract.read, or give kiln.annotate the attributes b_values, b_vectors and b0_threshold",
    ),
]


def reword(error: Error, operation: str | None = None) -> None:
    """Changes the error in place. That of an operation's function is made to start with its name."""
    message = str(error)
    for pattern, replacement in _OPTIONS + (_ARRAYS if operation else []):
        message = re.sub(pattern, replacement, message, flags=re.MULTILINE)
    if operation and not message.startswith(f"{operation}: "):
        message = f"{operation}: {message}"
    error.args = (message,)
