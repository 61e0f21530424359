"""What some operators require. Each rule ends by leaving the shapes to ONNX's own inference."""

from __future__ import annotations

from typing import NoReturn

from ._node import Node, replaced, rule
from ._values import UnknownShape


@rule("QuantizeLinear DequantizeLinear")
def _quantize(node: Node) -> NoReturn:
    sizes, shape, scale = node.sizes, node.shape(), node.shape(1)
    if scale and node.input(1).count != 1:
        axis = node.axis(node.attribute("axis", 1), len(shape))
        if block := node.attribute("block_size", 0):
            node.require_shape(1, replaced(shape, axis, sizes.simplify(-(-shape[axis] // block))))
        else:
            fits = sizes.any(scale[0] == 1, scale[0] == shape[axis])
            sizes.require(fits, f"there are {scale[0]} scales for {shape[axis]} channels")
    raise UnknownShape


@rule("GridSample")
def _grid_sample(node: Node) -> NoReturn:
    batch, _, *extents = node.shape()
    node.require_shape(1, (batch, *node.shape(1)[1:-1], len(extents)))
    raise UnknownShape


@rule("RoiAlign")
def _roi_align(node: Node) -> NoReturn:
    node.require_shape(1, (node.shape(2, rank=1)[0], 4))
    raise UnknownShape


@rule("Det")
def _determinant(node: Node) -> NoReturn:
    node.sizes.require_equal(node.shape()[-2], node.shape()[-1], "the rows and the columns")
    raise UnknownShape


@rule("ReverseSequence")
def _reverse_sequence(node: Node) -> NoReturn:
    node.require_shape(1, (node.shape()[node.attribute("batch_axis", 1)],))
    raise UnknownShape


@rule("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def _loss(node: Node) -> NoReturn:
    node.require_shape(1, replaced(node.shape(), 1))
    node.require_shape(2, node.shape()[1:2])
    raise UnknownShape
