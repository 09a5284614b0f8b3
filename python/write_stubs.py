"""write_stubs.py PACKAGE NANOBIND writes the type stubs of the package that was built there."""

import importlib
import inspect
import re
import sys
import textwrap
from pathlib import Path
from types import ModuleType

LIKE = "myelin._arrays.Like"
FUNCTION_OF_LIKE = re.compile(rf'^( *)def .*: {LIKE}.*\n *"""(?s:.*?)"""\n', re.MULTILINE)


def overloads(function: re.Match[str]) -> str:
    """NumPy's types hold the dtype, which a result need not share with its argument."""
    forms = (function[0].replace(LIKE, "NDArray[Any]"), function[0])
    return "".join(f"{function[1]}@overload\n{form}" for form in forms)


def stub_of_core(core: ModuleType) -> str:
    generator = importlib.import_module("stubgen").StubGen(core)
    generator.put(core)
    imports = "from typing import Any, overload\n\nfrom numpy.typing import NDArray\n"
    return imports + FUNCTION_OF_LIKE.sub(overloads, generator.get())


def stub_of_oracle(oracle: ModuleType) -> str:
    text = (
        f'"""{oracle.__doc__}"""\n\nfrom typing import Any\n\nfrom numpy.typing import ArrayLike\n'
    )
    for name in oracle.__all__:
        function = getattr(oracle, name)
        listed: list[str] = []
        for each in inspect.signature(function).parameters.values():
            is_optional = each.kind is each.KEYWORD_ONLY
            if is_optional and "*" not in listed:
                listed.append("*")
            listed.append(f"{each.name}: {each.annotation}{' = ...' if is_optional else ''}")
        doc = textwrap.indent(f'"""{function.__doc__}\n"""', "    ")
        text += f"\ndef {name}({', '.join(listed)}) -> Any:\n{doc}\n"
    return text


def main() -> None:
    package, nanobind = map(Path, sys.argv[1:])
    sys.path[:0] = [str(package.parent), str(nanobind), str(nanobind / "src")]
    (package / "_core.pyi").write_text(stub_of_core(importlib.import_module("myelin._core")))
    (package / "oracle.pyi").write_text(stub_of_oracle(importlib.import_module("myelin.oracle")))


if __name__ == "__main__":
    main()
