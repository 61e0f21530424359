"""Wrappers that are right at all sizes. The kernels of one have names that start with `_` and its own."""

import torch
import triton
import triton.language as tl

# A letter is a size. `#` marks a tensor of integers, `+` one that needs a gradient, and `=` an integer.
SPELLINGS = {
    "scale": ["n", "n"],
    "center": ["rc"],
    "flip": ["rc"],
    "product": ["mk", "kn"],
    "tiles": ["rc"],
    "described": ["rc"],
    "lookup": ["rc", "#n"],
    "histogram": ["#n", "=b"],
    "total": ["n"],
    "persistent": ["n"],
    "shift": ["n", "=s"],
    "heads": ["bhd"],
    "join": ["rc", "rd"],
    "countdown": ["rc"],
    "halves": ["rc"],
    "double": ["+rc"],
}
SIZES = {"n": 13, "r": 5, "c": 12, "m": 9, "k": 6, "b": 3, "s": 2, "h": 4, "d": 7}


def example(name):
    def argument(spelling):
        shape = [SIZES[letter] for letter in spelling.lstrip("#+=")]
        return (
            shape[0]
            if spelling[0] == "="
            else torch.ones(
                shape, dtype=torch.int32 if "#" in spelling else None, requires_grad="+" in spelling
            )
        )

    return [argument(spelling) for spelling in SPELLINGS[name]]


@triton.jit
def _scale(x, y, out, n, block: tl.constexpr):
    i = tl.program_id(0).to(tl.int64) * block + tl.arange(0, block)
    tl.store(out + i, tl.load(x + i, mask=i < n) * tl.load(y + i, mask=i < n), mask=i < n)


def scale(x, y):
    assert x.shape[0] == y.shape[0]
    out, n = torch.empty_like(x), x.shape[0]
    _scale[(triton.cdiv(n, 8),)](x, y, out, n, 8)
    return out


