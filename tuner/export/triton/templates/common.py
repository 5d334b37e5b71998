"""The start of every Triton export. Of this file and the others here, what follows the mark is exported."""
# These imports are for the others too.
# ruff: noqa: F401
# ---- exported ----
from __future__ import annotations

import functools
import math
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import triton

if TYPE_CHECKING:  # otherwise `prepare` imports them
    import torch
    import triton.language as tl

TORCH_TYPES = {
    "fp64": "float64", "fp32": "float32", "tf32": "float32", "fp16": "float16", "bf16": "bfloat16",
    "fp8": "float8_e4m3fn", "int8": "int8", "int32": "int32"
}


class Gemm(NamedTuple):
    m: int
    n: int
    k: int
    dtype: str
    out_dtype: str
    layout: str
    batch: int = 1
    b_dtype: str = ""
    alpha: bool = False
    beta: bool = False
    epilogue: str = ""
    groups: tuple[int, ...] = ()


class Attention(NamedTuple):
    b: int
    heads: int
    kv_heads: int
    q: int
    kv: int
    d: int
    dtype: str
    causal: bool = False
    window: int = 0


class Schedule(NamedTuple):
    """The keys are tilesim's own."""

    tile_m: int
    tile_n: int
    warps: int
    stages: int
    tile_k: int = 0
    group_m: int = 1
    split_k: int = 1
    reduction: str = "atomic"
    copy: str = "threads"
    persistent: int = 0
    c_pieces: int = 1
    pack_heads: int = 1
    reverse: bool = False
    mfma_rows: int = 0

    def options(self) -> dict[str, int]:
        on_amd = {"matrix_instr_nonkdim": self.mfma_rows} if self.mfma_rows else {}
        return {"num_warps": self.warps, "num_stages": self.stages, **on_amd}


Problem = TypeVar("Problem", Gemm, Attention)


def jit(**options: Any) -> Callable[[Any], Any]:
    """Marks a function that `prepare` gives to triton.jit, with these options."""

    def mark(function: Any) -> Any:
        function.jit_options = options
        return function

    return mark


@functools.lru_cache(maxsize=None)
def prepare() -> None:
    """Waits for the first call, so that reading `configs` takes neither PyTorch nor a source file."""
    global torch, tl
    import torch
    import triton.language as tl
    for name, value in list(globals().items()):
        if isinstance(value, FunctionType) and hasattr(value, "jit_options"):
            globals()[name] = triton.jit(value, **value.jit_options)


def torch_type(name: str) -> torch.dtype:
    return getattr(torch, TORCH_TYPES[name])


def type_name(dtype: torch.dtype) -> str:
    if dtype == torch.float32:
        return "tf32" if torch.backends.cuda.matmul.allow_tf32 else "fp32"
    for name, theirs in TORCH_TYPES.items():
        if str(dtype) == f"torch.{theirs}":
            return name
    raise ValueError(f"there is no kernel for {dtype}")


def nearest(problem: Problem, tuned: Sequence[Problem]) -> Problem:
    """The tuned problem that differs in the fewest fields other than sizes, and then the least in those."""

    def distance(other: Problem) -> tuple[int, float]:
        pairs: list[tuple[Any, Any]] = list(zip(problem, other))
        return (sum(bool(x) != bool(y) if isinstance(x, (int, tuple)) else x != y for x, y in pairs),
                sum(abs(math.log(x / y)) for x, y in pairs if isinstance(x, int) and x and y))

    return min(tuned, key=distance)


def require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)
