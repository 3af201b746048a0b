"""The layers of a quantised network, for apps.py. They are dumped for other processors, and with no checks."""

import halide as hl
from case import Built, Case, c, pipeline, x, y

ARM = "arm-64-linux-arm_dot_prod"
HEXAGON = "hexagon-32-noos-hvx"


def unchecked(case: Case, target: str) -> None:
    case.target, case.features = target, "-no_asserts-no_bounds_query"


def centred(case: Case, name: str, *extents: int) -> hl.Func:
    source, result = case.image(name, "uint8", *extents), hl.Func(f"{name}_centred")
    at = [c, x, y][: len(extents)]
    result[at] = hl.i16(source[at]) - hl.i16(case.scalar(f"{name}_zero", hl.UInt(8), 120))
    return result


def requantised(case: Case, value: hl.Expr, shift: int) -> hl.Expr:
    scaled = hl.i32_sat((hl.i64(value) * hl.i64(case.scalar("multiplier", hl.Int(32), 1518500250)) + (1 << 30)) >> 31)
    narrow = hl.i16_sat((scaled + (1 << (shift - 1))) >> shift)
    moved = hl.u8_sat(hl.i16_sat(hl.i32(narrow) + case.scalar("output_zero", hl.UInt(8), 128)))
    return hl.min(moved, case.scalar("output_max", hl.UInt(8), 250))


@pipeline
def q_add(case: Case) -> Built:
    unchecked(case, ARM)
    a, b, out = centred(case, "a", 37, 3), centred(case, "b", 37, 3), hl.Func("added")
    out[c, x] = requantised(case, hl.i32(a[c, x] << 6) * 300 + hl.i32(b[c, x] << 6) * 200, 15)
    return out.vectorize(c, 16, hl.TailStrategy.GuardWithIf), [37, 3]


@pipeline
def q_mul(case: Case) -> Built:
    unchecked(case, HEXAGON)
    a, b, out = centred(case, "a", 140, 3), centred(case, "b", 140, 3), hl.Func("product")
    out[c, x] = requantised(case, hl.i32(a[c, x]) * hl.i32(b[c, x]), 7)
    if not case.on_host:
        out.hexagon().vectorize(c, 128)
    return out, [140, 3]


@pipeline
def q_softmax(case: Case) -> Built:
    unchecked(case, ARM)
    source = case.image("input", "uint8", 32, 3)
    top, power, total, out = (hl.Func(name) for name in ["top", "power", "sum", "softmax"])
    r = hl.RDom([(0, source.width())])
    top[y] = hl.u8(0)
    top[y] = hl.max(top[y], source[r.x, y])
    below = hl.u16(top[y] - source[x, y])
    power[x, y] = (hl.u16(32767) - (below % 32) * 512) >> (below / 32)
    total[y] = 0
    total[y] += hl.i32(power[r.x, y])
    out[x, y] = hl.u8_sat((hl.i32(power[x, y]) << hl.count_leading_zeros(total[y]) - 4) / total[y])
    for stage in (top, total):
        stage.compute_at(out, y).update().atomic().vectorize(r.x, 16, hl.TailStrategy.GuardWithIf)
    return out.vectorize(x, 16), [32, 3]


@pipeline
def q_conv(case: Case) -> Built:
    unchecked(case, ARM)
    source, weights = case.image("input", "uint8", 8, 7, 3), case.image("filter", "uint8", 8, 3, 8)
    total, out, inner = hl.Func("convolved"), hl.Func("activations"), hl.RVar("inner")
    r = hl.RDom([(0, weights.dim(0).extent() / 4 * 4), (0, weights.dim(1).extent())])
    total[c, x, y] = case.image("bias", "int32", 8)[c] >> 16
    total[c, x, y] += hl.i32(hl.u16(weights[r.x, r.y, c]) * hl.u16(source[r.x, x + r.y, y]))
    out[c, x, y] = requantised(case, total[c, x, y] - 400000, 10)
    total.compute_at(out, x).vectorize(c, 4)
    total.update().split(r.x, r.x, inner, 4).reorder(inner, c, r.x, r.y).atomic().vectorize(inner).vectorize(c, 4)
    return out.vectorize(c, 8), [8, 5, 3]


@pipeline
def q_depthwise(case: Case) -> Built:
    unchecked(case, ARM)
    source, weights = centred(case, "input", 16, 9, 7), centred(case, "filter", 16, 3, 3)
    total, out, r = hl.Func("depthwise"), hl.Func("channels"), hl.RDom([(0, 3), (0, 3)])
    stride = case.scalar("stride", hl.Int(32), 2)
    total[c, x, y] = 0
    total[c, x, y] += hl.i32(weights[c, r.x, r.y]) * hl.i32(source[c, x * stride + r.x, y * stride + r.y])
    out[c, x, y] = requantised(case, total[c, x, y], 8)
    total.compute_at(out, c).store_in(hl.MemoryType.Register).vectorize(c).update().vectorize(c).unroll(r.x)
    return out.vectorize(c, 8), [16, 4, 3]


@pipeline
def q_pool(case: Case) -> Built:
    unchecked(case, HEXAGON)
    source, total, out = case.image("input", "uint8", 128, 6, 4), hl.Func("window"), hl.Func("pooled")
    size = case.scalar("size", hl.Int(32), 2)
    r = hl.RDom([(0, size), (0, size)])
    total[c, x, y] = hl.u16(0)
    total[c, x, y] += hl.u16(source[c, x * size + r.x, y * size + r.y])
    out[c, x, y] = hl.u8_sat((hl.u32(total[c, x, y]) * hl.u32(65536 / (size * size)) + 32768) >> 16)
    return out.vectorize(c, 128).parallel(y), [128, 3, 2]


@pipeline
def q_mask(case: Case) -> Built:
    unchecked(case, ARM)
    source, r = case.image("input", "uint8", 32, 5), hl.RDom([(0, 32)])
    count, clipped, out = hl.Func("bright"), hl.Func("clipped"), hl.Func("flags")
    count[y] = 0
    count[y] += hl.select(source[r.x, y] > 99, 1, 0)
    clipped[y] = hl.cast(hl.Bool(), 0)
    clipped[y] = clipped[y] | (source[r.x, y] > 250)
    dark = hl.select(clipped[y] & (source[x, y] < 70), hl.u16(9), hl.u16(0))
    out[x, y] = hl.u16(count[y]) + hl.u16(source[x, y] > 7) + dark
    for stage in (count, clipped):
        stage.compute_root().update().atomic(True).vectorize(r.x, 16)
    return out.vectorize(x, 8), [32, 5]