@triton.jit
def _center(x, out, row_stride, column_stride, columns, block: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    c = tl.arange(0, block).to(tl.int64)
    values = tl.load(x + row * row_stride + c * column_stride, mask=c < columns, other=0.0)
    tl.store(out + row * columns + c, values - tl.sum(values), mask=c < columns)


def center(x):
    rows, columns = x.shape
    out = torch.empty((rows, columns))
    _center[(rows,)](x, out, x.stride(0), x.stride(1), columns, triton.next_power_of_2(columns))
    return out


@triton.jit
def _flip_span(axis: tl.constexpr, tile: tl.constexpr):
    return tl.program_id(axis).to(tl.int64) * tile + tl.arange(0, tile)


@triton.autotune([triton.Config({"tile": 4}), triton.Config({"tile": 8})], key=[])
@triton.jit
def _flip(x, out, rows, columns, tile: tl.constexpr):
    r, c = _flip_span(0, tile)[:, None], _flip_span(1, tile)[None, :]
    inside = (r < rows) & (c < columns)
    tl.store(out + c * rows + r, tl.load(x + r * columns + c, mask=inside), mask=inside)


def flip(x):
    rows, columns = x.shape
    out = x.new_empty((columns, rows))
    _flip[lambda meta: (triton.cdiv(rows, meta["tile"]), triton.cdiv(columns, meta["tile"]))](
        x.contiguous(), out, rows, columns
    )
    return out


@triton.jit
def _product(a, b, out, m, n, k, tile: tl.constexpr):
    r = tl.program_id(0).to(tl.int64) * tile + tl.arange(0, tile)
    c = tl.program_id(1).to(tl.int64) * tile + tl.arange(0, tile)
    left, right = a + r * k, b + c
    sums = tl.zeros([tile, tile], tl.float32)
    for _ in range(k):
        sums += tl.load(left, mask=r < m)[:, None] * tl.load(right, mask=c < n)[None, :]
        left += 1
        right += n
    tl.store(out + r[:, None] * n + c[None, :], sums, mask=(r[:, None] < m) & (c[None, :] < n))


def product(a, b):
    (m, k), n = a.shape, b.shape[1]
    assert b.shape[0] == k
    out = torch.empty((m, n))
    _product[triton.cdiv(m, 4), triton.cdiv(n, 4)](a.contiguous(), b.contiguous(), out, m, n, k, 4)
    return out


@triton.jit
def _tiles(x, out, rows, columns, width: tl.constexpr):
    source = tl.make_block_ptr(
        x, (rows, columns), (columns, 1), (tl.program_id(0) * 4, 0), (4, width), (1, 0)
    )
    target = tl.make_block_ptr(
        out, (rows, columns), (columns, 1), (tl.program_id(0) * 4, 0), (4, width), (1, 0)
    )
    for _ in range(0, columns, width):
        tl.store(target, tl.load(source, boundary_check=(0, 1)), boundary_check=(0, 1))
        source = tl.advance(source, (0, width))
        target = tl.advance(target, (0, width))


def tiles(x):
    rows, columns = x.shape
    assert rows < 2**30 and columns < 2**30
    out = torch.empty((rows, columns))
    _tiles[(triton.cdiv(rows, 4),)](
        x.contiguous(), out, rows, columns, min(8, triton.next_power_of_2(columns))
    )
    return out


@triton.jit
def _described(x, out, rows, columns):
    source = tl.make_tensor_descriptor(x, [rows, columns], [columns, 1], [2, 8])
    target = tl.make_tensor_descriptor(out, [rows, columns], [columns, 1], [2, 8])
    r, c = tl.program_id(0) * 2, tl.program_id(1) * 8
    target.store([r, c], source.load([r, c]))


def described(x):
    rows, columns = x.shape
    assert rows < 2**30 and columns < 2**30 and columns % 4 == 0
    out = torch.empty((rows, columns))
    _described[triton.cdiv(rows, 2), triton.cdiv(columns, 8)](x.contiguous(), out, rows, columns)
    return out


@triton.jit
def _lookup(table, ids, out, rows, columns, block: tl.constexpr):
    place = tl.program_id(0).to(tl.int64)
    row, c = tl.load(ids + place).to(tl.int64), tl.arange(0, block)
    if row < 0 or row >= rows:
        tl.store(out + place * columns + c, 0.0, mask=c < columns)
        return
    tl.store(
        out + place * columns + c, tl.load(table + row * columns + c, mask=c < columns), mask=c < columns
    )


def lookup(table, ids):
    rows, columns = table.shape
    out = torch.empty((ids.shape[0], columns))
    _lookup[(ids.shape[0],)](table.contiguous(), ids, out, rows, columns, triton.next_power_of_2(columns))
    return out


@triton.jit
def _histogram(ids, counts, n, bins):
    i = tl.program_id(0).to(tl.int64) * 4 + tl.arange(0, 4)
    values = tl.load(ids + i, mask=i < n, other=0)
    tl.atomic_add(counts + tl.minimum(tl.maximum(values, 0), bins - 1), 1.0, mask=i < n)


def histogram(ids, bins):
    assert bins >= 1
    counts = torch.zeros(bins)
    _histogram[(triton.cdiv(ids.shape[0], 4),)](ids, counts, ids.shape[0], bins)
    return counts


@triton.jit
def _total_of_blocks(x, partial, n):
    block = tl.program_id(0).to(tl.int64)
    i = block * 4 + tl.arange(0, 4)
    tl.store(partial + block, tl.sum(tl.load(x + i, mask=i < n, other=0.0)))


@triton.jit
def _total(partial, out, count):
    result = 0.0
    for block in range(count):
        result += tl.load(partial + block)
    tl.store(out, result)


def total(x):
    count = triton.cdiv(x.shape[0], 4)
    partial, out = torch.empty(count), torch.empty(1)
    _total_of_blocks[(count,)](x, partial, x.shape[0])
    _total[(1,)](partial, out, count)
    return out


@triton.jit
def _persistent(x, n, count):
    for tile in range(tl.program_id(0).to(tl.int64), count, tl.num_programs(0)):
        i = tile * 4 + tl.arange(0, 4)
        tl.store(x + i, 2 * tl.load(x + i, mask=i < n), mask=i < n)


def persistent(x):
    count = triton.cdiv(x.shape[0], 4)
    _persistent[(min(count, 3),)](x, x.shape[0], count)


@triton.jit
def _shift(x, out, n, by):
    i = tl.program_id(0).to(tl.int64) * 8 + tl.arange(0, 8)
    tl.store(out + i, tl.load(x + (i + by) % n, mask=i < n), mask=i < n)


def shift(x, by):
    assert by >= 0
    out = torch.empty_like(x)
    _shift[(triton.cdiv(x.shape[0], 8),)](x, out, x.shape[0], by)
    return out


@triton.jit
def _heads(x, out, batch, count: tl.constexpr, depth: tl.constexpr, block: tl.constexpr):
    both = tl.program_id(0).to(tl.int64)
    b, h = both // count, both % count
    d = tl.program_id(1) * block + tl.arange(0, block)
    tl.store(out + (h * batch + b) * depth + d, tl.load(x + both * depth + d, mask=d < depth), mask=d < depth)


def heads(x):
    batch, count, depth = x.shape
    out, block = torch.empty((count, batch, depth)), min(4, triton.next_power_of_2(depth))
    _heads[batch * count, triton.cdiv(depth, block)](x.contiguous(), out, batch, count, depth, block)
    return out


@triton.jit
def _join(x, out, pitch, columns):
    row, c = tl.program_id(0).to(tl.int64), tl.program_id(1) * 8 + tl.arange(0, 8)
    tl.store(out + row * pitch + c, tl.load(x + row * columns + c, mask=c < columns), mask=c < columns)


def join(x, y):
    rows, columns = x.shape
    out = torch.empty((rows, columns + y.shape[1]))
    _join[rows, triton.cdiv(columns, 8)](x.contiguous(), out, out.stride(0), columns)
    out[:, columns:] = y
    return out


@triton.jit
def _countdown(x, out, columns):
    row = tl.program_id(0).to(tl.int64)
    running = 0.0
    for c in range(columns - 1, -1, -1):
        running += tl.load(x + row * columns + c)
        tl.store(out + row * columns + c, running)


def countdown(x):
    rows, columns = x.shape
    assert columns < 2**30
    out = torch.empty((rows, columns))
    _countdown[(rows,)](x.contiguous(), out, columns)
    return out


@triton.jit
def _halves(x, out, pitch, half):
    row, c = tl.program_id(0).to(tl.int64), tl.program_id(1) * 8 + tl.arange(0, 8)
    tl.store(out + row * half + c, tl.load(x + row * pitch + c, mask=c < half), mask=c < half)


def halves(x):
    half = x.shape[1] // 2
    right, out = x.contiguous()[:, x.shape[1] - half :], torch.empty((x.shape[0], half))
    _halves[x.shape[0], triton.cdiv(half, 8)](right, out, right.stride(0), half)
    return out


@triton.jit
def _double(source, out, columns, across, along):
    row, c = tl.program_id(0).to(tl.int64), tl.program_id(1).to(tl.int64) * 8 + tl.arange(0, 8)
    values = tl.load(source + row * across + c * along, mask=c < columns)
    tl.store(out + row * columns + c, 2 * values, mask=c < columns)


def double(x):
    class Double(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return 2 * x

        @staticmethod
        def backward(ctx, gradient):
            rows, columns = gradient.shape
            out = torch.empty(gradient.shape)
            _double[rows, triton.cdiv(columns, 8)](gradient, out, columns, *gradient.stride())
            return out

    return Double.apply(x)
