"""Fused attention."""
from __future__ import annotations

import functools
import math

import torch
import triton
import triton.language as tl

from .common import Attention, Schedule, jit, nearest, prepare, require, type_name

ATTENTIONS: dict[Attention, list[Schedule]] = {}
# ---- exported ----


@jit()
def attend(sums: tl.tensor, total: tl.tensor, highest: tl.tensor, queries: tl.tensor, k: tl.tensor,
           v: tl.tensor, k_stride: tl.tensor, v_stride: tl.tensor, first: tl.tensor, last: tl.tensor,
           start: tl.tensor, end: tl.tensor, KV: tl.tensor, scale: tl.tensor, D: tl.constexpr,
           TILE_N: tl.constexpr, MASKED: tl.constexpr) -> tl.tuple:
    """Steps through the keys from `start` to `end`, of which each row sees those from `first` to `last`."""
    n, d = tl.arange(0, TILE_N), tl.arange(0, sums.shape[1])[None, :]
    for key in range(start, end, TILE_N):
        key = tl.multiple_of(key, TILE_N)
        inside = (key + n[:, None] < KV) & (d < D) if MASKED else d < D
        keys = tl.load(k + tl.cast(key, tl.int64) * k_stride + (n[:, None] * k_stride + d), inside, 0.0)
        values = tl.load(v + tl.cast(key, tl.int64) * v_stride + (n[:, None] * v_stride + d), inside, 0.0)
        scores = tl.dot(queries, keys.T) * scale
        if MASKED:
            seen = (key + n[None, :] >= first[:, None]) & (key + n[None, :] <= last[:, None])
            scores = tl.where(seen, scores, float("-inf"))
        higher = tl.maximum(highest, tl.max(scores, 1))
        weights, shrink = tl.exp2(scores - higher[:, None]), tl.exp2(highest - higher)
        total = total * shrink + tl.sum(weights, 1)
        sums = tl.dot(weights.to(values.dtype), values, sums * shrink[:, None])
        highest = higher
    return sums, total, highest


