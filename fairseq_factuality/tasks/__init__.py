"""The fairseq task. Importing this package registers everything, once."""

from .. import criterions  # noqa: F401
from . import command_line, summarization  # noqa: F401
