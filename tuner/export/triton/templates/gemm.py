"""Plain, batched and grouped products."""
from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch
import triton
import triton.language as tl

from .common import Gemm, Schedule, jit, nearest, prepare, require, torch_type, type_name

GEMMS: dict[Gemm, list[Schedule]] = {}
# ---- exported ----

ACTIVATIONS = ("relu", "gelu", "silu")
TMA_BYTES = 16
LONGEST_STRIDE = 1 << 22  # so that an offset within a tile has 32 bits
JOINED_AT_ONCE = 512


@jit()
def locate(tile: tl.tensor, rows: tl.tensor, columns: tl.tensor, GROUP_M: tl.constexpr) -> tl.tuple:
    """A tile's layer, row and column. Tiles go column by column, in bands of GROUP_M rows."""
    layer, place = tile // (rows * columns), tile % (rows * columns)
    top, place = place // (GROUP_M * columns) * GROUP_M, place % (GROUP_M * columns)
    height = tl.minimum(rows - top, GROUP_M)
    return layer, top + place % height, place // height


@jit()
def finish(sums: tl.tensor, old: tl.tensor, bias: tl.tensor, alpha: tl.tensor, beta: tl.tensor,
           RELU: tl.constexpr, GELU: tl.constexpr, SILU: tl.constexpr) -> tl.tensor:
    """activation(alpha * sums + beta * old + bias), without the terms that are None."""
    if alpha is not None:
        sums *= tl.cast(alpha, sums.dtype)
    if old is not None:
        sums += tl.cast(beta, sums.dtype) * old.to(sums.dtype)
    if bias is not None:
        sums += bias.to(sums.dtype)
    if RELU:
        sums = tl.maximum(sums, 0)
    if GELU:
        sums *= tl.sigmoid(1.702 * sums)
    if SILU:
        sums *= tl.sigmoid(sums)
    return sums


@jit()
def store_tile(sums: tl.tensor, c: tl.tensor, bias: tl.tensor, inside: tl.tensor, in_columns: tl.tensor,
               alpha: tl.tensor, beta: tl.tensor, ALPHA: tl.constexpr, BETA: tl.constexpr, RELU: tl.constexpr,
               GELU: tl.constexpr, SILU: tl.constexpr) -> None:
    sums = finish(sums,
                  tl.load(c, inside) if BETA else None, None if bias is None else tl.load(bias, in_columns),
                  alpha if ALPHA else None, beta, RELU, GELU, SILU)
    tl.store(c, sums.to(c.dtype.element_ty), inside)


@jit()
def multiples(values: tl.tuple, UNITS: tl.tuple) -> tl.tuple:
    """Three values as they are, but known to be such multiples. Triton itself notices only those of 16."""
    x, y, z = UNITS
    return values[0] // x * x, values[1] // y * y, values[2] // z * z


