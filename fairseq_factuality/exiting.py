"""How our programs, and fairseq's, end."""

import atexit
import gc


def skip_last_collection() -> None:
    """As it exits, Python would spend a second or more on torch's and Transformers' objects."""
    atexit.register(gc.freeze)
