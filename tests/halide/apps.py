#!/usr/bin/env python3
"""Pipelines in the style of Halide's apps, with the constants that people write: apps.py FOLDER [NAME...].

Each gets a folder as from make.py, and Halide's C. check.py then runs the dumps. Works with Halide 14 and later.
"""

import math
import warnings
from itertools import pairwise

import halide as hl
import quantised  # noqa: F401
from case import Built, Case, c, main, pipeline, x, xi, xo, y, yi, yo, z

warnings.filterwarnings("ignore", "The floating-point value .* will be interpreted as a float32")
edge = hl.BoundaryConditions.repeat_edge


def funcs(names: str) -> list[hl.Func]:
    return [hl.Func(name) for name in names.split()]


def luma(image: hl.Func) -> hl.Expr:
    return 0.299 * image[x, y, 0] + 0.587 * image[x, y, 1] + 0.114 * image[x, y, 2]


@pipeline
def bilateral_grid(case: Case) -> Built:
    source, sigma = edge(case.image("input", "float32", 24, 16, low=0, high=1)), case.scalar("sigma", hl.Float(32), 0.25)
    grid, blur_z, blur_x, out = funcs("grid blur_z blur_x filtered")
    r = hl.RDom([(0, 4), (0, 4)])
    value = hl.clamp(source[x * 4 + r.x - 2, y * 4 + r.y - 2], 0.0, 1.0)
    grid[x, y, z, c] = 0.0
    grid[x, y, hl.i32(value / sigma + 0.5), c] += hl.select(c == 0, value, 1.0)
    blur_z[x, y, z, c] = (grid[x, y, z - 1, c] + grid[x, y, z, c] + grid[x, y, z + 1, c]) / 3.0
    blur_x[x, y, z, c] = (blur_z[x - 1, y, z, c] + 4 * blur_z[x, y, z, c] + blur_z[x + 1, y, z, c]) / 6.0
    level = hl.clamp(source[x, y], 0.0, 1.0) / sigma

    def sliced(channel: int) -> hl.Expr:
        near, far = (blur_x[x / 4, y / 4, hl.i32(level) + step, channel] for step in (0, 1))
        return hl.lerp(near, far, level - hl.floor(level))

    out[x, y] = sliced(0) / (sliced(1) + 0.001)
    blur_z.compute_root().reorder(c, z, x, y).parallel(y).vectorize(x, 4).unroll(c).bound(c, 0, 2)
    grid.compute_at(blur_z, y)
    blur_x.compute_root().parallel(z).vectorize(x, 4)
    out.parallel(y).vectorize(x, 8)
    return out, [24, 16]


@pipeline
def local_laplacian(case: Case) -> Built:
    source, alpha = edge(case.image("input", "uint16", 24, 16)), case.scalar("alpha", hl.Float(32), 0.7)
    gray, remap, fine, coarse, out = funcs("gray remap fine coarse enhanced")
    gray[x, y] = source[x, y] / 65535.0
    remap[x] = alpha * (x / 256.0) * hl.exp(-(x / 256.0) * (x / 256.0) / 2.0)
    index = hl.clamp(hl.i32(gray[x, y] * 3 * 256.0), 0, 3 * 256)
    fine[x, y, z] = gray[x, y] + remap[index - 256 * z] + z / 3.0
    coarse[x, y, z] = sum(w * fine[2 * x + d, 2 * y, z] for d, w in zip(range(-1, 3), (1, 3, 3, 1))) / 8.0
    level = hl.clamp(hl.i32(gray[x, y] * 3), 0, 2)
    up = hl.lerp(coarse[(x + 1) / 2, y / 2, level], coarse[(x - 1) / 2, y / 2, level], ((x % 2) * 2 + 1) / 4.0)
    out[x, y] = (fine[x, y, level] - up + gray[x, y]) * 65535.0
    remap.compute_root()
    gray.compute_root().parallel(y, 4).vectorize(x, 8)
    coarse.compute_root().reorder(x, z, y).parallel(y).vectorize(x, 4)
    out.split(y, yo, yi, 8).parallel(yo).vectorize(x, 8)
    return out, [24, 16]


