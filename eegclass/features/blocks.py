"""Trials are worked on a few at a time, which bounds the memory and suits the processor's cache."""

from eegclass.work import slices

BLOCK = 1 << 19  # values


def blocks(count: int, size: int) -> list[slice]:
    """Split `count` items of `size` values each into runs of about `BLOCK` values."""
    return slices(count, BLOCK / max(size, 1))
