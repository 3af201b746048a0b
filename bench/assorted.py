"""Pipelines of other kinds than the applications, to show how far the engine's speed carries over."""

from collections.abc import Callable

import halide as hl  # type: ignore
from pipeline import HEIGHT, WIDTH, Pipeline, natural_lanes, random_input

x, y, c, xo, yo, xi, yi = (hl.Var(name) for name in ("x", "y", "c", "xo", "yo", "xi", "yi"))


def yuv_to_rgb() -> Pipeline:
    """Video with colour at half size, to three planes, in saturating 16-bit fixed point."""
    luma, luma_data = random_input("luma", hl.UInt(8), "uint8", [WIDTH, HEIGHT], 256)
    chroma, chroma_data = random_input("chroma", hl.UInt(8), "uint8", [WIDTH // 2, HEIGHT // 2, 2], 256)
    bright = (hl.i16(luma[x, y]) - 16) * 74
    u, v = (hl.i16(chroma[x / 2, y / 2, plane]) - 128 for plane in (0, 1))

    def channel(tint: hl.Expr) -> hl.Expr:
        total = hl.i16(hl.clamp(hl.i32(bright) + hl.i32(tint), -32768, 32767))
        return hl.u8(hl.clamp((hl.i32(total) + 32) >> 6, 0, 255))

    output = hl.Func("output")
    output[x, y, c] = hl.mux(c, [channel(v * 102), channel(u * -25 - v * 52), channel(u * 129)])
    output.bound(c, 0, 3).align_bounds(x, 2).reorder(c, x, y).unroll(c).parallel(y, 16)
    output.vectorize(x, natural_lanes(hl.UInt(8)), hl.TailStrategy.RoundUp)
    return Pipeline(output, [WIDTH, HEIGHT, 3], [(luma, luma_data), (chroma, chroma_data)])


def softmax() -> Pipeline:
    """The exponentials of each row, scaled so that their mean is 1."""
    scores, data = random_input("scores", hl.Float(32), "float32", [WIDTH, HEIGHT], 16)
    peak, weight, total, output = (hl.Func(name) for name in ("peak", "weight", "total", "output"))
    r, lanes = hl.RDom([hl.Range(0, WIDTH)]), natural_lanes(hl.Float(32))
    peak[y] = hl.f32(-65536)
    peak[y] = hl.max(peak[y], scores[r.x, y])
    weight[x, y] = hl.exp(scores[x, y] - peak[y])
    total[y] = hl.f32(0)
    total[y] += weight[r.x, y]
    output[x, y] = weight[x, y] * (WIDTH / total[y])
    output.split(y, yo, y, 8).parallel(yo).vectorize(x, lanes)
    weight.compute_at(output, y).vectorize(x, lanes)
    for reduction in (peak, total):
        outer, inner, lane = hl.RVar("outer"), hl.RVar("inner"), hl.Var("lane")
        partial = reduction.compute_at(output, y).update().split(r.x, outer, inner, lanes).rfactor(inner, lane)
        partial.compute_at(output, y).vectorize(lane).update().vectorize(lane)
    return Pipeline(output, [WIDTH, HEIGHT], [(scores, data)])


def median() -> Pipeline:
    """The median of each 3x3 square by a sorting network, with mirrored edges."""
    image, data = random_input("image", hl.UInt(8), "uint8", [WIDTH, HEIGHT, 3], 256)
    edge, lanes = hl.BoundaryConditions.mirror_interior(image), natural_lanes(hl.UInt(8))
    low, middle, high, output = (hl.Func(name) for name in ("low", "middle", "high", "output"))

    def middle_of(a: hl.Expr, b: hl.Expr, third: hl.Expr) -> hl.Expr:
        return hl.max(hl.min(hl.max(a, b), third), hl.min(a, b))

    def beside(columns: hl.Func) -> list[hl.Expr]:
        return [columns[x + step, y, c] for step in (-1, 0, 1)]

    column = [edge[x, y + step, c] for step in (-1, 0, 1)]
    low[x, y, c], middle[x, y, c], high[x, y, c] = hl.min(*column), middle_of(*column), hl.max(*column)
    output[x, y, c] = middle_of(hl.max(*beside(low)), middle_of(*beside(middle)), hl.min(*beside(high)))
    output.reorder(x, c, y).split(y, yo, y, 16).parallel(yo).vectorize(x, lanes)
    for columns in (low, middle, high):
        columns.store_at(output, yo).compute_at(output, c).vectorize(x, lanes)
    return Pipeline(output, [WIDTH, HEIGHT, 3], [(image, data)])


def block_matching() -> Pipeline:
    """For each 16x16 block, the one of 64 motions with the least sum of absolute differences."""
    inputs = [random_input(name, hl.UInt(8), "uint8", [WIDTH + 8, HEIGHT + 8], 256) for name in ("before", "after")]
    (before, _), (after, _) = inputs
    columns, cost, best, output = (hl.Func(name) for name in ("columns", "cost", "best", "output"))
    down, across, motion = (hl.RDom([hl.Range(0, n)]) for n in (16, 16, 64))
    left, top = 16 * x + xi, 16 * y + down.x
    columns[xi, x, y, c] = hl.u16(0)
    columns[xi, x, y, c] += hl.u16(hl.absd(before[left + 4, top + 4], after[left + c % 8, top + c / 8]))
    cost[x, y, c] = hl.u16(0)
    cost[x, y, c] += columns[across.x, x, y, c]
    best[x, y] = hl.argmin(motion, cost[x, y, motion.x])[0]
    output[x, y] = hl.u8(best[x, y])
    output.parallel(y)
    cost.compute_at(output, x).update().atomic().vectorize(across.x)
    columns.compute_at(cost, c).vectorize(xi).update().vectorize(xi).unroll(down.x)
    return Pipeline(output, [WIDTH // 16, HEIGHT // 16], inputs)


def warp() -> Pipeline:
    """A turn and a barrel distortion, sampled between the four nearest pixels."""
    image, data = random_input("image", hl.Float(32), "float32", [WIDTH, HEIGHT, 3], 2)
    dx, dy = x - WIDTH // 2, y - HEIGHT // 2
    # Fixed point makes the positions exact, so that they do not depend on which products Halide fuses.
    zoom = ((dx * dx + dy * dy) >> 16) + 224
    across = hl.f32((dx * 15 + dy * 4) * zoom >> 6) / 64 + WIDTH // 2
    down = hl.f32((dy * 15 - dx * 4) * zoom >> 6) / 64 + HEIGHT // 2
    left, top = hl.clamp(hl.i32(hl.floor(across)), 0, WIDTH - 2), hl.clamp(hl.i32(hl.floor(down)), 0, HEIGHT - 2)
    rows = [hl.lerp(image[left, top + k, c], image[left + 1, top + k, c], across - hl.floor(across)) for k in (0, 1)]
    output = hl.Func("output")
    output[x, y, c] = hl.lerp(rows[0], rows[1], down - hl.floor(down))
    output.bound(c, 0, 3).tile(x, y, xo, yo, xi, yi, 128, 32).reorder(c, xi, yi, xo, yo).unroll(c)
    output.parallel(yo).vectorize(xi, natural_lanes(hl.Float(32)))
    return Pipeline(output, [WIDTH, HEIGHT, 3], [(image, data)])


ALL: list[Callable[[], Pipeline]] = [yuv_to_rgb, softmax, median, block_matching, warp]
