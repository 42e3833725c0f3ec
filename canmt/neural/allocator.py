"""Keeps the C allocator from handing each large tensor's memory back to the system."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Without this, glibc makes the kernel clear fresh pages for every layer's temporaries."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # the most that it accepts
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
