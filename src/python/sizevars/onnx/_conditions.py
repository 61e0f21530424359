"""What some operators require. Each rule ends by leaving the shapes to ONNX's own inference."""

from __future__ import annotations

from typing import NoReturn

from ._node import Node, replaced, rule
from ._values import UnknownShape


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
