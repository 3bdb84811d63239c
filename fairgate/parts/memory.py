"""Hands freed memory back to the system."""

import ctypes
import sys

import pyarrow as pa


def return_freed_memory() -> None:
    """Allocators keep what a thread frees for that thread, so the next stage would add to it.

    Memory is slow to get again, so this is for between stages that each take a lot.
    """
    pa.default_memory_pool().release_unused()
    # Only glibc has it.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
