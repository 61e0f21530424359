"""onnxruntime's own operators, as its tools emit them. Most are a standard one at heart."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from onnx import TensorProto

from .._errors import ShapeError
from ._images import convolved
from ._node import Node, Rule, replaced, rule
from ._sizes import Shape
from ._values import Value


def runtime_rule(names: str, domain: str = "com.microsoft") -> Callable[[Rule], Rule]:
    return rule(" ".join(f"{domain}.{name}" for name in names.split()))


def _name(node: Node) -> str:
    return str(node.proto.op_type)


def _channels_first(node: Node, is_last: bool) -> Shape:
    shape = node.shape()
    return (shape[0], shape[-1], *shape[1:-1]) if is_last else shape


def _channels_back(shape: Shape, is_last: bool) -> Value:
    return Value((shape[0], *shape[2:], shape[1]) if is_last else shape)


# ---- Element by element ----


@runtime_rule("Gelu QuickGelu QLinearLeakyRelu QLinearSigmoid QLinearSoftmax Trilu")
def _same_shape(node: Node) -> Value:
    return Value(node.input().shape)


@runtime_rule("BiasGelu FastGelu BiasAdd")
def _with_bias(node: Node) -> Value:
    node.require_shape(1, node.shape()[-1:])
    node.require_shape(2, node.shape())
    return Value(node.shape())


@runtime_rule("BiasSplitGelu")
def _gated(node: Node) -> Value:
    batch, length, width = node.shape(rank=3)
    node.require_shape(1, [width])
    node.sizes.require(width % 2 == 0, f"{width} does not divide by 2")
    return Value([batch, length, width // 2])


@runtime_rule("QLinearAdd QLinearMul")
def _quantised_pair(node: Node) -> Value:
    return Value(node.like("Add", node.shape(0), node.shape(3)))


@runtime_rule("QLinearWhere")
def _quantised_choice(node: Node) -> Value:
    return Value(node.like("Where", *map(node.shape, (0, 1, 4))), dtype=node.input(1).dtype)


@runtime_rule("QLinearConcat")
def _quantised_concat(node: Node) -> Value:
    return Value(
        node.like("Concat", *map(node.shape, range(2, len(node.inputs), 3))), dtype=node.input(1).dtype
    )


@runtime_rule("QuantizeLinear")
def _quantize(node: Node) -> Value:
    shape = node.like("QuantizeLinear", node.shape(0), node.shape(1))
    return Value(shape, dtype=node.input(2).dtype if node.has(2) else TensorProto.UINT8)


@runtime_rule("DequantizeLinear")
def _dequantize(node: Node) -> Value:
    return Value(node.like("DequantizeLinear", node.shape(0), node.shape(1)), dtype=node.input(1).dtype)


# ---- Products ----


def _matrices(node: Node, position: int, side: str) -> Shape:
    """`transBatch` takes the rows from the first axis."""
    shape = node.shape(position)
    if len(shape) > 2 and node.attribute(f"transBatch{side}", 0):
        shape = (*shape[1:-1], shape[0], shape[-1])
    return (*shape[:-2], *shape[-2:][::-1]) if node.attribute(f"trans{side}", 0) else shape


@runtime_rule("FusedMatMul FusedMatMulActivation TransposeMatMul GemmFastGelu")
def _fused_matmul(node: Node) -> Value:
    return Value(node.like("MatMul", _matrices(node, 0, "A"), _matrices(node, 1, "B")))


@runtime_rule("DynamicQuantizeMatMul MatMulIntegerToFloat")
def _scaled_matmul(node: Node) -> Value:
    return Value(node.like("MatMul", node.shape(0), node.shape(1)), dtype=node.input(2).dtype)


@runtime_rule("MatMulNBits MatMulBnb4")
def _packed_matmul(node: Node) -> Value:
    weight = node.attribute("K"), node.attribute("N")
    return Value(node.like("MatMul", node.shape(), weight if node.attribute("transB", 1) else weight[::-1]))


@runtime_rule("FusedGemm")
def _fused_gemm(node: Node) -> Value:
    return Value(node.like("Gemm", *map(node.shape, range(len(node.given())))))


@runtime_rule("QGemm")
def _quantised_gemm(node: Node) -> Value:
    shape = node.like("Gemm", *(node.shape(k) for k in (0, 3, 6) if node.has(k)))
    return Value(shape, dtype=node.input(8).dtype if node.has(8) else TensorProto.FLOAT)


@runtime_rule("MoE QMoE")
def _experts(node: Node) -> Value:
    node.require_shape(1, (node.sizes.product(node.shape()[:-1]), node.shape(2, rank=3)[0]))
    return Value(node.shape())


@runtime_rule("DynamicQuantizeLSTM")
def _quantised_lstm(node: Node) -> Sequence[Value]:
    """Its weights are transposed."""
    weights = [(a, c, b) for a, b, c in (node.shape(k, rank=3) for k in (1, 2))]
    others = (node.input(k).shape if node.has(k) else None for k in range(3, 7))
    return node.all_like("LSTM", node.shape(), *weights, *others)


# ---- Images ----


@runtime_rule("FusedConv NhwcConv NhwcFusedConv QLinearConv")
def _fused_conv(node: Node) -> Value:
    is_quantised, is_nhwc = _name(node) == "QLinearConv", _name(node).startswith("Nhwc")
    is_last, weight = is_nhwc or node.attribute("channels_last", 0), node.shape(3 if is_quantised else 1)
    if _name(node) == "NhwcConv":
        weight = (weight[0], weight[-1], *weight[1:-1])
    result = _channels_back(node.like("Conv", _channels_first(node, is_last), weight), is_last)
    if is_quantised:
        return result.but(dtype=node.input(7).dtype)
    node.require_shape(3, result.shape or ())
    return result


@runtime_rule("QLinearAveragePool QLinearGlobalAveragePool NhwcMaxPool")
@runtime_rule("AveragePool MaxPool GlobalAveragePool GlobalMaxPool", "com.microsoft.nchwc")
def _pool(node: Node) -> Value:
    is_last = _name(node) == "NhwcMaxPool" or node.attribute("channels_last", 0)
    standard = _name(node).removeprefix("QLinear").removeprefix("Nhwc")
    return _channels_back(node.like(standard, _channels_first(node, is_last)), is_last)


@runtime_rule("ReorderInput", "com.microsoft.nchwc")
def _into_blocks(node: Node) -> Value:
    """The channels are padded to the processor's block, of 4, 8 or 16."""
    shape, sizes = _channels_first(node, node.attribute("channels_last", 0)), node.sizes
    is_whole = sizes.holds(shape[1] % 16 == 0)
    return Value(shape if is_whole else replaced(shape, 1, sizes.new_name(shape[1], shape[1] + 15)))