@pipeline
def camera_pipe(case: Case) -> Built:
    raw, clean, rgb, curve, out = case.image("raw", "uint16", 44, 24), *funcs("denoised rgb curve processed")
    around = hl.max(raw[x, y + 2], raw[x + 4, y + 2], raw[x + 2, y], raw[x + 2, y + 4])
    clean[x, y] = hl.i16(hl.min(raw[x + 2, y + 2], around) >> 6)
    green = hl.i16((hl.i32(clean[2 * x, 2 * y]) + clean[2 * x + 1, 2 * y + 1] + 1) / 2)
    rgb[x, y, c] = hl.mux(c, [clean[2 * x + 1, 2 * y], green, clean[2 * x, 2 * y + 1]])
    rows = [(425, -120, -49), (-70, 380, -54), (10, -190, 436)]
    mixed = hl.mux(c, [sum(w * hl.i32(rgb[x, y, k]) for k, w in enumerate(row)) / 256 for row in rows])
    curve[x] = hl.u8(hl.clamp(hl.pow(x / 1023.0, 1 / 2.2) * 255.0 + 0.5, 0.0, 255.0))
    out[x, y, c] = curve[hl.clamp(mixed, 0, 1023)]
    curve.compute_root()
    out.bound(c, 0, 3).reorder(c, x, y).unroll(c).split(y, yo, yi, 4).parallel(yo).vectorize(x, 8)
    clean.store_at(out, yo).compute_at(out, yi).fold_storage(y, 4).vectorize(x, 8)
    return out, [20, 10, 3]


@pipeline
def harris(case: Case) -> Built:
    source, (gray, dx, dy, out) = case.image("input", "float32", 28, 20, 3, low=0, high=1), funcs("gray Ix Iy corners")
    gray[x, y] = luma(source)
    dx[x, y] = sum((gray[x + 2, y + k] - gray[x, y + k]) * (w / 12) for k, w in enumerate((1, 2, 1)))
    dy[x, y] = sum((gray[x + k, y + 2] - gray[x + k, y]) * (w / 12) for k, w in enumerate((1, 2, 1)))
    box = [(x + i, y + j) for i in range(3) for j in range(3)]
    xx, yy, xy = (sum(a[at] * b[at] for at in box) for a, b in [(dx, dx), (dy, dy), (dx, dy)])
    out[x, y] = xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)
    out.split(y, yo, yi, 8).parallel(yo).vectorize(x, 4)
    for stage in (gray, dx, dy):
        stage.store_at(out, yo).compute_at(out, yi).vectorize(x, 4)
    return out, [24, 16]


@pipeline
def unsharp(case: Case) -> Built:
    source = edge(case.image("input", "float32", 20, 12, 3, low=0.1, high=1))
    gray, kernel, blur_y, ratio, out = funcs("gray kernel blur_y ratio sharpened")
    kernel[x] = hl.exp(-x * x / (2 * 1.5 * 1.5)) / (math.sqrt(2 * math.pi) * 1.5)
    gray[x, y] = luma(source)
    blur_y[x, y] = sum(kernel[abs(k)] * gray[x, y + k] for k in range(-4, 5))
    ratio[x, y] = (2 * gray[x, y] - sum(kernel[abs(k)] * blur_y[x + k, y] for k in range(-4, 5))) / gray[x, y]
    out[x, y, c] = ratio[x, y] * source[x, y, c]
    out.reorder(x, c, y).split(y, yo, yi, 4).parallel(yo).vectorize(x, 4)
    for stage in (gray, blur_y, ratio):
        stage.store_at(out, yo).compute_at(out, yi).vectorize(x, 4)
    return out, [20, 12, 3]


@pipeline
def iir_blur(case: Case) -> Built:
    source, alpha = case.image("input", "float32", 16, 16), case.scalar("alpha", hl.Float(32), 0.3)
    before, height = source, source.height()
    for name in ("columns", "rows"):
        blur, turned = funcs(f"{name} {name}_turned")
        r = hl.RDom([(1, height - 1)])
        blur[x, y] = hl.undef(hl.Float(32))
        blur[x, 0] = before[x, 0]
        blur[x, r.x] = (1 - alpha) * blur[x, r.x - 1] + alpha * before[x, r.x]
        blur[x, height - 1 - r.x] = (1 - alpha) * blur[x, height - r.x] + alpha * blur[x, height - 1 - r.x]
        turned[x, y] = blur[y, x]
        turned.compute_root().tile(x, y, xo, yo, x, y, 4, 4).vectorize(x).parallel(yo)
        blur.compute_at(turned, yo)
        for stage in (1, 2):
            blur.update(stage).reorder(x, r.x).vectorize(x)
        before, height = turned, source.width()
    return before, [16, 16]


