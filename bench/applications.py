"""Pipelines shaped like those that people ship: many stages, clamped edges, gathers, transposes and register tiles."""

from collections.abc import Callable

import halide as hl  # type: ignore
from pipeline import HEIGHT, WIDTH, Pipeline, natural_lanes, random_input

x, y, c, xo, yo, xi, yi, tile = (hl.Var(name) for name in ("x", "y", "c", "xo", "yo", "xi", "yi", "tile"))


def recursive_filter() -> Pipeline:
    """A running average down and up each column, then a transpose; twice."""
    image, data = random_input("image", hl.Float(32), "float32", [WIDTH, HEIGHT, 3], 256)
    lanes = natural_lanes(hl.Float(32))

    def sweep(source: hl.Func, rows: int, name: str) -> hl.Func:
        run, turned, r = hl.Func(name + "_run"), hl.Func(name), hl.RDom([hl.Range(1, rows - 1)])
        run[x, y, c] = hl.undef(hl.Float(32))
        run[x, 0, c] = source[x, 0, c]
        run[x, r.x, c] = run[x, r.x - 1, c] * 0.75 + source[x, r.x, c] * 0.25
        run[x, rows - 1 - r.x, c] = run[x, rows - r.x, c] * 0.75 + run[x, rows - 1 - r.x, c] * 0.25
        turned[x, y, c] = run[y, x, c]
        turned.compute_root().tile(x, y, xo, yo, xi, yi, lanes, 4 * lanes).vectorize(xi).parallel(yo).parallel(c)
        run.compute_at(turned, yo)
        run.update(0).vectorize(x, lanes)
        for stage in (1, 2):
            run.update(stage).reorder(x, r.x).vectorize(x, lanes).unroll(x)
        return turned

    start = hl.Func("start")
    start[x, y, c] = image[x, y, c]
    return Pipeline(sweep(sweep(start, HEIGHT, "across"), WIDTH, "output"), [WIDTH, HEIGHT, 3], [(image, data)])


def equalise() -> Pipeline:
    """A histogram of brightness by rows, its running sum, and a look-up for each pixel."""
    image, data = random_input("image", hl.UInt(8), "uint8", [WIDTH, HEIGHT, 3], 256)
    luma, rows, total, below, output = (hl.Func(name) for name in ("luma", "rows", "total", "below", "output"))
    across, down, bins = (hl.RDom([hl.Range(0, n)]) for n in (WIDTH, HEIGHT, 256))
    luma[x, y] = hl.f32(image[x, y, 0]) * 0.25 + hl.f32(image[x, y, 1]) * 0.5 + hl.f32(image[x, y, 2]) * 0.25
    rows[x, y] = 0
    rows[hl.i32(hl.clamp(luma[across.x, y], 0, 255)), y] += 1
    total[x] = 0
    total[x] += rows[x, down.x]
    below[x] = 0
    below[bins.x] = below[bins.x - 1] + total[bins.x]
    level = hl.f32(below[hl.i32(hl.clamp(luma[x, y], 0, 255))] >> 14)
    output[x, y, c] = hl.u8(hl.clamp(hl.f32(image[x, y, c]) - luma[x, y] + level, 0, 255))
    lanes = natural_lanes(hl.Float(32))
    rows.compute_root().vectorize(x, lanes).update().parallel(y, 8)
    total.compute_root().vectorize(x, lanes).update().reorder(x, down.x).vectorize(x, lanes)
    below.compute_root()
    output.reorder(c, x, y).bound(c, 0, 3).unroll(c).parallel(y, 8).vectorize(x, 2 * lanes)
    return Pipeline(output, [WIDTH, HEIGHT, 3], [(image, data)])


def dilate() -> Pipeline:
    """The largest value in a disc, from columns of each height."""
    image, data = random_input("image", hl.Float(32), "float32", [WIDTH, HEIGHT], 4096)
    edge, radius, lanes = hl.BoundaryConditions.repeat_edge(image), 12, natural_lanes(hl.Float(32))
    column, half, output = hl.Func("column"), hl.Func("half"), hl.Func("output")
    grow, dx = hl.RDom([hl.Range(1, radius)]), hl.RDom([hl.Range(-radius, 2 * radius + 1)])
    column[x, y, c] = edge[x, y]
    column[x, y, grow.x] = hl.max(column[x, y, grow.x - 1], edge[x, y - grow.x], edge[x, y + grow.x])
    half[x] = hl.i32(hl.sqrt(hl.f32(radius * radius - x * x)))
    output[x, y] = hl.maximum(column[x + dx.x, y, hl.clamp(half[dx.x], 0, radius)])
    output.split(x, xo, xi, 256).reorder(xi, y, xo).vectorize(xi, lanes).parallel(xo)
    column.compute_at(output, y).vectorize(x, lanes).update().reorder(x, grow.x).vectorize(x, lanes)
    half.compute_root()
    return Pipeline(output, [WIDTH, HEIGHT], [(image, data)])


