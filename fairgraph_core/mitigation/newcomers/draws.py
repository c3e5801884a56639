"""Random numbers that belong to a person, whoever else is in the batch."""

from zlib import crc32

import numpy as np
import pandas as pd
from pandas.util import hash_array


class Draws:
    """Uniform numbers between 0 and 1, fixed by a person's id, the seed and their purpose.

    >>> alone, pair = Draws.of(pd.Index(["b"]), 0), Draws.of(pd.Index(["a", "b"]), 0)
    >>> bool(alone("ties")[0] == pair("ties")[1] != pair("moves")[1])
    True
    """

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys

    @classmethod
    def of(cls, ids: pd.Index, seed: int) -> "Draws":
        return cls(hash_array(ids.to_numpy(dtype=object), hash_key=f"{seed:016}"))

    def __call__(self, purpose: str) -> np.ndarray:
        mixed = hash_array(self._keys ^ np.uint64(crc32(ascii(purpose).encode())))
        return (mixed >> np.uint64(11)) / 2**53
