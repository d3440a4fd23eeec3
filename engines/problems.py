"""Failures that are explained to the user in plain words."""

import errno

# Native code has no exception of its own for it: these are the words of torch, CUDA, MPS, C++, the loader and threads.
_WORDS_FOR_NO_MEMORY = (
    "out of memory",
    "can't allocate memory",
    "cannot allocate memory",
    "alloc_failed",
    "bad_alloc",
    "failed to map segment",
    "can't start new thread",
)


class Problem(Exception):
    """A failure whose message names its cause and is shown as it is."""


class SystemFailure(Problem):
    """The machine is at fault, and not the call: the disk is full, or memory ran out."""


class Unsupported(Problem):
    """A file that is neither an image nor a video of a listed format."""


class NotInstalled(Problem):
    """A pretrained file is missing. The engine that needs it sits out, and the others answer."""


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    # The text of an OSError with a number holds a file's name, which may say anything.
    from_native_code = isinstance(error, RuntimeError | ImportError | OSError) and not getattr(error, "errno", None)
    return from_native_code and any(words in str(error).lower() for words in _WORDS_FOR_NO_MEMORY)


def explain(error: BaseException) -> str:
    if isinstance(error, Problem):
        return str(error)
    if is_out_of_memory(error):
        return "There is not enough memory."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {error}"
