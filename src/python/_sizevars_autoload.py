"""`import torch` calls this. It lies outside the package, so that it loads nothing unless it is asked to."""

import os


def install_if_asked() -> None:
    if os.environ.get("SIZEVARS_INDUCTOR", "") not in ("", "0"):
        from sizevars import inductor

        inductor._install_when_needed()
