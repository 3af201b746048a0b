#!/usr/bin/env python3
"""Has Halide print and run each pipeline below: make.py FOLDER [NAME...]. Needs `pip install halide numpy`.

Each gets a folder with both dumps, its inputs, Halide's outputs, and case.json, which says how to run it.
"""

from itertools import pairwise

import halide as hl
from case import c, main, pipeline, x, xi, xo, y, yi, yo


@pipeline
def blur(case):
    source, rows, out = case.image("input", "uint8", 20, 12), hl.Func("blur_x"), hl.Func("blur_y")
    rows[x, y] = (hl.u16(source[x, y]) + source[x + 1, y] + source[x + 2, y]) / 3
    out[x, y] = hl.u8((rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) / 3)
    out.split(y, yo, yi, 4).parallel(yo).vectorize(x, 8)
    rows.compute_at(out, yo).vectorize(x, 8)
    return out, [18, 10]


@pipeline
def masks(case):
    mask, source = case.image("in", "bool", 21, 5), case.image("level", "int8", 21, 5)
    inner, out = hl.Func("inner"), hl.Func("out")
    inner[x, y] = mask[x, y] != (source[x, y] < case.scalar("limit", hl.Int(8), -3))
    out[x, y] = (inner[x, y] & ~inner[x + 1, y]) | hl.cast(hl.Bool(), source[x, y] & 6)
    inner.compute_at(out, y).vectorize(x, 4)
    out.vectorize(x, 8)
    return out, [20, 5]


@pipeline
def wide_hash(case):
    source, out = case.image("keys", "uint64", 19, 3), hl.Func("hashed")
    mixed = (source[x, y] ^ (source[x, y] >> 29)) * case.scalar("odd", hl.UInt(64), 6364136223846793005)
    out[x, y] = hl.i64(mixed) / 7 + hl.i64(hl.popcount(mixed)) - hl.i64(mixed) % -5
    out.vectorize(x, 2, hl.TailStrategy.GuardWithIf).unroll(y, 3)
    return out, [19, 3]


@pipeline
def nested_parallel(case):
    source, stage, out = case.image("cube", "int16", 10, 9, 3), hl.Func("stage"), hl.Func("result")
    stage[x, y, c] = hl.i32(hl.BoundaryConditions.mirror_interior(source)[x - 2, y + 3, c]) * (c + 1)
    out[x, y, c] = hl.i16_sat(stage[x, y, c] - stage[x + 1, y + 1, c])
    out.parallel(c).parallel(y).vectorize(x, 4)
    stage.compute_at(out, y).store_in(hl.MemoryType.Stack)
    return out, [11, 7, 3]


@pipeline
def stack_stages(case):
    source, stages = case.image("signal", "float64", 40), [hl.Func(f"stage{n}") for n in range(4)]
    stages[0][x] = source[x] * 0.5 + case.scalar("bias", hl.Float(64), 0.125)
    for before, stage in pairwise(stages):
        stage[x] = before[x] - before[x + 1] * 0.25
    stages[3].split(x, xo, xi, 8)
    for stage in stages[:3]:
        stage.compute_at(stages[3], xo).store_in(hl.MemoryType.Stack)
    return stages[3], [30]


@pipeline
def scalar_total(case):
    source, out = case.image("values", "uint32", 37, 4), hl.Func("total")
    r = hl.RDom([(0, source.width()), (0, source.height())])
    r.where(r.x % 3 != r.y)
    out[()] = hl.u64(0)
    out[()] += hl.u64(source[r.x, r.y])
    return out, []


@pipeline
def dot_rows(case):
    a, b, out = case.image("a", "int8", 32, 6), case.image("b", "uint8", 32), hl.Func("dots")
    r, ro, ri = hl.RDom([(0, 32)]), hl.RVar("ro"), hl.RVar("ri")
    out[y] = 0
    out[y] += hl.i32(a[r, y]) * hl.i32(b[r])
    out.update().split(r.x, ro, ri, 16).atomic().vectorize(ri).parallel(y)
    case.features = "-avx-avx2"
    return out, [6]


@pipeline
def interleaved_upsample(case):
    source, out = case.image("low", "uint16", 20, 6), hl.Func("high")
    mean = hl.u16((hl.u32(source[x / 2, y]) + source[x / 2 + 1, y] + 1) / 2)
    out[x, y] = hl.select(x % 2 == 0, source[x / 2, y], mean)
    out.bound(x, 0, 32).split(x, xo, xi, 2).unroll(xi).vectorize(xo, 8)
    return out, [32, 6]


@pipeline
def strided_tuple(case):
    source, pair, out = case.image("samples", "float32", 66, 4), hl.Func("pair"), hl.Func("parts")
    pair[x, y] = (source[2 * x, y] + source[2 * x + 1, y], hl.i32(hl.floor(source[3 * x / 2, y] * 16)))
    out[x, y] = (hl.max(pair[x, y][0], pair[30 - x, y][0]), hl.u8(hl.absd(pair[x, y][1], pair[x + 1, y][1])))
    pair.compute_root().vectorize(x, 4)
    out.vectorize(x, 8, hl.TailStrategy.Predicate)
    return out, [29, 4]


@pipeline
def scatter_scan(case):
    source, counts, out = case.image("new", "uint8", 17, 9), hl.Func("counts"), hl.Func("ranks")
    r, k = hl.RDom([(0, 17), (0, 9)]), hl.RDom([(1, 15)])
    counts[x] = hl.u16(0)
    counts[hl.i32(source[r.x, r.y]) >> 4] += hl.u16(1)
    counts[k.x] += counts[k.x - 1]
    out[x, y] = hl.lerp(counts[hl.i32(source[x, y]) / 16], hl.u16(60000), source[16 - x, y])
    counts.compute_root()
    out.tile(x, y, xi, yi, 4, 2).vectorize(xi).fuse(x, y, xo).parallel(xo)
    return out, [17, 9]


@pipeline
def rolling_window(case):
    source, rows, out = case.image("input", "int32", 24, 14), hl.Func("rows"), hl.Func("edges")
    shift = case.scalar("shift", hl.UInt(8), 3)
    rows[x, y] = (source[x, y] >> shift) / (source[x + 1, y] % 5)
    out[x, y] = hl.select(case.scalar("flip", hl.Bool(), True), rows[x, y + 2] ^ rows[x, y], rows[x, y + 1])
    rows.store_root().compute_at(out, y).fold_storage(y, 4).vectorize(x, 4, hl.TailStrategy.RoundUp)
    return out, [18, 12]


@pipeline
def no_asserts(case):
    source, out = case.image("input", "int16", 9, 4), hl.Func("output")
    out[x, y] = hl.f32(source[x, y]) * 0.25
    case.features = "-no_asserts-no_bounds_query"
    return out, [9, 4]


if __name__ == "__main__":
    main()
