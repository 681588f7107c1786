"""Repairs to how fairseq's programs find a plugin and read their flags."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any

from fairseq import options, utils

PLUGIN = "fairseq_factuality"

# fairseq shows a plugin neither the flags of another task nor which flags the user typed. The
# first hooks see the general flags and the words still unread, and may change defaults. The
# second see the final result.
before_parsing: list[Callable[[ArgumentParser, Namespace, list[str]], None]] = []
after_parsing: list[Callable[[Namespace], None]] = []

_stock_import_user_module = utils.import_user_module
_stock_parse_args_and_arch = options.parse_args_and_arch


@wraps(_stock_import_user_module)
def import_user_module(args: Any) -> None:
    """fairseq reads --user-dir as a path, so it misses an installed plugin.

    It also registers nothing from a package that is already imported.
    """
    user_dir = getattr(args, "user_dir", None)
    is_plugin = user_dir is not None and Path(user_dir).name == PLUGIN
    if is_plugin and (user_dir == PLUGIN or PLUGIN in sys.modules):
        import_module(f"{PLUGIN}.tasks")
    else:
        _stock_import_user_module(args)


@wraps(_stock_parse_args_and_arch)
def parse_args_and_arch(
    parser: ArgumentParser, input_args: list[str] | None = None, *args: Any, **kwargs: Any
) -> Any:
    for prepare in before_parsing:
        prepare(parser, *parser.parse_known_args(input_args))
    parsed = _stock_parse_args_and_arch(parser, input_args, *args, **kwargs)
    for check in after_parsing:
        check(parsed if isinstance(parsed, Namespace) else parsed[0])
    return parsed


def apply() -> None:
    utils.import_user_module = import_user_module
    options.parse_args_and_arch = parse_args_and_arch