@runtime_rule("ReorderOutput", "com.microsoft.nchwc")
def _out_of_blocks(node: Node) -> Value:
    shape = replaced(node.shape(rank=4), 1, node.attribute("channels"))
    return _channels_back(shape, node.attribute("channels_last", 0))


@runtime_rule("Conv", "com.microsoft.nchwc")
def _blocked_conv(node: Node) -> Value:
    result = convolved(node, node.shape(1))
    node.require_shape(3, result)
    return Value(result)


@runtime_rule("Upsample", "com.microsoft.nchwc")
def _blocked_upsample(node: Node) -> Value:
    return Value([size * scale for size, scale in zip(node.shape(), node.attribute("scales"), strict=True)])


# ---- Norms and embeddings ----


@rule("SimplifiedLayerNormalization")
def _rms_norm(node: Node) -> Sequence[Value]:
    values = node.all_like("LayerNormalization", node.shape(0), node.shape(1))
    return [values[0].but(dtype=node.input(1).dtype), *values[1:]]


@runtime_rule("SkipLayerNormalization SkipSimplifiedLayerNormalization")
def _skip_norm(node: Node) -> list[Value]:
    """The CPU's kernel does not write the statistics."""
    shape = node.shape()
    if len(shape) not in (2, 3):
        raise ShapeError(f"its input has {len(shape)} dimensions, not 2 or 3")
    node.require_one_of(1, shape[-2:], (*node.shape(1)[:1], *shape[-2:]))
    for position in range(2, len(node.inputs)):
        node.require_shape(position, shape[-1:])
    statistics = Value(dtype=TensorProto.FLOAT)
    return [Value(shape), statistics, statistics, Value(shape)]


@runtime_rule("GroupNorm SkipGroupNorm")
def _group_norm(node: Node) -> list[Value]:
    shape = node.shape(rank=4)
    channels = shape[-1 if node.attribute("channels_last", 1) else 1]
    node.sizes.require(channels % node.attribute("groups") == 0, f"{channels} do not divide into its groups")
    for position in (1, 2, 4):
        node.require_shape(position, [channels])
    node.require_one_of(3, shape, (shape[0], 1, 1, channels), (shape[0], channels))
    return [Value(shape), Value(shape)]


@runtime_rule("EmbedLayerNormalization QEmbedLayerNormalization")
def _embedding_norm(node: Node) -> list[Value]:
    (batch, length), (places, width) = node.shape(rank=2), node.shape(3, rank=2)
    is_quantised = _name(node).startswith("Q")
    for position in (1, 7):
        node.require_shape(position, (batch, length))
    if node.has(8) and not is_quantised:
        node.require_one_of(8, (batch, length), (1, length))
    else:
        fits = node.sizes.any(length <= places, batch == 0)
        node.sizes.require(fits, f"{length} is longer than its {places} positions")
    result = Value([batch, length, width], dtype=node.input(8 if is_quantised else 2).dtype)
    return [result, Value([batch], dtype=TensorProto.INT32), result]


@runtime_rule("GatherBlockQuantized")
def _quantised_gather(node: Node) -> Value:
    """A `uint8` packs several elements along the last axis."""
    *outer, width = node.shape()
    packed = 8 // node.attribute("bits", 4) if node.input().dtype == TensorProto.UINT8 else 1
    indices = node.input(1)
    shape = node.like("Gather", (*outer, width * packed), indices, axis=node.attribute("gather_axis", 0))
    return Value(shape, dtype=node.input(2).dtype)