@pipeline
def nl_means(case: Case) -> Built:
    source, dx, dy = edge(case.image("input", "float32", 16, 8, low=0, high=1)), hl.Var("dx"), hl.Var("dy")
    distance, weight, total, out = funcs("distance weight total denoised_nl")
    patch, search = hl.RDom([(-1, 3), (-1, 3)]), hl.RDom([(-1, 3), (-1, 3)])
    distance[x, y, dx, dy] = hl.pow(source[x, y] - source[x + dx, y + dy], 2)
    weight[x, y, dx, dy] = hl.fast_exp(hl.sum(distance[x + patch.x, y + patch.y, dx, dy]) / (-0.4 * 0.4 * 9))
    total[x, y, c] = 0.0
    total[x, y, c] += weight[x, y, search.x, search.y] * hl.select(c == 0, source[x + search.x, y + search.y], 1.0)
    out[x, y] = hl.clamp(total[x, y, 0] / total[x, y, 1], 0.0, 1.0)
    out.tile(x, y, xi, yi, 8, 4).parallel(y).vectorize(xi, 4)
    total.compute_at(out, x).bound(c, 0, 2).vectorize(x, 4)
    total.update().reorder(c, x, y, search.x, search.y).unroll(c).vectorize(x, 4)
    weight.compute_at(total, search.x).vectorize(x, 4)
    return out, [16, 8]


@pipeline
def interpolate(case: Case) -> Built:
    source, down, out = edge(case.image("input", "uint8", 24, 16, 2)), funcs("down0 down1 down2"), hl.Func("filled")
    down[0][x, y, c] = hl.select(c == 0, source[x, y, 0] / 255.0, 1.0) * (source[x, y, 1] / 255.0)
    for above, level in pairwise(down):
        level[x, y, c] = (above[2 * x - 1, 2 * y, c] + 2.0 * above[2 * x, 2 * y, c] + above[2 * x + 1, 2 * y, c]) * 0.25
        level.compute_root().parallel(y).vectorize(x, 4)
    below = down[2]
    for level in down[1::-1]:
        merged = hl.Func(f"up_{level.name()}")
        up = (below[x / 2, y / 2, c] + below[(x + 1) / 2, (y + 1) / 2, c]) / 2.0
        merged[x, y, c] = level[x, y, c] + (1.0 - level[x, y, 1]) * up
        below = merged.compute_root().tile(x, y, xi, yi, 2, 2).unroll(xi).unroll(yi).vectorize(x, 4)
    out[x, y] = below[x, y, 0] / below[x, y, 1]
    return out.vectorize(x, 4), [24, 16]


@pipeline
def lens_blur(case: Case) -> Built:
    left, right = edge(case.image("left", "uint8", 16, 8)), edge(case.image("right", "uint8", 16, 8))
    cost, depth, total, out = funcs("cost depth gathered bokeh")
    slices, r = hl.RDom([(0, case.scalar("slices", hl.Int(32), 5))]), hl.RDom([(-2, 5), (-2, 5)])
    cost[x, y, z] = hl.pow(hl.f32(hl.absd(left[x, y], right[x + 2 * z, y])), 2) / 100.0
    depth[x, y] = hl.argmin(cost[x, y, slices.x] + cost[x + 1, y, slices.x])[0]
    r.where(r.x * r.x + r.y * r.y <= 4)
    covers = hl.f32(r.x * r.x + r.y * r.y <= depth[x + r.x, y + r.y])
    total[x, y] = (0.0, 0.0)
    total[x, y] = (total[x, y][0] + covers * left[x + r.x, y + r.y], total[x, y][1] + covers)
    out[x, y] = total[x, y][0] / total[x, y][1] / 255.0
    depth.compute_root().vectorize(x, 4).parallel(y)
    return out.vectorize(x, 4), [16, 8]


