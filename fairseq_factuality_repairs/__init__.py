"""Every repair of fairseq 0.12.2. No installed file is edited.

A .pth file calls `install` as Python starts, so this module imports next to nothing, and nothing
else here runs until something imports fairseq.
"""

import sys


class _FairseqFinder:
    """Finds fairseq as Python would, and wraps its loader in the repairs."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name != "fairseq":
            return None
        from .importing import repaired_spec

        return repaired_spec(finder for finder in sys.meta_path if finder is not self)


def install() -> None:
    """Have the repairs applied when fairseq is imported. Safe to call again."""
    if not any(isinstance(finder, _FairseqFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _FairseqFinder())  # type: ignore[arg-type]
