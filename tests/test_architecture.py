import ast
import re

from support.samples import ROOT


def test_a_package_imports_only_those_listed_above_it():
    listed = re.findall(
        r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE
    )
    source = ROOT / "fairseq_factuality"
    assert set(listed) == {path.parent.name for path in source.glob("*/__init__.py")}
    for path in source.glob("*/**/*.py"):
        package, *inner = path.relative_to(source).parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level > len(inner):
                imported = (node.module or node.names[0].name).partition(".")[0]
                assert imported not in listed[listed.index(package) + 1 :], (path, imported)
