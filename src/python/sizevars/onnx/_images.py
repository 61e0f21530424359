"""The operators that slide a window over an image, or resize it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy

from .._errors import ShapeError
from .._floats import Ratio
from ._node import Node, rule
from ._sizes import Dim, Shape, Sizes
from ._values import UnknownShape, Value

_FINEST_EXACT_SCALE = 2**10


class _Slide(NamedTuple):
    """A window along one dimension."""

    size: Dim
    span: Dim
    """From its first element to its last, both included."""
    stride: int
    before: int
    after: int

    @property
    def room(self) -> Dim:
        """How far the first window can move."""
        return self.size + (self.before + self.after - self.span)


def _slides(node: Node, kernel: Sequence[Dim]) -> Iterator[_Slide]:
    count = len(kernel)
    extents, ones = node.shape(rank=count + 2)[2:], [1] * count
    pads = node.attribute("pads", None) if node.attribute("auto_pad", "NOTSET") == "NOTSET" else None
    before, after = (pads[:count], pads[count:]) if pads else ([0] * count, [0] * count)
    settings = (
        node.attribute("dilations", None) or ones,
        node.attribute("strides", None) or ones,
        before,
        after,
    )
    for size, length, dilation, stride, *sides in zip(extents, kernel, *settings, strict=True):
        if stride < 1 or dilation < 1:
            raise ShapeError("a stride or a dilation is not positive")
        yield _Slide(size, dilation * (length - 1) + 1, stride, *sides)


def _keeps_size(node: Node) -> bool:
    return bool(node.attribute("auto_pad", "NOTSET").startswith("SAME"))


def _kernel_of(node: Node, weight: Sequence[Dim]) -> list[Dim]:
    stated = node.attribute("kernel_shape", None) or weight[2:]
    return [node.sizes.require_equal(a, b, "the kernels") for a, b in zip(weight[2:], stated, strict=True)]


def convolved(node: Node, weight: Shape) -> Shape:
    shape = [node.shape(rank=len(weight))[0], weight[0]]
    for slide in _slides(node, _kernel_of(node, weight)):
        room = slide.size - 1 if _keeps_size(node) else slide.room
        node.sizes.require(room >= 0, f"a kernel of {slide.span} does not fit in {slide.size}")
        shape.append(room // slide.stride + 1)
    return tuple(shape)


@rule("Conv ConvInteger QLinearConv DeformConv")
def _conv(node: Node) -> Value:
    sizes, groups = node.sizes, node.attribute("group", 1)
    weight = node.shape(3 if node.proto.op_type == "QLinearConv" else 1)
    channels = node.shape(rank=len(weight))[1]
    sizes.require_equal(channels, weight[1] * groups, "the channels of the input and the weight")
    sizes.require(weight[0] % groups == 0, f"{weight[0]} filters do not divide into {groups} groups")
    return Value(convolved(node, weight))


@rule("ConvTranspose")
def _conv_transpose(node: Node) -> Value:
    sizes, weight = node.sizes, node.shape(1)
    shape = [node.shape(rank=len(weight))[0], weight[1] * node.attribute("group", 1)]
    sizes.require_equal(node.shape()[1], weight[0], "the channels of the input and the weight")
    slides = list(_slides(node, _kernel_of(node, weight)))
    if stated := node.attribute("output_shape", None):
        return Value([*shape, *stated[-len(slides) :]])
    for slide, extra in zip(slides, node.attribute("output_padding", [0] * len(slides)), strict=True):
        whole = slide.stride * (slide.size - 1) + slide.span + extra
        size = (
            sizes.min(whole, slide.size * slide.stride)
            if _keeps_size(node)
            else whole - slide.before - slide.after
        )
        sizes.require(size > 0, "no element is left")
        shape.append(size)
    return Value(shape)


def _pooled(node: Node, slide: _Slide) -> Dim:
    sizes, room, stride = node.sizes, slide.room, slide.stride
    if _keeps_size(node):
        size = (slide.size - 1) // stride + 1
        # onnxruntime pads as if there were no dilation, and the specification does not.
        return size if max(node.attribute("dilations", None) or [1]) == 1 else sizes.new_name(0, size)
    if node.attribute("ceil_mode", 0):
        windows = -(-room // stride) + 1
        return sizes.where((windows - 1) * stride >= slide.size + slide.before, windows - 1, windows)
    # ONNX and onnxruntime round towards zero, so a window that is a little too long still counts.
    return sizes.max(room, 0) // stride - sizes.max(-room, 0) // stride + 1


@rule("MaxPool AveragePool LpPool")
def _pool(node: Node) -> list[Value]:
    sizes, shape = node.sizes, list(node.shape()[:2])
    sizes.require(sizes.negate(sizes.is_empty(node.shape()[1:])), "it has no channels or no extent")
    for slide in _slides(node, node.attribute("kernel_shape")):
        shape.append(sizes.simplify(_pooled(node, slide)))
        sizes.require(shape[-1] >= 0, f"a kernel of {slide.span} does not fit in {slide.size}")
    return [Value(shape), Value(shape)]


@rule("MaxUnpool")
def _unpool(node: Node) -> Value:
    if node.has(2):
        return Value(node.numbers(2, least=0))
    slides = _slides(node, node.attribute("kernel_shape"))
    extents = (one.stride * (one.size - 1) + one.span - one.before - one.after for one in slides)
    return Value([*node.shape()[:2], *extents])


def _scaled(sizes: Sizes, size: Dim, scale: Any) -> Dim:
    """Where the product is rounded, it depends on the precision of whoever runs the model."""
    if scale is None or isinstance(scale, Ratio):
        return sizes.new_name()
    if not 0 < scale < float("inf"):
        raise ShapeError(f"the scale {scale} is not positive")
    numerator, denominator = scale.as_integer_ratio()
    if isinstance(size, int):
        return int(numpy.float32(size) * numpy.float32(scale))
    exact = size * numerator // denominator
    if sizes.is_strict and not sizes.holds(size * numerator <= 2**24):
        return sizes.new_name()
    return exact if denominator <= _FINEST_EXACT_SCALE else sizes.new_name(sizes.max(exact - 1, 0), exact + 1)


@rule("Resize Upsample")
def _resize(node: Node) -> Value:
    sizes, shape = node.sizes, list(node.shape())
    axes = node.axes(node.attribute("axes", range(len(shape))), len(shape))
    if node.has(3) and node.input(3).count != 0:
        if node.attribute("keep_aspect_ratio_policy", "stretch") != "stretch":
            raise UnknownShape
        node.require_length(3, len(axes), "the sizes and the axes")
        new = node.numbers(3, least=0)
    else:
        given = node.attribute("scales", None) or node.input(1 if node.opset < 11 else 2).elements
        scales = given or [None] * len(axes)
        new = [_scaled(sizes, shape[axis], scale) for axis, scale in zip(axes, scales, strict=True)]
    for axis, size in zip(axes, new, strict=True):
        shape[axis] = size
    return Value(shape)


@rule("CenterCropPad")
def _center_crop_pad(node: Node) -> Value:
    shape = list(node.shape())
    axes = node.axes(node.attribute("axes", range(len(shape))), len(shape))
    for axis, size in zip(axes, node.numbers(1, least=0), strict=True):
        shape[axis] = size
    return Value(shape)


@rule("Col2Im")
def _columns_to_image(node: Node) -> Value:
    (batch, depth, _), block = node.shape(rank=3), node.sizes.product(node.numbers(2, least=1))
    node.sizes.require(depth % block == 0, f"{depth} does not divide by {block}")
    return Value([batch, depth // block, *node.numbers(1, least=1)])


@rule("AffineGrid")
def _affine_grid(node: Node) -> Value:
    _, _, *extents = node.numbers(1, least=0)
    return Value([node.shape(rank=3)[0], *extents, len(extents)])
