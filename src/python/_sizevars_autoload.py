"""`import torch` calls this. It lies outside the package, so that it loads nothing unless it is asked to."""

import os
import warnings


def install_if_asked() -> None:
    if os.environ.get("SIZEVARS_INDUCTOR", "") in ("", "0"):
        return
    from sizevars import inductor

    try:
        inductor.install()
    except inductor.UnsupportedVersionError as error:
        warnings.warn(f"{error}. PyTorch runs without it.", stacklevel=1)
