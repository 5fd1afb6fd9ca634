"""Tells what this user wrote from what came from someone else, by a signature.

The key is random, is made when it is first needed, and never leaves the user's state folder.
"""

import hmac
import logging
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_state_path

_KEY_BYTES = 32


def sign(text: str) -> str:
    key = _key(user_state_path("crowdproof") / "key")
    return hmac.new(key, text.encode(errors="backslashreplace"), "sha256").hexdigest()


@cache
def _key(path: Path) -> bytes:
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # A sweep's workers all start at once.
            path.touch(0o600)
            if len(path.read_bytes()) != _KEY_BYTES:
                path.write_bytes(secrets.token_bytes(_KEY_BYTES))
            return path.read_bytes()
    except OSError as error:
        logging.getLogger("crowdproof").warning(
            "Note: cannot keep a key in %s (%s), so resuming this run will need --trust.",
            path.parent,
            error.strerror,
        )
        return secrets.token_bytes(_KEY_BYTES)
