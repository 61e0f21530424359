"""onnxruntime's own operators, attention and computed indices, against onnxruntime."""

import itertools
import random
import re

import numpy
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper
from onnx_support import disagreements, feed_for, parse, session_of, shapes_of, texts_of, value_of
from onnxruntime.capi import onnxruntime_pybind11_state as runtime
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

from sizevars.onnx import RULES, Analysis, infer_shapes

Q = "float s, uint8 z"  # a scale and a zero point
IMAGE, TOKENS = "uint8[a, 4, b, c] x", "float[a, b, 16] x"
CACHE = "float[e, 2, f, 8] pk, float[e, 2, f, 8] pv"
QKV = "float[a, b, 16] q, float[c, d, 16] k, float[c, d, 16] v"
EMBEDDING = "int32[a, b] i, int32[c, d] j, float[9, 8] w, float[3, 8] p, float[2, 8] k, float[8] g"
ON_THE_CPU = [
    (
        f"int32[a, b] i, int32[c, d] m, uint8[9, 8] w, uint8[3, 8] p, uint8[8] g, {Q}",
        'y, t = ms.QEmbedLayerNormalization(i, "", w, p, "", g, g, m, s, s, "", s, s, z, z, "", z, z)',
    ),
    (
        "float[a, b, 4] x, float[c, 2] r, uint8[2, 8, 4] u, float[2, 8] s, uint8[2, 4, 4] w, float[2, 4] t",
        """y = ms.QMoE<activation_type = "swiglu", swiglu_fusion = 1, expert_weight_bits = 8>
            (x, r, u, s, "", w, t)""",
    ),
    ("float[a, b] x", "y = ms.Gelu(x)  t = ms.QuickGelu(y)  u = ms.Trilu(t)"),
    ("float[a, b] x, float[c] w", "y = ms.BiasGelu(x, w)"),
    ("float[a, b] x, float[c] w", "y = ms.FastGelu(x, w)"),
    (f"{IMAGE}, {Q}", "y = ms.QLinearSigmoid(x, s, z, s, z)  t = ms.QLinearLeakyRelu(y, s, z, s, z)"),
    (f"uint8[a, 4] x, {Q}", "y = ms.QLinearSoftmax<opset = 13>(x, s, z, s, z)"),
    (f"uint8[a, b] x, uint8[c] w, {Q}", "y = ms.QLinearAdd(x, s, z, w, s, z, s, z)"),
    (f"uint8[a, b] x, uint8[c, 1] w, {Q}", "y = ms.QLinearMul(x, s, z, w, s, z, s, z)"),
    (f"bool[a] t, uint8[b] x, uint8[c, 1] w, {Q}", "y = ms.QLinearWhere(t, x, s, z, w, s, z, s, z)"),
    (f"uint8[a, b] x, uint8[c, d] w, {Q}", "y = ms.QLinearConcat<axis = 1>(s, z, x, s, z, w, s, z)"),
    (f"float[a, b] x, {Q}", "y = ms.QuantizeLinear(x, s, z)  t = ms.DequantizeLinear(y, s, z)"),
    ("float[a, b] x", "y, s, z = DynamicQuantizeLinear(x)"),
    ("float[a, b, c] x, float[d, e] w", "y = ms.FusedMatMul<transA = 1>(x, w)"),
    ("float[a, b, c] x, float[d, e, f] w", "y = ms.FusedMatMul<transBatchA = 1, transB = 1>(x, w)"),
    ("float[a, b] x, float[c, d] w", "y = ms.TransposeMatMul<transB = 1>(x, w)"),
    ("float[a, b] x, uint8[c, d] w, float s", "y = ms.DynamicQuantizeMatMul(x, w, s)"),
    ("uint8[a, b] x, uint8[c, d] w, float s", "y = ms.MatMulIntegerToFloat(x, w, s, s)"),
    (
        "float[a, b, 16] x, uint8[4, 1, 8] w, float[4] s",
        "y = ms.MatMulNBits<K = 16, N = 4, bits = 4, block_size = 16>(x, w, s)",
    ),
    (
        "float[a, 16] x, uint8[32] w, float[4] s",
        "y = ms.MatMulBnb4<K = 16, N = 4, block_size = 16, quant_type = 1>(x, w, s)",
    ),
    (
        "float[a, b] x, float[c, d] w, float[e] t",
        'y = ms.FusedGemm<transB = 1, activation = "Relu">(x, w, t)',
    ),
    (f"uint8[a, b] x, uint8[c, d] w, {Q}", "y = ms.QGemm(x, s, z, w, s, z)"),
    (f"uint8[a, b] x, uint8[c, d] w, {Q}", 'y = ms.QGemm<transA = 1>(x, s, z, w, s, z, "", s, z)'),
    (
        "float[a, b, 4] x, float[c, 2] r, float[2, 8, 4] u, float[2, 4, 4] w",
        'y = ms.MoE<activation_type = "swiglu", swiglu_fusion = 1>(x, r, u, "", w)',
    ),
    (
        "float[a, b, 4] x, uint8[1, 4, 8] w, uint8[1, 2, 8] r, float[1, c, 2] h, float[1] s, uint8[1] z",
        'y, t, u = ms.DynamicQuantizeLSTM<hidden_size = 2>(x, w, r, "", "", h, h, "", s, z, s, z)',
    ),
    (
        "float[a, b, c, d] x, float[3, 2, 2, 1] w, float[3] t, float[a, 3, e, d] z",
        'y = ms.FusedConv<activation = "Relu">(x, w, t, z)',
    ),
    (
        f"uint8[a, b, c, 4] x, uint8[3, 4, 2, 2] w, {Q}",
        "y = ms.QLinearConv<channels_last = 1>(x, s, z, w, s, z, s, z)",
    ),
    (f"{IMAGE}, {Q}", "y = ms.QLinearAveragePool<kernel_shape = [1, 1], strides = [2, 2]>(x, s, z, s, z)"),
    (f"{IMAGE}, {Q}", "y = ms.QLinearGlobalAveragePool<channels_last = 1>(x, s, z, s, z)"),
    (IMAGE, "y = ms.NhwcMaxPool<kernel_shape = [2, 1], strides = [1, 2]>(x)"),
    ("float[a, b] x, float[b] g", "y = SimplifiedLayerNormalization(x, g)"),
    ("float[a, b, 4] x, float[c, d, 4] k, float[4] g", 'y, "", "", t = ms.SkipLayerNormalization(x, k, g)'),
    ("float[a, b, c] x, float[d, 2] k, float[e] g", "y = ms.SkipSimplifiedLayerNormalization(x, k, g)"),
    (EMBEDDING, "y, m, t = ms.EmbedLayerNormalization(i, j, w, p, k, g, g, i)"),
    (EMBEDDING, 'y, m = ms.EmbedLayerNormalization(i, "", w, p, "", g, g, "", j)'),
    (
        "uint8[5, 16] w, int64[a, b] i, float[5, 2] s",
        "y = ms.GatherBlockQuantized<block_size = 16, bits = 4>(w, i, s)",
    ),
    (f"{TOKENS}, float[16, 48] w, float[48] t, int32[c] m", "y = ms.Attention<num_heads = 2>(x, w, t, m)"),
    (
        f"{TOKENS}, float[16, 48] w, float[48] t, int32[c, d] m, float[2, e, 2, f, 8] p",
        "y, u = ms.Attention<num_heads = 2>(x, w, t, m, p)",
    ),
    (
        f"{TOKENS}, float[16, 40] w, float[40] t, float[c, d, e, f] r",
        'y = ms.Attention<num_heads = 2, qkv_hidden_sizes = [16, 16, 8]>(x, w, t, "", "", r)',
    ),
    (
        "uint8[a, b, 16] x, uint8[16, 48] w, float[48] t, float s, int32[c, d] m",
        "y = ms.QAttention<num_heads = 2>(x, w, t, s, s, m)",
    ),
    (f"{QKV}, int32[e, f] m", 'y = ms.MultiHeadAttention<num_heads = 2>(q, k, v, "", m)'),
    (f"{QKV}, {CACHE}", 'y, t, u = ms.MultiHeadAttention<num_heads = 2>(q, k, v, "", "", "", pk, pv)'),
    (f"{TOKENS}, {CACHE}", "y = ms.MultiHeadAttention<num_heads = 2>(x, pk, pv)"),
    (
        "float[a, b, 32] q, float[a, b, 16] k, float[a, 2, f, 8] p, int32[a, b] new, int32[a, f] old",
        """m = Concat<axis = 1>(old, new)
        n = Shape<start = 1>(m)  total = Cast<to = 6>(n)  one = Constant<value_ints = [1]>()
        sums = ReduceSum<keepdims = 0>(m, one)  less = Constant<value = int32 {1}>()  ends = Sub(sums, less)
        y, t, u = ms.GroupQueryAttention<num_heads = 4, kv_num_heads = 2>(q, k, k, p, p, ends, total)""",
    ),
    (f"{TOKENS}, int64[c, d] p, float[3, 4] t", "y = ms.RotaryEmbedding(x, p, t, t)"),
    (f"{TOKENS}, int64[c, d] p, float[3, 4] t", "y = RotaryEmbedding<num_heads = 2>(x, t, t, p)"),
    ("float[a, 2, b, 8] x, float[c, d, 4] t", "y = RotaryEmbedding(x, t, t)"),
    (f"{QKV}, {CACHE}", 'y, t, u = Attention<q_num_heads = 2, kv_num_heads = 2>(q, k, v, "", pk, pv)'),
    ("float[a, b, 3, 4] q, float[a, c, d, 4] k, float[a, c, e, 2] v", "y = Attention(q, k, v)"),
    ("float[a, 2, b, 4] q, float[a, 2, c, 4] k, float[b, d] m", "y = Attention(q, k, k, m)"),
    ("float[a, b, 2] x, float[c] g", "y = GroupNormalization<num_groups = 2>(x, g, g)"),
]
STEPS = """zero = Constant<value_int = 0>()  one = Constant<value_int = 1>()  two = Constant<value_int = 2>()
    sizes = Shape(n)  count = Gather(sizes, zero)  r = Range(zero, count, one)
    last = Constant<value_ints = [-1]>()  column = Unsqueeze(r, last)"""