@pipeline
def max_filter(case: Case) -> Built:
    source, (table, out) = edge(case.image("input", "float32", 16, 12)), funcs("log_table dilated")
    r, across = hl.RDom([(-3, 18), (1, 2)]), hl.RDom([(-3, 7)])
    table[x, y, z] = source[x, y]
    table[x, r.x, r.y] = hl.max(table[x, r.x, r.y - 1], table[x, r.x + hl.clamp(1 << (r.y - 1), 0, 6), r.y - 1])
    half = hl.clamp(hl.i32(hl.sqrt(3.25 * 3.25 - across.x * across.x)), 0, 3)
    level = hl.clamp(hl.i32(hl.floor(hl.log(2.0 * half + 1) / math.log(2))), 0, 2)
    out[x, y] = hl.maximum(table[x + across.x, y - half, level])
    table.compute_root().vectorize(x, 4).update().vectorize(x, 4)
    return out.vectorize(x, 4).parallel(y), [16, 12]


@pipeline
def lanczos_resize(case: Case) -> Built:
    source, scale = edge(case.image("input", "uint8", 30, 8)), case.scalar("scale", hl.Float(32), 0.6)
    raw, kernel, out = funcs("raw_kernel taps resized")
    centre = (x + 0.5) / scale - 0.5
    begin, r = hl.i32(hl.ceil(centre - 3 / scale)), hl.RDom([(0, hl.i32(hl.ceil(6 / scale)))])
    angle = (z + begin - centre) * scale * math.pi
    lobe = hl.sin(angle) / angle * hl.sin(angle / 3) / (angle / 3)
    raw[x, z] = hl.select(angle == 0.0, 1.0, hl.abs(angle) > 3 * math.pi, 0.0, lobe)
    kernel[x, z] = raw[x, z] / hl.sum(raw[x, r.x])
    out[x, y] = hl.u8_sat(hl.sum(kernel[x, r.x] * source[begin + r.x, y]) + 0.5)
    raw.compute_root().vectorize(x, 4)
    kernel.compute_root().reorder(z, x).vectorize(x, 4)
    return out.tile(x, y, xi, yi, 8, 4).parallel(y).vectorize(xi), [18, 8]


@pipeline
def equalise(case: Case) -> Built:
    source, (gray, rows, cdf, out) = case.image("input", "uint8", 20, 12, 3), funcs("Y hist_rows cdf equalised")
    across, down, bins = hl.RDom([(0, source.width())]), hl.RDom([(0, source.height())]), hl.RDom([(1, 255)])
    gray[x, y] = luma(source)
    rows[x, y] = 0
    rows[hl.i32(hl.clamp(gray[across.x, y], 0, 255)), y] += 1
    cdf[x] = hl.sum(rows[x, down.x])
    cdf[bins.x] += cdf[bins.x - 1]
    even = cdf[hl.u8(hl.clamp(gray[x, y], 0, 255))] * (255.0 / (source.width() * source.height()))
    red, blue = (source[x, y, 0] - gray[x, y]) * 0.713, (source[x, y, 2] - gray[x, y]) * 0.564
    out[x, y, c] = hl.u8_sat(hl.mux(c, [even + 1.4 * red, even - 0.343 * blue - 0.711 * red, even + 1.765 * blue]))
    rows.compute_root().vectorize(x, 8).update().parallel(y)
    cdf.compute_root()
    return out.reorder(c, x, y).bound(c, 0, 3).unroll(c).parallel(y).vectorize(x, 4), [20, 12, 3]


@pipeline
def conv_layer(case: Case) -> Built:
    source, weights = case.image("input", "float32", 4, 8, 6), case.image("filter", "float32", 8, 3, 3, 4)
    (conv, out), r = funcs("conv relu"), hl.RDom([(0, 4), (0, 3), (0, 3)])
    conv[c, x, y] = case.image("bias", "float32", 8)[c]
    conv[c, x, y] += weights[c, r.y, r.z, r.x] * source[r.x, x + r.y, y + r.z]
    out[c, x, y] = hl.max(0, conv[c, x, y])
    for dimension, (extent, stride) in enumerate([(8, 1), (6, 8), (4, 48)]):
        out.output_buffer().dim(dimension).set_bounds(0, extent).set_stride(stride)
    out.split(x, xo, xi, 3).vectorize(c, 4).unroll(xi).parallel(y)
    conv.compute_at(out, xo).vectorize(c, 4).unroll(x).update().reorder(c, x, r.x, r.y, r.z).vectorize(c, 4).unroll(x)
    return out, [8, 6, 4]


