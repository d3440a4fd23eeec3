"""Failures that are explained to the user in plain words."""


class Problem(Exception):
    """A failure whose message names its cause and is shown as it is."""


class Unsupported(Problem):
    """A file that is neither an image nor a video of a listed format."""


class NotInstalled(Problem):
    """A pretrained file is missing. The engine that needs it sits out, and the others answer."""


def explain(error: BaseException) -> str:
    if isinstance(error, Problem):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {error}"
