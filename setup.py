"""Installs the start-up hook. The metadata and dependencies are in pyproject.toml."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

# --user-dir is read after `import fairseq`, too late to repair that import. A .pth file is not.
HOOK_FILE = "fairseq_factuality_repairs.pth"
HOOK_LINE = "import fairseq_factuality_repairs; fairseq_factuality_repairs.install()\n"


class BuildWithHook(build_py):
    def run(self) -> None:
        super().run()
        # An editable wheel ships nothing from build_lib.
        install = self.get_finalized_command("install")
        root = install.install_lib if self.editable_mode else self.build_lib
        Path(root, HOOK_FILE).write_text(HOOK_LINE)


setup(cmdclass={"build_py": BuildWithHook})
