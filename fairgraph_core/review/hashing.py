"""The hashes that sign-offs and saved runs rest on. Changing one voids every sign-off."""

import hashlib
import json
from typing import Any


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_json(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode())