@jit(do_not_specialize=["groups", "M"])
def gemm_by_threads(a: tl.tensor, b: tl.tensor, c: tl.tensor, bias: tl.tensor, group_rows: tl.tensor,
                    groups: tl.tensor, M: tl.tensor, N: tl.tensor, K: tl.tensor, a_strides: tl.tuple,
                    b_strides: tl.tuple, c_strides: tl.tuple, bias_stride: tl.tensor, alpha: tl.float64,
                    beta: tl.float64, TILE_M: tl.constexpr, TILE_N: tl.constexpr, TILE_K: tl.constexpr,
                    GROUP_M: tl.constexpr, SPLIT_K: tl.constexpr, ATOMIC: tl.constexpr, SUMS: tl.constexpr,
                    PRECISION: tl.constexpr, MOST_GROUPS: tl.constexpr, UNITS: tl.tuple, ALPHA: tl.constexpr,
                    BETA: tl.constexpr, RELU: tl.constexpr, GELU: tl.constexpr, SILU: tl.constexpr) -> None:
    """A block for each tile and slice of K. With groups, some of the last rows of tiles are spare."""
    M, N, K = multiples((M, N, K), UNITS[0])
    a_strides, b_strides = multiples(a_strides, UNITS[1]), multiples(b_strides, UNITS[2])
    c_strides = multiples(c_strides, UNITS[3])
    columns = tl.cdiv(N, TILE_N)
    if group_rows is None:
        layer, row, column = locate(tl.program_id(0), tl.cdiv(M, TILE_M), columns, GROUP_M)
        entry, top, bottom = layer // SPLIT_K, row * TILE_M, M
        a += entry.to(tl.int64) * a_strides[0]
        c += (entry if ATOMIC else layer).to(tl.int64) * c_strides[0]
    else:
        layer, row, column = locate(tl.program_id(0), tl.num_programs(0) // columns, columns, GROUP_M)
        each = tl.arange(0, MOST_GROUPS)
        heights = tl.load(group_rows + each, each < groups, 0).to(tl.int32)
        tiles = tl.cdiv(heights, TILE_M)
        earlier = tl.cumsum(tiles, 0) <= row
        entry = tl.sum(earlier.to(tl.int32), 0)
        if entry >= groups:
            return
        first = tl.sum(tl.where(earlier, heights, 0), 0)
        top = first + (row - tl.sum(tl.where(earlier, tiles, 0), 0)) * TILE_M
        bottom = tl.minimum(M, first + tl.sum(tl.where(each == entry, heights, 0), 0))
    steps = tl.cdiv(tl.cdiv(K, TILE_K), SPLIT_K)
    left, start = column * TILE_N, layer % SPLIT_K * steps * TILE_K
    m, n, k = tl.arange(0, TILE_M)[:, None], tl.arange(0, TILE_N)[None, :], tl.arange(0, TILE_K)
    in_rows, in_columns = top + m < bottom, left + n < N
    a += top.to(tl.int64) * a_strides[1] + start.to(tl.int64) * a_strides[2]
    b += entry.to(tl.int64) * b_strides[0] + start.to(tl.int64) * b_strides[1]
    b += left.to(tl.int64) * b_strides[2]
    a += m * a_strides[1] + k[None, :] * a_strides[2]
    b += k[:, None] * b_strides[1] + n * b_strides[2]
    sums = tl.zeros((TILE_M, TILE_N), SUMS)
    for step in range(steps):
        in_depth = k < K - start - step * TILE_K
        x = tl.load(a, in_rows & in_depth[None, :], 0.0)
        y = tl.load(b, in_depth[:, None] & in_columns, 0.0)
        sums = tl.dot(x, y.to(x.dtype), sums, input_precision=PRECISION, out_dtype=SUMS)
        a += TILE_K * a_strides[2]
        b += TILE_K * b_strides[1]
    c += top.to(tl.int64) * c_strides[1] + left.to(tl.int64) * c_strides[2]
    c += m * c_strides[1] + n * c_strides[2]
    if ATOMIC:
        tl.atomic_add(c, sums, in_rows & in_columns, sem="relaxed")
    else:
        store_tile(sums, c, None if bias is None else bias + entry * bias_stride + left + n,
                   in_rows & in_columns, in_columns, alpha, beta, ALPHA, BETA, RELU, GELU, SILU)


@jit()
def fetch(matrices: tl.tensor_descriptor, entry: tl.tensor, top: tl.tensor, left: tl.tensor,
          TURNED: tl.constexpr) -> tl.tensor:
    if TURNED:
        tile = matrices.load([entry, left, top])
        return tile.reshape(tile.shape[1], tile.shape[2]).T
    else:
        tile = matrices.load([entry, top, left])
        return tile.reshape(tile.shape[1], tile.shape[2])


@jit()
def send_piece(sums: tl.tensor, c: tl.tensor_descriptor, bias: tl.tensor, layer: tl.tensor, top: tl.tensor,
               left: tl.tensor, N: tl.tensor, alpha: tl.tensor, beta: tl.tensor, ATOMIC: tl.constexpr,
               ALPHA: tl.constexpr, BETA: tl.constexpr, RELU: tl.constexpr, GELU: tl.constexpr,
               SILU: tl.constexpr) -> None:
    n = left + tl.arange(0, sums.shape[1])
    old = fetch(c, layer, top, left, False) if BETA else None
    # Loaded with two axes, the bias would pass through shared memory as a whole tile.
    offsets = None if bias is None else tl.load(bias + n, n < N)[None, :]
    sums = finish(sums, old, offsets, alpha if ALPHA else None, beta, RELU, GELU, SILU)
    piece = sums.to(c.dtype).reshape(1, sums.shape[0], sums.shape[1])
    if ATOMIC:
        c.atomic_add([layer, top, left], piece)
    else:
        c.store([layer, top, left], piece)


@jit(do_not_specialize=["tiles", "M", "N", "K"])
def gemm_by_tma(a: tl.tensor_descriptor, b: tl.tensor_descriptor, c: tl.tensor_descriptor, bias: tl.tensor,
                tiles: tl.tensor, M: tl.tensor, N: tl.tensor, K: tl.tensor, bias_stride: tl.tensor,
                alpha: tl.float64, beta: tl.float64, TILE_M: tl.constexpr, TILE_N: tl.constexpr,
                TILE_K: tl.constexpr, GROUP_M: tl.constexpr, SPLIT_K: tl.constexpr, ATOMIC: tl.constexpr,
                SUMS: tl.constexpr, PRECISION: tl.constexpr, A_TURNED: tl.constexpr, B_TURNED: tl.constexpr,
                PERSISTENT: tl.constexpr, C_PIECES: tl.constexpr, ALPHA: tl.constexpr, BETA: tl.constexpr,
                RELU: tl.constexpr, GELU: tl.constexpr, SILU: tl.constexpr) -> None:
    """Blocks take tiles in turn. A persistent block's loads run ahead into its next tile."""
    rows, columns, steps = tl.cdiv(M, TILE_M), tl.cdiv(N, TILE_N), tl.cdiv(tl.cdiv(K, TILE_K), SPLIT_K)
    stored = tl.program_id(0)  # a count of its own, or the stores would hold back the next tile's loads
    for tile in tl.range(tl.program_id(0), tiles, tl.num_programs(0), flatten=PERSISTENT):
        layer, row, column = locate(tile, rows, columns, GROUP_M)
        sums = tl.zeros((TILE_M, TILE_N), SUMS)
        for step in range(steps):
            depth = (layer % SPLIT_K * steps + step) * TILE_K
            sums = tl.dot(fetch(a, layer // SPLIT_K, row * TILE_M, depth, A_TURNED),
                          fetch(b, layer // SPLIT_K, depth, column * TILE_N, B_TURNED), sums,
                          input_precision=PRECISION, out_dtype=SUMS)
        layer, row, column = locate(stored, rows, columns, GROUP_M)
        stored += tl.num_programs(0)
        if C_PIECES == 1:
            pieces = (sums,)
        else:
            pieces = sums.reshape(TILE_M, 2, TILE_N // 2).permute(0, 2, 1).split()
        for piece in tl.static_range(C_PIECES):
            send_piece(pieces[piece], c, None if bias is None else bias + layer * bias_stride,
                       layer // SPLIT_K if ATOMIC else layer, row * TILE_M,
                       column * TILE_N + piece * (TILE_N // C_PIECES), N, alpha, beta, ATOMIC, ALPHA, BETA,
                       RELU, GELU, SILU)


@jit()
def join_slices(partial: tl.tensor, c: tl.tensor, bias: tl.tensor, M: tl.tensor, N: tl.tensor,
                c_strides: tl.tuple, bias_stride: tl.tensor, alpha: tl.float64, beta: tl.float64,
                SLICES: tl.constexpr, TILE_M: tl.constexpr, TILE_N: tl.constexpr, ALPHA: tl.constexpr,
                BETA: tl.constexpr, RELU: tl.constexpr, GELU: tl.constexpr, SILU: tl.constexpr) -> None:
    """Adds up partial[entry, slice, m, n] over the slices, and finishes C."""
    entry, row, column = locate(tl.program_id(0), tl.cdiv(M, TILE_M), tl.cdiv(N, TILE_N), 1)
    m = (row * TILE_M + tl.arange(0, TILE_M)[:, None]).to(tl.int64)
    n, entry = column * TILE_N + tl.arange(0, TILE_N)[None, :], entry.to(tl.int64)
    sums = tl.zeros((TILE_M, TILE_N), partial.dtype.element_ty)
    for part in tl.range(SLICES, loop_unroll_factor=min(SLICES, 8)):
        sums += tl.load(partial + ((entry * SLICES + part) * M + m) * N + n, (m < M) & (n < N), 0.0)
    store_tile(sums, c + entry * c_strides[0] + m * c_strides[1] + n.to(tl.int64) * c_strides[2],
               None if bias is None else bias + entry * bias_stride + n, (m < M) & (n < N), n < N, alpha,
               beta, ALPHA, BETA, RELU, GELU, SILU)


def is_turned(matrices: torch.Tensor) -> bool:
    return bool(matrices.stride(-1) != 1 or (matrices.shape[-1] == 1 and matrices.stride(-2) == 1))


def suits_tma(matrices: torch.Tensor) -> bool:
    stored = matrices.mT if is_turned(matrices) else matrices
    lengths = [count * stored.element_size() for count in (*stored.stride()[:2], stored.shape[2])]
    return stored.stride(2) == 1 and all(x > 0 and x % TMA_BYTES == 0 for x in (stored.data_ptr(), *lengths))


def describe(matrices: torch.Tensor, rows: int, columns: int) -> object:
    from triton.tools.tensor_descriptor import TensorDescriptor
    if is_turned(matrices):
        return TensorDescriptor.from_tensor(matrices.mT, [1, columns, rows])
    return TensorDescriptor.from_tensor(matrices, [1, rows, columns])


def epilogue_arguments(alpha: float = 1, beta: float = 0, bias: torch.Tensor | None = None,
                       activation: str = "") -> dict[str, Any]:
    steps = activation.split("+") if activation else []
    require(
        set(steps) <= set(ACTIVATIONS), f"the activations are {', '.join(ACTIVATIONS)}, not {activation!r}")
    return {
        "bias": bias, "bias_stride": 0 if bias is None or bias.dim() == 1 else bias.stride(0),
        "alpha": float(alpha), "beta": float(beta), "ALPHA": alpha != 1, "BETA": beta != 0,
        **{name.upper(): name in steps
           for name in ACTIVATIONS}
    }


def multiply(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor, rows: torch.Tensor | None, dtype: str,
             schedule: Schedule, epilogue: dict[str, Any]) -> None:
    """One launch. All three have a leading axis of entries, which in a workspace counts the slices too."""
    (batch, m, k), n, s = a.shape, b.shape[2], schedule
    common = {
        "M": m, "N": n, "K": k, "TILE_M": s.tile_m, "TILE_N": s.tile_n, "TILE_K": s.tile_k,
        "GROUP_M": s.group_m, "SPLIT_K": s.split_k, "ATOMIC": s.split_k > 1 and s.reduction == "atomic",
        "SUMS": {"fp64": tl.float64, "int8": tl.int32}.get(dtype, tl.float32),
        "PRECISION": {"tf32": "tf32", "fp32": "ieee", "fp64": "ieee"}.get(dtype), **epilogue, **s.options()
    }
    groups = 0 if rows is None else len(rows)
    tile_rows = min(m, (m + max(groups, 1) * (s.tile_m - 1)) // s.tile_m)
    tiles = batch * s.split_k * tile_rows * triton.cdiv(n, s.tile_n)
    if s.copy == "tma" and not is_turned(c) and all(map(suits_tma, (a, b, c))):
        gemm_by_tma[(min(tiles, s.persistent
                         or tiles),)](describe(a, s.tile_m, s.tile_k), describe(b, s.tile_k, s.tile_n),
                                       describe(c, s.tile_m, s.tile_n // s.c_pieces), tiles=tiles,
                                       A_TURNED=is_turned(a), B_TURNED=is_turned(b),
                                       PERSISTENT=s.persistent > 0, C_PIECES=s.c_pieces, **common)
    else:
        strides = [(x.stride(0) if len(x) > 1 else 0, *x.stride()[1:]) for x in (a, b, c)]
        sizes = (m if is_turned(a) or is_turned(c) else 1, n, k)
        gemm_by_threads[(tiles,)](a, b, c, group_rows=rows, groups=groups, a_strides=strides[0],
                                   b_strides=strides[1], c_strides=strides[2], UNITS=tuple(
                                       tuple(tl.constexpr(math.gcd(x, 16)) for x in three)
                                       for three in (sizes, *strides)),
                                   MOST_GROUPS=triton.next_power_of_2(groups), **common)


def multiply_in_slices(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor, dtype: str, schedule: Schedule,
                       epilogue: dict[str, Any]) -> None:
    (batch, m, n), plain = c.shape, epilogue_arguments()
    sums = {"fp64": torch.float64, "int8": torch.int32}.get(dtype, torch.float32)
    is_atomic = schedule.reduction == "atomic"
    only_adds = epilogue["bias"] is None and epilogue["beta"] in (0, 1) and {
        **epilogue, "beta": 0, "BETA": 0
    } == plain
    if is_atomic and c.dtype == sums and only_adds:
        multiply(a, b, c if epilogue["BETA"] else c.zero_(), None, dtype, schedule, plain)
        return
    slices = 1 if is_atomic else schedule.split_k
    partial = (torch.zeros if is_atomic else torch.empty)(batch * slices, m, n, dtype=sums, device=c.device)
    multiply(a, b, partial, None, dtype, schedule, plain)
    tile_n = min(JOINED_AT_ONCE, triton.next_power_of_2(n))
    tile_m = JOINED_AT_ONCE // tile_n
    join_slices[(batch * triton.cdiv(m, tile_m) * triton.cdiv(n, tile_n),)](partial, c, M=m, N=n,
                                                                             c_strides=c.stride(),
                                                                             SLICES=slices, TILE_M=tile_m,
                                                                             TILE_N=tile_n, **epilogue)


@functools.lru_cache(maxsize=4096)
def nearest_gemm(problem: Gemm) -> Gemm:
    """Types are settled before sizes, so that the precision of a result never depends on its shape."""
    def kind(of: Gemm) -> object:
        return torch_type(of.dtype), of.b_dtype, bool(of.groups)

    like = [tuned for tuned in GEMMS if kind(tuned) == kind(problem)]
    like = [tuned for tuned in like if tuned.dtype == problem.dtype] or like
    require(bool(like), f"this file has no {'grouped ' * bool(problem.groups)}product of {problem.dtype} by "
            f"{problem.b_dtype or problem.dtype}; see GEMMS, and export one")
    outs = [tuned.out_dtype for tuned in like]
    out = min(outs, key=lambda name: name != (problem.out_dtype or problem.dtype))
    return nearest(problem, [tuned for tuned in like if tuned.out_dtype == out])


def choose_schedule(problem: Gemm, tuned: Gemm) -> Schedule:
    """TMA needs more shared memory for another C, or to turn factors of other than 16 bits."""
    turns = problem.layout != tuned.layout and tuned.dtype not in ("fp16", "bf16")
    differs = turns or problem.beta > tuned.beta or problem.out_dtype not in ("", tuned.out_dtype)
    return GEMMS[tuned][0]._replace(copy="threads") if differs else GEMMS[tuned][0]


def span(tensor: torch.Tensor) -> range:
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
    length = (last + 1) * tensor.element_size() if tensor.numel() > 0 else 0
    return range(tensor.data_ptr(), tensor.data_ptr() + length)


def overlap(x: torch.Tensor, y: torch.Tensor) -> bool:
    return max(span(x).start, span(y).start) < min(span(x).stop, span(y).stop)


def check_operands(a: torch.Tensor, b: torch.Tensor, out: torch.Tensor | None, bias: torch.Tensor | None,
                   rows: torch.Tensor | None) -> None:
    given = [tensor for tensor in (a, b, out, bias, rows) if tensor is not None]
    require(all(tensor.device == a.device for tensor in given), "the tensors are on different devices")
    if rows is None:
        require(
            a.dim() in (2, 3) and b.dim() == a.dim() and a.shape[:-2] == b.shape[:-2],
            f"A and B are two matrices or two equal batches, not {tuple(a.shape)} and {tuple(b.shape)}"
        )
    else:
        require(
            a.dim() == 2 and b.dim() == 3 and rows.shape == b.shape[:1] and rows.is_contiguous()
            and len(b) > 0, "with groups, A is a matrix, and there is a B for each count of rows")
    require(out is None or not any(overlap(out, x) for x in (a, b, bias) if x is not None),
            "`out` lies in the memory of an input")
    require(a.shape[-1] == b.shape[-2], f"A has {a.shape[-1]} columns, and B has {b.shape[-2]} rows")
    require(out is None or out.shape == (*a.shape[:-1], b.shape[-1]),
            "`out` has another shape than the product")
    require(
        bias is None or (bias.shape in (b.shape[-1:], (*b.shape[:-2], b.shape[-1])) and bias.stride(-1) == 1),
        "`bias` has a value for each column, side by side, once or for each B")
    require(all(max(tensor.stride()[-2:]) <= LONGEST_STRIDE for tensor in given),
            f"rows may be at most {LONGEST_STRIDE} elements apart")


def matmul(a: torch.Tensor, b: torch.Tensor, *, out: torch.Tensor | None = None, alpha: float = 1,
           beta: float = 0, bias: torch.Tensor | None = None, activation: str = "",
           groups: torch.Tensor | Sequence[int] | None = None,
           schedule: Schedule | None = None) -> torch.Tensor:
    """activation(alpha * a @ b + beta * out + bias), with the best schedule of the nearest problem in GEMMS.

    The tensors may have any sizes and strides: layout nt is `matmul(x, weight.T)`. Without `out`, the result
    has the type that was tuned for. `activation` is relu, silu, or gelu in the form x * sigmoid(1.702 * x).
    `groups` has the rows of A that each matrix of B multiplies; a tensor of them is taken on trust.
    There are no gradients.
    """
    prepare()
    if a.dim() > 2 and b.dim() == 2:
        flat = matmul(a.flatten(0, -2), b, out=None if out is None else out.view(-1, out.shape[-1]),
                      alpha=alpha, beta=beta, bias=bias, activation=activation, groups=groups,
                      schedule=schedule)
        return flat.unflatten(0, a.shape[:-1])
    if groups is not None and not isinstance(groups, torch.Tensor):
        require(
            min(groups, default=0) >= 0 and sum(groups) == len(a),
            "the groups do not add up to the rows of A")
        groups = torch.tensor(groups, dtype=torch.int32, device=a.device)
    check_operands(a, b, out, bias, groups)
    require(out is not None or beta == 0, "beta needs `out`")
    epilogue = epilogue_arguments(alpha, beta, bias, activation)
    require(a.is_floating_point() or (alpha == 1 and beta in (0, 1) and bias is None and not activation),
            "whole numbers take no alpha, bias or activation, and a beta of 0 or 1")
    problem = Gemm(
        a.shape[-2], b.shape[-1], a.shape[-1], type_name(a.dtype), beta=beta != 0, alpha=alpha != 1,
        out_dtype="" if out is None else type_name(out.dtype).replace("tf32", "fp32"),
        layout="nt"[is_turned(a)] + "nt"[is_turned(b)], batch=len(a) if a.dim() == 3 else 1,
        b_dtype="" if b.dtype == a.dtype else type_name(b.dtype), groups=() if groups is None else (1,),
        epilogue="+".join(["bias"] * (bias is not None) + [activation] * bool(activation)))
    tuned = nearest_gemm(problem)
    schedule = schedule or choose_schedule(problem, tuned)
    if out is None:
        out = torch.empty(*a.shape[:-1], b.shape[-1], dtype=torch_type(tuned.out_dtype), device=a.device)
    if out.numel() == 0:
        return out
    a, b, c = (tensor if tensor.dim() == 3 else tensor[None] for tensor in (a, b, out))
    with torch.cuda.device_of(a):
        if groups is not None:
            multiply(a, b, c, groups, tuned.dtype, schedule._replace(split_k=1, copy="threads"), epilogue)
        elif schedule.split_k > 1:
            multiply_in_slices(a, b, c, tuned.dtype, schedule, epilogue)
        else:
            multiply(a, b, c, None, tuned.dtype, schedule, epilogue)
    return out
