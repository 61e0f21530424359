"""One exception for each `sv_status`, and those that only the package has."""


class Error(Exception):
    """A failed call. It has changed no declaration or fact."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset
        """After a failed parse, the byte of the text that is to blame."""


class ParseError(Error, ValueError):
    """Text that is not an expression."""


class ArgumentError(Error, ValueError):
    """A call that makes no sense, such as a number where a condition belongs."""


class DivisionError(Error, ZeroDivisionError):
    """A divisor that is zero."""


class ContradictionError(Error, ValueError):
    """A declaration or fact that no point satisfies."""


class LimitError(Error, OverflowError):
    """Input past a limit of the library, or a value too large for 64 bits."""


class OutOfMemoryError(Error, MemoryError):
    """The context has reached `max_bytes`, or the system has no more."""


class NoHintError(Error):
    """A guard or a hint that depends on something other than sizes with hints."""


class FrozenError(Error):
    """A new guard while the guards are frozen."""


class ShapeError(Error, ValueError, IndexError):
    """A view or an index that PyTorch would refuse, or a prologue whose inputs do not determine a size."""


class ThreadError(Error, RuntimeError):
    """A use of a context's facts while another thread has a scope open in it."""


class UnsupportedError(Error, ValueError):
    """An expression that has no exact counterpart on the other side of a conversion."""


BY_STATUS = (
    Error,
    ParseError,
    ArgumentError,
    DivisionError,
    ContradictionError,
    LimitError,
    OutOfMemoryError,
    NoHintError,
    FrozenError,
    ShapeError,
)