@jit(do_not_specialize=["kv_heads", "sharers", "Q", "KV", "window"])
def attention_kernel(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, logs: tl.tensor,
                     q_strides: tl.tuple, k_strides: tl.tuple, v_strides: tl.tuple, kv_heads: tl.tensor,
                     sharers: tl.tensor, Q: tl.tensor, KV: tl.tensor, window: tl.tensor, scale: tl.tensor,
                     D: tl.constexpr, TILE_D: tl.constexpr, TILE_M: tl.constexpr, TILE_N: tl.constexpr,
                     PACK_HEADS: tl.constexpr, SPLIT_K: tl.constexpr, REVERSE: tl.constexpr,
                     CAUSAL: tl.constexpr, WINDOW: tl.constexpr) -> None:
    """A block takes queries of PACK_HEADS heads, and a slice of their keys, which is an axis of `out`."""
    QUERIES: tl.constexpr = TILE_M // PACK_HEADS
    rows, packs = tl.cdiv(Q, QUERIES), tl.cdiv(sharers, PACK_HEADS)
    across = tl.num_programs(0) // rows
    if REVERSE:
        row, place = rows - 1 - tl.program_id(0) // across, tl.program_id(0) % across
    else:
        row, place = tl.program_id(0) % rows, tl.program_id(0) // rows
    part, pack, kv_head = place % SPLIT_K, place // SPLIT_K % packs, place // SPLIT_K // packs
    sequence, kv_head = (kv_head // kv_heads).to(tl.int64), (kv_head % kv_heads).to(tl.int64)
    m, d = tl.arange(0, TILE_M), tl.arange(0, TILE_D)[None, :]
    query, sharer = row * QUERIES + m % QUERIES, pack * PACK_HEADS + m // QUERIES
    real, head = (m < QUERIES * PACK_HEADS) & (query < Q) & (sharer < sharers), kv_head * sharers + sharer
    q += sequence * q_strides[0] + head * q_strides[1] + query.to(tl.int64) * q_strides[2]
    k += sequence * k_strides[0] + kv_head * k_strides[1]
    v += sequence * v_strides[0] + kv_head * v_strides[1]
    queries = tl.load(q[:, None] + d, real[:, None] & (d < D), 0.0)

    # The last key of each row, of the top row and of the bottom one. From `clear` to `dim` no mask is needed.
    last = tl.minimum(query + KV - Q, KV - 1) if CAUSAL else tl.full((TILE_M,), KV - 1, tl.int32)
    top = row * QUERIES + KV - Q if CAUSAL else KV - 1
    bottom = tl.minimum(top + QUERIES - 1, KV - 1)
    start = tl.maximum(top - window + 1, 0) // TILE_N * TILE_N if WINDOW else 0
    share = tl.cdiv(tl.cdiv(bottom + 1 - start, TILE_N), SPLIT_K) * TILE_N
    start += part * share
    end = tl.minimum(start + share, bottom + 1)
    clear = start
    if WINDOW:
        clear = tl.maximum(start, tl.cdiv(tl.maximum(bottom - window + 1, 0), TILE_N) * TILE_N)
    dim = tl.maximum(clear, tl.minimum(end, top + 1) // TILE_N * TILE_N)
    first = last - window + 1 if WINDOW else tl.zeros_like(last)

    sums, total = tl.zeros((TILE_M, TILE_D), tl.float32), tl.zeros((TILE_M,), tl.float32)
    highest = tl.full((TILE_M,), -3.0e38, tl.float32)
    if WINDOW:
        sums, total, highest = attend(sums, total, highest, queries, k, v, k_strides[2], v_strides[2], first,
                                      last, start, tl.minimum(clear, end), KV, scale, D, TILE_N, True)
    sums, total, highest = attend(sums, total, highest, queries, k, v, k_strides[2], v_strides[2], first,
                                  last, clear, dim, KV, scale, D, TILE_N, False)
    sums, total, highest = attend(sums, total, highest, queries, k, v, k_strides[2], v_strides[2], first,
                                  last, dim, end, KV, scale, D, TILE_N, True)
    at = ((sequence * kv_heads * sharers + head) * Q + query) * SPLIT_K + part
    if SPLIT_K > 1:
        tl.store(logs + at, highest + tl.log2(total), real)
    sums /= tl.where(total > 0, total, 1.0)[:, None]
    tl.store(out + at[:, None] * D + d, sums.to(out.dtype.element_ty), real[:, None] & (d < D))


@jit()
def join_keys(partial: tl.tensor, logs: tl.tensor, out: tl.tensor, D: tl.constexpr, TILE_D: tl.constexpr,
              SPLIT_K: tl.constexpr, TILE_S: tl.constexpr) -> None:
    """Weighs one query's results from the slices by their shares of the softmax."""
    query, part, d = tl.program_id(0).to(tl.int64), tl.arange(0, TILE_S), tl.arange(0, TILE_D)
    own = tl.load(logs + query * SPLIT_K + part, part < SPLIT_K, float("-inf"))
    weights = tl.exp2(own - tl.max(own, 0))
    parts = tl.load(partial + (query * SPLIT_K + part[:, None]) * D + d, (part[:, None] < SPLIT_K) & (d < D),
                    0.0)
    joined = tl.sum(weights[:, None] * parts, 0) / tl.sum(weights, 0)
    tl.store(out + query * D + d, joined.to(out.dtype.element_ty), d < D)


def tile_width(d: int) -> int:
    return max(16, int(triton.next_power_of_2(d)))


@functools.lru_cache(maxsize=4096)
def nearest_attention(problem: Attention) -> Attention:
    like = [own for own in ATTENTIONS if own.dtype == problem.dtype and tile_width(own.d) >= problem.d]
    require(bool(like), f"this file has no attention in {problem.dtype} with a d as large as {problem.d}")
    return nearest(problem, like)


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, *, causal: bool = False, window: int = 0,
              scale: float | None = None, schedule: Schedule | None = None) -> torch.Tensor:
    """softmax(scale * q @ k.mT) @ v, with the best schedule of the nearest problem in ATTENTIONS.

    The axes are sequences, heads, places and width. With `causal` the queries are the last places, so the
    last sees every key; PyTorch's is_causal takes them as the first. A `window` counts a query's own place,
    and implies causal.
    """
    prepare()
    require(
        q.dim() == k.dim() == 4 and k.shape == v.shape and q.shape[::3] == k.shape[::3] and k.numel() > 0
        and q.shape[1] % k.shape[1] == 0, "q is [b, heads, q, d], and k and v are [b, kv_heads, kv, d]")
    require(all(x.dtype == q.dtype and x.device == q.device and x.stride(3) == 1 for x in (q, k, v)),
            "q, k and v have one type and device, and the elements of a row side by side")
    (b, heads, queries, d), (kv_heads, keys), causal = q.shape, k.shape[1:3], causal or window > 0
    require(window >= 0 and (queries <= keys or not causal), "with a mask, every query must see a key")
    tuned = nearest_attention(
        Attention(b, heads, kv_heads, queries, keys, d, type_name(q.dtype), causal, window))
    s = schedule or ATTENTIONS[tuned][0]
    sharers, packed = heads // kv_heads, min(s.pack_heads, heads // kv_heads)
    out = torch.empty(q.shape, dtype=q.dtype, device=q.device)
    if out.numel() == 0:
        return out
    partial, logs = out, None
    if s.split_k > 1:
        partial = torch.empty(b, heads, queries, s.split_k, d, dtype=torch.float32, device=q.device)
        logs = torch.empty(partial.shape[:-1], dtype=torch.float32, device=q.device)
    rows = triton.cdiv(queries, s.tile_m // packed)
    with torch.cuda.device_of(q):
        attention_kernel[(b * kv_heads * triton.cdiv(sharers, packed) * rows * s.split_k,)](
            q, k, v, partial, logs, q.stride()[:3], k.stride()[:3], v.stride()[:3], kv_heads, sharers,
            queries, keys, window, (d**-0.5 if scale is None else scale) * math.log2(math.e), D=d,
            TILE_D=tile_width(d), TILE_M=s.tile_m, TILE_N=s.tile_n, PACK_HEADS=packed, SPLIT_K=s.split_k,
            REVERSE=s.reverse, CAUSAL=causal, WINDOW=window > 0, **s.options())
        if s.split_k > 1:
            join_keys[(b * heads * queries,)](partial, logs, out, d, tile_width(d), s.split_k,
                                              triton.next_power_of_2(s.split_k))
    return out