INDICES = [
    "i = Mul(r, two)  y = Gather(x, i)",
    "i = Sub(column, r)  j = Add(i, count)  y = Gather(x, j)",
    "i = Neg(r)  j = Mul(i, two)  y = Gather<axis = 1>(x, j)",
    'i = Mul(r, two)  j = Clip(i, "", two)  y = Gather(x, j)',
    "i = Div(r, two)  j = Concat<axis = 0>(i, r)  y = Gather(x, j)",
    "y = GatherND(x, column)",
    "i = Div(column, two)  j = Concat<axis = 1>(column, i)  y = GatherND(x, j)",
    "i = Div(column, two)  j = Concat<axis = 1>(i, column)  y = ScatterND(x, j, n)",
]
ON_A_GPU = [
    ("float[a, b, 8] x, float[8] t", "y = ms.BiasSplitGelu(x, t)"),
    ("float[a, b, 8] x, float[8] t", "y = ms.BiasAdd(x, t, x)"),
    ("float[a, 8] x, float[8, 3] w", "y = ms.GemmFastGelu(x, w)"),
    ("float[a, b, c, 8] x, float[8] g", "y = ms.GroupNorm<groups = 2, activation = 0>(x, g, g)"),
    ("float[a, b, c, 8] x, float[8] g", "y = ms.SkipGroupNorm<groups = 2, activation = 0>(x, g, g, x)"),
    ("float[a, b, c, 4] x, float[5, 1, 2, 4] w", "y = ms.NhwcConv<kernel_shape = [1, 2]>(x, w)"),
    ("float16[a, b, c, 4] x, float16[5, 4, 1, 2] w", 'y = ms.NhwcFusedConv<activation = "Relu">(x, w)'),
    ("float[a, b, 4] x, float[c, 4] w", 'y = ms.FusedMatMulActivation<transB = 1, activation = "Elu">(x, w)'),
    ("float[a, b, 2, 3, 8] x", "y = ms.MultiHeadAttention<num_heads = 2>(x)"),
    ("float[a, b, 16] x, float[a, c, 2, 2, 8] k", "y = ms.MultiHeadAttention<num_heads = 2>(x, k)"),
]


