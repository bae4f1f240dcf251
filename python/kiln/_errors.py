"""What the engine raises, and warns with."""


class Error(Exception):
    """Any failure of the engine's."""

    __module__ = "kiln"


class InputError(Error, ValueError):
    """A mistake in an argument, a pipeline, a manifest or a data file."""

    __module__ = "kiln"


class CompileError(Error):
    """A kernel did not compile."""

    __module__ = "kiln"


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has too little memory."""

    __module__ = "kiln"


class DeviceError(Error):
    """A kernel faulted, and this process cannot use the GPU again."""

    __module__ = "kiln"


class KilnWarning(UserWarning):
    """Something that an operation noticed, and went on from."""

    __module__ = "kiln"