@pipeline
def wavelet(case: Case) -> Built:
    source, out, root = edge(case.image("input", "float32", 32, 6)), hl.Func("bands"), math.sqrt(3)
    taps = [tap / (4 * math.sqrt(2)) for tap in (1 + root, 3 + root, 3 - root, 1 - root)]
    low = sum(tap * source[2 * x - 1 + k, y] for k, tap in enumerate(taps))
    high = sum((-1) ** k * tap * source[2 * x - 1 + k, y] for k, tap in enumerate(taps[::-1]))
    out[x, y, c] = hl.select(c == 0, low, high)
    return out.bound(c, 0, 2).unroll(c), [16, 6, 2]


@pipeline
def fft(case: Case) -> Built:
    source, before = case.image("input", "float32", 8, 16), hl.Func("complex")
    before[x, y] = (source[x, y], 0.0)
    for span in (1, 2, 4, 8):
        stage, k = hl.Func(f"radix2_{span}"), y / (2 * span) * span + y % span
        cos, sin = (part(-2 * math.pi * (y % (2 * span)) / (2 * span)) for part in (hl.cos, hl.sin))
        even, odd = before[x, k], before[x, k + 8]
        stage[x, y] = (even[0] + cos * odd[0] - sin * odd[1], even[1] + cos * odd[1] + sin * odd[0])
        before = stage.compute_root().bound(y, 0, 16).vectorize(x, 4).unroll(y, 4)
    return before, [8, 16]


@pipeline
def srgb_to_lab(case: Case) -> Built:
    case.features = "-strict_float-large_buffers"
    source, (linear, out) = case.image("input", "uint8", 16, 6, 3), funcs("linear lightness")
    value = source[x, y, c] / 255.0
    linear[x, y, c] = hl.select(value <= 0.04045, value / 12.92, hl.pow((value + 0.055) / 1.055, 2.4))
    light = 0.2126729 * linear[x, y, 0] + 0.7151522 * linear[x, y, 1] + 0.0721750 * linear[x, y, 2]
    out[x, y] = 116 * hl.select(light > 216 / 24389, hl.pow(light, 1 / 3), light * (841 / 108) + 4 / 29) - 16
    linear.compute_at(out, y).vectorize(x, 4)
    return out.vectorize(x, 4), [16, 6]


@pipeline
def box_mean(case: Case) -> Built:
    case.mins["3x3_in"] = [-1, -1]
    source, (total, out) = case.image("3x3_in", "uint8", 18, 10), funcs("inf while")
    total[x, y] = sum(hl.f32(source[x + i, y + j]) for i in (-1, 0, 1) for j in (-1, 0, 1))
    out[x, y] = hl.u8(total[x, y] / 9.0 + case.scalar("true", hl.Float(32), 0.0))
    total.compute_at(out, y)
    return out, [16, 8]


@pipeline
def histogram(case: Case) -> Built:
    source, out = case.image("input", "uint8", 20, 12), hl.Func("counts")
    r = hl.RDom([(0, source.width()), (0, source.height())])
    out[x] = 0
    out[hl.i32(source[r.x, r.y])] += 1
    return out.vectorize(x, 8), [256]


@pipeline
def mean_error(case: Case) -> Built:
    a, b, out = case.image("a", "uint8", 20, 12), case.image("b", "uint8", 20, 12), hl.Func("psnr")
    r = hl.RDom([(0, a.width()), (0, a.height())])
    error = hl.sum(hl.pow((hl.f32(a[r.x, r.y]) - b[r.x, r.y]) / 255.0, 2)) / (a.width() * a.height())
    out[()] = -10 * hl.log(error) / math.log(10)
    return out, []


@pipeline
def gpu_blur(case: Case) -> Built:
    case.target = "x86-64-linux-cuda"
    source, (rows, out) = case.image("input", "uint16", 22, 14), funcs("gpu_rows gpu_blurred")
    rows[x, y] = (hl.f32(source[x, y]) + source[x + 1, y] + source[x + 2, y]) / 3.0
    out[x, y] = (rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) / 3.0
    if not case.on_host:
        out.gpu_tile(x, y, xi, yi, 8, 4)
        rows.compute_at(out, x).gpu_threads(x, y)
    return out, [20, 12]


if __name__ == "__main__":
    main(with_c=True)