def model_of(inputs, body):
    is_new = re.search(r"= (Attention|RotaryEmbedding|GroupNormalization)", body)
    text = f"g ({inputs}) => (y) {{ {body.replace('ms.', 'com.microsoft.')} }}"
    return parse(text, 23 if is_new else 18, ', "com.microsoft" : 1')


def points_for(model):
    """Where it runs is rare among all points, so each of those is taken, and a sample of the rest."""
    analysis = Analysis(model)
    names = sorted(
        {dim.dim_param for one in model.graph.input for dim in one.type.tensor_type.shape.dim} - {""}
    )
    points = [
        dict(zip(names, sizes, strict=True)) for sizes in itertools.product(range(1, 5), repeat=len(names))
    ]
    random.Random(0).shuffle(points)
    conditions = [one.condition for one in analysis.requirements]
    allowed = [
        p for p in points if all(c.evaluate({str(s): p[str(s)] for s in c.symbols}) for c in conditions)
    ]
    near = [point | {name: point[name] + 1} for point in allowed[:30] for name in names]
    assert allowed
    return [*allowed[:60], *near, *points[:60]]


@pytest.mark.parametrize(("inputs", "body"), ON_THE_CPU, ids=lambda text: text[-50:])
def test_an_operator_runs_just_where_its_requirements_hold(inputs, body):
    model = model_of(inputs, body)
    assert not list(disagreements(model, points_for(model)))[:3]


