class Error(Exception):
    """The library refused or failed.

    `kind` is invalid_input, unavailable, out_of_memory, launch or driver. `reason` is a stable
    code such as device_unavailable, or None.
    """

    def __init__(self, message: str, kind: str = "driver", reason: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.reason = reason


class InvalidInput(Error, ValueError):
    """A shape, device, value or file was refused before any work began."""