def demosaic() -> Pipeline:
    """Strided loads from a sensor, averages, interleaving, a colour matrix and a tone curve."""
    raw, data = random_input("raw", hl.UInt(16), "uint16", [WIDTH + 64, HEIGHT + 64], 1024)
    sites, full, curve, output = (hl.Func(name) for name in ("sites", "full", "curve", "output"))
    sites[x, y, c] = hl.mux(c, [hl.i16(raw[2 * x + dx, 2 * y + dy]) for dy in (0, 1) for dx in (0, 1)])

    def plane(k: int) -> hl.Expr:
        here, right, under = sites[x / 2, y / 2, k], sites[x / 2 + 1, y / 2, k], sites[x / 2, y / 2 + 1, k]
        top = hl.select(x % 2 == 0, here, (here + right + 1) / 2)
        return hl.select(y % 2 == 0, top, (top + under + 1) / 2)

    full[x, y, c] = hl.mux(c, [plane(0), (plane(1) + plane(2)) / 2, plane(3)])
    curve[x] = hl.u8(x * (2046 - x) / 4105)
    matrix = ((410, -100, -54), (-70, 380, -54), (-20, -130, 406))
    mixed = [sum(hl.i32(full[x, y, k]) * weight for k, weight in enumerate(row)) >> 8 for row in matrix]
    output[x, y, c] = curve[hl.clamp(hl.mux(c, mixed), 0, 1023)]
    lanes = natural_lanes(hl.UInt(16))
    output.bound(c, 0, 3).align_bounds(x, 2).align_bounds(y, 2).reorder(c, x, y).unroll(c)
    output.split(y, yo, y, 32).tile(x, y, xi, yi, 2 * lanes, 2, hl.TailStrategy.RoundUp)
    output.vectorize(xi).unroll(yi).parallel(yo)
    full.compute_at(output, x).vectorize(x).unroll(y).unroll(c)
    sites.store_at(output, yo).compute_at(output, y).reorder(c, x, y).unroll(c).vectorize(x, lanes)
    curve.compute_root()
    return Pipeline(output, [WIDTH, HEIGHT, 3], [(raw, data)])


def convolution() -> Pipeline:
    """A 3x3 layer of 128 channels, accumulated in a tile of registers."""
    image, data = random_input("image", hl.Float(32), "float32", [128, 102, 82], 4)
    weights, weight_data = random_input("weights", hl.Float(32), "float32", [128, 3, 3, 128], 4)
    total, output, ci = hl.Func("total"), hl.Func("output"), hl.Var("ci")
    r, lanes = hl.RDom([hl.Range(0, 128), hl.Range(0, 3), hl.Range(0, 3)]), natural_lanes(hl.Float(32))
    total[c, x, y] = hl.f32(0)
    total[c, x, y] += weights[c, r.y, r.z, r.x] * image[r.x, x + r.y, y + r.z]
    output[c, x, y] = hl.max(total[c, x, y] - 2000, 0)
    output.split(c, c, ci, 2 * lanes).split(x, xo, xi, 5).reorder(ci, xi, xo, y, c)
    output.vectorize(ci, lanes).unroll(ci).unroll(xi).parallel(y)
    total.compute_at(output, xo).vectorize(c, lanes).unroll(c).unroll(x)
    total.update().reorder(c, x, y, r.x, r.y, r.z).vectorize(c, lanes).unroll(c).unroll(x).unroll(r.x, 2)
    return Pipeline(output, [128, 100, 80], [(image, data), (weights, weight_data)])


def stencils() -> Pipeline:
    """Twelve 5x5 stencils in a row, fused four at a time into tiles."""
    image, data = random_input("image", hl.UInt(16), "uint16", [WIDTH, HEIGHT], 65536)
    stages, lanes = [hl.BoundaryConditions.repeat_edge(image)], natural_lanes(hl.UInt(16))
    for k in range(12):
        stage = hl.Func("output" if k == 11 else f"stage{k}")
        stage[x, y] = sum(stages[-1][x + i, y + j] * (9 + i + 3 * j + k) for i in range(-2, 3) for j in range(-2, 3))
        stages.append(stage)
    for last in (4, 8, 12):
        stages[last].compute_root().tile(x, y, xo, yo, xi, yi, 384, 512).fuse(xo, yo, tile)
        stages[last].parallel(tile).vectorize(xi, lanes)
        for inner in stages[last - 3:last]:
            inner.store_at(stages[last], tile).compute_at(stages[last], yi).vectorize(x, lanes)
    return Pipeline(stages[-1], [WIDTH, HEIGHT], [(image, data)])


def pyramid() -> Pipeline:
    """Five levels down and up again, with the detail of each strengthened."""
    image, data = random_input("image", hl.Float(32), "float32", [WIDTH, HEIGHT, 3], 256)
    levels, lanes = [hl.BoundaryConditions.repeat_edge(image)], natural_lanes(hl.Float(32))

    def enlarged(small: hl.Func) -> hl.Expr:
        def row(at: hl.Expr) -> hl.Expr:
            return small[x / 2, at, c] * 0.75 + small[x / 2 - 1 + 2 * (x % 2), at, c] * 0.25
        return row(y / 2) * 0.75 + row(y / 2 - 1 + 2 * (y % 2)) * 0.25

    taps = [(-1, 0.125), (0, 0.375), (1, 0.375), (2, 0.125)]
    for k in range(5):
        rows, level = hl.Func(f"rows{k}"), hl.Func(f"down{k}")
        rows[x, y, c] = sum(levels[-1][x, 2 * y + d, c] * w for d, w in taps)
        level[x, y, c] = sum(rows[2 * x + d, y, c] * w for d, w in taps)
        level.compute_root().parallel(y, 8).vectorize(x, lanes)
        rows.compute_at(level, y).vectorize(x, lanes)
        levels.append(level)
    result = levels[-1]
    for k in reversed(range(5)):
        finer = hl.Func(f"up{k}" if k else "output")
        finer[x, y, c] = enlarged(result) + (levels[k][x, y, c] - enlarged(levels[k + 1])) * 1.5
        finer.compute_root().parallel(y, 8).split(x, xo, xi, 2, hl.TailStrategy.GuardWithIf)
        finer.unroll(xi).vectorize(xo, lanes)
        result = finer
    return Pipeline(result, [WIDTH, HEIGHT, 3], [(image, data)])


ALL: list[Callable[[], Pipeline]] = [recursive_filter, equalise, dilate, demosaic, convolution, stencils, pyramid]
