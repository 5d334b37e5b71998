#!/usr/bin/env python3
"""Times tilesim's exported Triton configurations on a real GPU, beside cuBLAS and a broad sweep.

    tilesim tune --machine h100 --gemm 2048x5120x1280 --dtype bf16 --layout nt --export triton \\
        --output 2048x5120x1280.py
    scripts/gpu/time_triton.py 2048x5120x1280.py ...

Each file is named after its shape. Prints microseconds as CSV. Needs PyTorch and Triton, unlike tilesim.
"""
import itertools
import multiprocessing
import runpy
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
import triton
import triton.language as tl

FLUSH_BYTES = 256 << 20
FINALISTS = 8


class Config(NamedTuple):
    tile_m: int
    tile_n: int
    tile_k: int
    group_m: int
    warps: int
    stages: int


@triton.jit(do_not_specialize=["M"])  # type: ignore[misc]
def product(A, B, C, M, N, K,  # type: ignore[no-untyped-def]  # Triton gives annotations its own meaning
            BLOCK_SIZE_M: tl.constexpr, BLOCK_SIZE_N: tl.constexpr,
            BLOCK_SIZE_K: tl.constexpr, GROUP_SIZE_M: tl.constexpr):
    """C[M,N] = A[M,K] * B[N,K]^T. Rows beyond an edge wrap round, and are dropped by the store."""
    band_tiles = GROUP_SIZE_M * tl.cdiv(N, BLOCK_SIZE_N)
    top = tl.program_id(0) // band_tiles * GROUP_SIZE_M
    band_rows = min(GROUP_SIZE_M, tl.cdiv(M, BLOCK_SIZE_M) - top)
    place = tl.program_id(0) % band_tiles
    rows = (top + place % band_rows) * BLOCK_SIZE_M + tl.arange(0, BLOCK_SIZE_M)
    columns = place // band_rows * BLOCK_SIZE_N + tl.arange(0, BLOCK_SIZE_N)
    depths = tl.arange(0, BLOCK_SIZE_K)
    a = A + (rows % M)[:, None] * K + depths[None, :]
    b = B + (columns % N)[None, :] * K + depths[:, None]
    sums = tl.zeros((BLOCK_SIZE_M, BLOCK_SIZE_N), tl.float32)
    for done in range(0, K, BLOCK_SIZE_K):
        inside = depths < K - done
        sums = tl.dot(tl.load(a, inside[None, :], 0.0), tl.load(b, inside[:, None], 0.0), sums)
        a += BLOCK_SIZE_K
        b += BLOCK_SIZE_K
    tl.store(C + rows[:, None] * N + columns[None, :], sums.to(tl.bfloat16),
             (rows < M)[:, None] & (columns < N)[None, :])


def operands(m: int, n: int, k: int) -> list[torch.Tensor]:
    return [torch.randn(shape, device="cuda", dtype=torch.bfloat16) for shape in ((m, k), (n, k), (m, n))]


def launch(config: Config, a: torch.Tensor, b: torch.Tensor, c: torch.Tensor) -> None:
    m, n = c.shape
    grid = (triton.cdiv(m, config.tile_m) * triton.cdiv(n, config.tile_n),)
    product[grid](a, b, c, m, n, a.shape[1], *config[:4], num_warps=config.warps, num_stages=config.stages)


def compiles(config: Config) -> bool:
    try:
        launch(config, *operands(256, 256, 256))
    except triton.OutOfResources:
        return False
    return True


def sweep() -> list[Config]:
    sizes = (16, 32, 64, 128, 256)
    every = itertools.product(sizes, sizes, (32, 64, 128), (8,), (4, 8), (2, 3, 4, 5, 6))
    return [c for c in itertools.starmap(Config, every)
            if 4 <= c.tile_m * c.tile_n // (32 * c.warps) <= 128
            and (c.stages - 1) * (c.tile_m + c.tile_n) * c.tile_k * 2 <= 227 << 10]


def exported(path: Path) -> list[Config]:
    names = ("BLOCK_SIZE_M", "BLOCK_SIZE_N", "BLOCK_SIZE_K", "GROUP_SIZE_M")
    return [Config._make([*(c.kwargs[name] for name in names), c.num_warps, c.num_stages])
            for c in runpy.run_path(str(path))["configs"]]


def microseconds(run: Callable[[], object], flush: torch.Tensor, repeats: int) -> float:
    """The median of launches that each find L2 full of clean, useless lines."""
    run()
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(repeats)]
    for start, end in events:
        flush.max()
        start.record()
        run()
        end.record()
    torch.cuda.synchronize()
    return 1000 * statistics.median(float(start.elapsed_time(end)) for start, end in events)


def compare(shape: str, picks: list[Config], swept: list[Config], flush: torch.Tensor) -> str:
    a, b, c = operands(*map(int, shape.split("x")))
    right = torch.mm(a, b.T).float()
    for config in picks:
        launch(config, a, b, c.fill_(float("nan")))
        if not (c.float() - right).norm() < 0.01 * right.norm():
            sys.exit(f"{config} gives a wrong product for {shape}")
    rough = sorted(swept, key=lambda config: microseconds(partial(launch, config, a, b, c), flush, 3))
    timed = {config: microseconds(partial(launch, config, a, b, c), flush, 21)
             for config in dict.fromkeys(picks + rough[:FINALISTS])}
    best = min(timed, key=timed.__getitem__)
    cublas = microseconds(partial(torch.mm, a, b.T, out=c), flush, 21)
    times = (timed[picks[0]], min(timed[config] for config in picks), timed[best], cublas)
    return ",".join([shape, *(f"{time:.1f}" for time in times),
                     *(" ".join(map(str, config)) for config in (picks[0], best))])


def main(paths: list[Path]) -> None:
    picks = {path.stem: exported(path) for path in paths}
    wanted = list(dict.fromkeys(itertools.chain(sweep(), *picks.values())))
    with multiprocessing.get_context("spawn").Pool() as pool:
        swept = list(itertools.compress(wanted, pool.map(compiles, wanted, 1)))
    print(f"{len(swept)} configurations", file=sys.stderr)
    flush = torch.zeros(FLUSH_BYTES // 4, device="cuda")
    print("shape,first_pick_us,best_pick_us,best_swept_us,cublas_us,first_pick,best_swept")
    for shape, configs in picks.items():
        print(compare(shape, configs, swept, flush), flush=True)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]]) if sys.argv[1:] else sys.exit(__doc__)
