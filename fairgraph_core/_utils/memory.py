"""Telling when the machine, and not the program, is at fault."""

OUT_OF_MEMORY = "This machine ran out of memory. Try a smaller graph or fewer attributes."

_TORCH_PHRASES = ("out of memory", "can't allocate memory", "not enough memory", "bad_alloc")


def is_out_of_memory(error: BaseException) -> bool:
    """Torch raises a RuntimeError where Python raises a MemoryError.

    >>> is_out_of_memory(RuntimeError("CUDA out of memory.")), is_out_of_memory(RuntimeError("x"))
    (True, False)
    """
    said = any(phrase in str(error).lower() for phrase in _TORCH_PHRASES)
    return isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and said)