@pytest.mark.parametrize("body", INDICES)
def test_computed_indices_must_lie_in_their_table(body):
    model = model_of("float[a, b] x, float[c] n", f"{STEPS} {body}")
    assert Analysis(model).requirements
    assert not list(disagreements(model, points_for(model)))[:3]


@pytest.mark.parametrize(("inputs", "body"), ON_A_GPU)
def test_an_operator_with_no_kernel_for_the_cpu_agrees_with_its_schema(inputs, body):
    """With fixed sizes onnxruntime folds a Shape by the schema's inference, and then needs no kernel."""
    point = {"a": 9, "b": 10, "c": 11}
    fixed = re.sub(r"\b[abc]\b", lambda name: str(point[name[0]]), inputs)
    session = session_of(folded := model_of(fixed, f"r{body[1:]}  y = Shape(r)"), is_optimised=True)
    (theirs,) = session.run(None, feed_for(folded, [one.shape for one in session.get_inputs()]))
    ours = shapes_of(infer_shapes(model_of(inputs, body)))["y"]
    assert [value_of(dim, point) for dim in ours] == theirs.tolist()


def test_a_bias_for_relative_positions_agrees_with_the_symbolic_tool():
    """Its schema gives no lengths."""
    model = model_of(
        "float[32, 4] t, float[a, b] x",
        """zero = Constant<value = int64 {0}>()  one = Constant<value = int64 {1}>()
        sizes = Shape(x)  m = Gather(sizes, zero)  n = Gather(sizes, one)
        y = ms.RelativePositionBias<max_distance = 9>(t, m, n)""",
    )
    theirs = SymbolicShapeInference.infer_shapes(model, auto_merge=True)
    assert texts_of(infer_shapes(model), "y") == [1, 4, "a", "b"] == texts_of(theirs, "y")


def test_each_rule_names_an_operator_of_onnxruntime():
    known = {f"{schema.domain}.{schema.name}" for schema in runtime.get_all_operator_schema()}
    ours = {name for name in RULES if "." in name and "nchwc" not in name}
    assert len(ours) > 40 and ours <= known


def test_a_model_that_is_optimised_for_this_processor(tmp_path):
    model = parse("""g (float[n, 16, h, w] x) => (float[?, ?, ?, ?] y) {
        a = Conv<pads = [1, 1, 1, 1]>(x, k)  b = Relu(a)
        c = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(b)
        twice = Constant<value_floats = [1.0, 1.0, 2.0, 2.0]>()
        d = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(c, "", twice)
        e = Conv(d, k)  y = GlobalAveragePool(e) }""")
    model.graph.initializer.append(numpy_helper.from_array(numpy.ones((16, 16, 3, 3), "f"), "k"))
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "fast.onnx")
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    points = [{"n": 2, "h": h, "w": 7} for h in range(1, 9)]
    assert not list(disagreements(onnx.load(tmp_path / "fast.onnx"), points))


def test_each_position_may_have_statistics_of_its_own():
    model = parse(
        "g (float[n, 2, a] x, float[2, b] s) => (y) { y = BatchNormalization<spatial = 0>(x, s, s, s, s) }", 8
    )
    assert not list(disagreements(model, points_for(model)))
