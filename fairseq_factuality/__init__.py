"""Train summarizers to stop making things up. This package is also fairseq's --user-dir.

Importing it loads neither torch nor fairseq.
"""

import fairseq_factuality_repairs

__version__ = "0.1.0"

fairseq_factuality_repairs.install()


def register() -> None:
    """Make the task, architectures and criterions known to fairseq, as --user-dir does."""
    from . import tasks  # noqa: F401
