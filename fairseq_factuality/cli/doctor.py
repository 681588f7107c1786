"""`doctor`."""

from argparse import Namespace

from .common import Commands, command


def add_doctor(commands: Commands) -> None:
    command(commands, "doctor", "say what is missing and how to get it", _doctor)


def _doctor(args: Namespace) -> int:
    from ..doctor import examine

    healthy = True
    for finding in examine():
        status = "ok" if finding.found else "MISSING" if finding.required else "optional"
        print(f"{status:<9}{finding.subject:<16}{finding.detail}", flush=True)
        healthy &= finding.found or not finding.required
    return 0 if healthy else 1
