"""What an export does when it is run as a program."""
from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import torch
import triton

from .attention import ATTENTIONS, attention
from .common import Attention, Gemm, Schedule, prepare, torch_type
from .gemm import GEMMS, matmul
# ---- exported ----

CHECKED_ROWS = 256

# One function runs a schedule. The other gives its result's distance from PyTorch's in fp64, over the limit.
if TYPE_CHECKING:
    Trial = tuple[Callable[..., torch.Tensor], Callable[[torch.Tensor], float]]


def random_tensor(dtype: str, device: str, *shape: int, scale: float = 1) -> torch.Tensor:
    values = torch.randn(shape, device=device) * (4 if dtype == "int8" else scale)
    return values.to(torch_type(dtype))


def some_rows(count: int, device: str) -> torch.Tensor:
    """Spread over all of them, with the first and the last."""
    return torch.linspace(0, count - 1, min(count, CHECKED_ROWS), dtype=torch.float64, device=device).long()


def misfit(got: torch.Tensor, right: torch.Tensor, precision: float) -> float:
    """Each element may be off by some roundings of itself, and of a typical one."""
    allowed = precision * (right.abs() + right.square().mean().sqrt()) + 1e-30
    return float(((got.double() - right).abs() / allowed).nan_to_num(torch.inf).max())


def gemm_trial(p: Gemm, device: str) -> Trial:

    def operand(dtype: str, turned: bool, entries: int, rows: int, columns: int,
                scale: float = 1) -> torch.Tensor:
        stored = random_tensor(dtype, device, entries, *((columns, rows) if turned else (rows, columns)),
                               scale=scale)
        return stored.mT if turned else stored

    steps, entries = p.epilogue.split("+"), len(p.groups) or p.batch
    a = operand(p.dtype, p.layout[0] == "t", p.batch, p.m, p.k, 1 if p.dtype == "fp8" else p.k**-0.5)
    b = operand(p.b_dtype or p.dtype, p.layout[1] == "t", entries, p.k, p.n)
    old, rows = operand(p.out_dtype, False, p.batch, p.m, p.n), some_rows(p.m, device)
    bias = random_tensor("fp32", device, entries, p.n) if "bias" in steps else None
    groups = torch.tensor(p.groups, device=device) if p.groups else None
    if groups is None:
        right = a[:, rows].double() @ b.double()
    else:
        owners = torch.bucketize(rows, groups.cumsum(0), right=True)
        right = torch.cat([
            a[:, rows[owners == group]].double() @ b[group].double() for group in range(entries)
        ], 1)
    alpha = 0.375 if p.alpha else 1
    right = alpha * right + p.beta * old[:, rows].double()
    if bias is not None:
        right += bias[:, None] if groups is None else bias[owners]
    right = right.relu() if "relu" in steps else right
    right = right * torch.sigmoid(1.702 * right) if "gelu" in steps else right
    right = right * torch.sigmoid(right) if "silu" in steps else right

    def run(schedule: Schedule, out: torch.Tensor | None = None) -> torch.Tensor:
        out = old.clone() if out is None else out
        matmul(a[0] if p.groups else a, b, out=out[0] if p.groups else out, alpha=alpha, beta=int(p.beta),
               bias=bias, activation="+".join(step for step in steps if step != "bias"), groups=groups,
               schedule=schedule)
        return out

    of_sums = {"fp64": 1e-12, "int8": 0, "tf32": 1e-2, "fp8": 1e-1}.get(p.dtype, 1e-3)
    of_result = torch.finfo(old.dtype).eps if old.is_floating_point() else 0
    return run, lambda got: misfit(got[:, rows], right, of_sums + of_result)


def attention_trial(p: Attention, device: str) -> Trial:
    q = random_tensor(p.dtype, device, p.b, p.heads, p.q, p.d)
    k, v = (random_tensor(p.dtype, device, p.b, p.kv_heads, p.kv, p.d) for _ in range(2))
    rows = some_rows(p.q, device)
    behind = (rows + p.kv - p.q)[:, None] - torch.arange(p.kv, device=device)
    hidden = ((behind < 0) | (behind >= (p.window or p.kv))) & p.causal

    def right(head: int) -> torch.Tensor:
        keys, values = (x[:, head // (p.heads // p.kv_heads)].double() for x in (k, v))
        scores = q[:, head, rows].double() @ keys.mT * p.d**-0.5
        return scores.masked_fill(hidden, -torch.inf).softmax(-1) @ values

    def run(schedule: Schedule, out: torch.Tensor | None = None) -> torch.Tensor:
        return attention(q, k, v, causal=p.causal, window=p.window, schedule=schedule)

    rights = torch.stack([right(head) for head in range(p.heads)], 1)
    return run, lambda got: misfit(got[:, :, rows], rights, 6e-2 if p.dtype == "bf16" else 2e-2)


def self_test(device: str = "cuda") -> bool:
    """Checks every schedule against PyTorch and, on a GPU, times it."""
    prepare()
    torch.manual_seed(0)
    all_right = True
    tuned: list[tuple[Gemm | Attention, list[Schedule]]] = [*GEMMS.items(), *ATTENTIONS.items()]
    for problem, schedules in tuned:
        torch.backends.cuda.matmul.allow_tf32 = problem.dtype == "tf32"
        run, judge = gemm_trial(problem, device) if isinstance(problem, Gemm) else attention_trial(
            problem, device)
        print(problem)
        for rank, schedule in enumerate(schedules):
            try:
                result = run(schedule)
            except triton.TritonError as fault:
                print(f"  {rank}: FAILED: {fault}")
                all_right = False
                continue
            is_right = judge(result) <= 1
            all_right &= is_right
            print(f"  {rank}: {'right' if is_right else 'WRONG'}", end="")
            if result.is_cuda:
                timed = functools.partial(run, schedule, result)
                print(f", {1000 * triton.testing.do_bench_cudagraph(timed, rep=2):.1f} us with a warm cache",
                      end="")
            print(flush=True)
    return all_right


# A script that gives this text to exec() lends it its own name and file.
if __name__ == "__main__" and globals().get("__file__") == self_test.__code__.co_filename:
    sys.exit(0 if self_test(*sys.argv[1:]) else 1)
