# The op list, as python/src/evidence.cpp binds it.
from collections.abc import Callable
from typing import Any

_Values = dict[str, Any]

class Parameter:
    name: str
    help: str
    ranks: list[int]
    words: list[str]
    is_required: bool
    dtypes: list[str]
    default: Any

class Op:
    name: str
    summary: str
    parameters: list[Parameter]
    def oracle(self, arguments: _Values, /) -> _Values: ...
    def draw(self, seed: int, index: int, /) -> tuple[_Values, list[int]]: ...
    def violation(self, arguments: _Values, results: _Values, /) -> str | None: ...
    def shrink(self, record: list[int], fails: Callable[[_Values], bool], /) -> _Values: ...

def ops() -> list[Op]: ...
def difference(expected: _Values, actual: _Values, /) -> str | None: ...
def parse_replay(text: str, /) -> tuple[str, _Values]: ...
