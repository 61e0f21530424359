"""Whole models: requirements, branches, loops, functions, errors, the prologue and the command."""

import itertools
import subprocess
import sys

import numpy
import onnx
import pytest
from onnx import helper
from onnx_support import disagreements, parse, texts_of

import sizevars
from sizevars.onnx import Analysis, ModelError, Value, infer_shapes

POINTS = [{"n": n, "m": m} for n, m in itertools.product(range(1, 8), repeat=2)]


def unet(depth):
    lines = ["twice = Constant<value_floats = [1.0, 1.0, 2.0, 2.0]>()", "down0 = Identity(x)"]
    lines += [
        f"down{k + 1} = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(down{k})" for k in range(depth)
    ]
    lines.append(f"up{depth} = Identity(down{depth})")
    for k in reversed(range(depth)):
        lines += [f'wide{k} = Resize(up{k + 1}, "", twice)', f"up{k} = Concat<axis = 1>(wide{k}, down{k})"]
    return parse(
        "g (float[batch, 1, height, width] x) => (float[?, ?, ?, ?] up0) {\n" + "\n".join(lines) + "}"
    )


def required(analysis):
    return [str(one.condition) for one in analysis.requirements]


def test_a_unet_needs_a_multiple_and_says_where():
    model = unet(5)
    before = model.SerializeToString()
    analysis = Analysis(model)
    assert required(analysis) == ["height % 32 == 0", "height >= 32", "width % 32 == 0", "width >= 32"]
    assert analysis.requirements[0].node == "Concat `up0`"
    assert texts_of(analysis.model, "up0") == ["batch", 6, "height", "width"]
    assert texts_of(analysis.model, "down3") == ["batch", 1, "height // 8", "width // 8"]
    assert model.SerializeToString() == before
    onnx.checker.check_model(analysis.model)
    assert not list(disagreements(unet(2), [{"batch": 1, "height": h, "width": 4} for h in range(1, 18)]))


def test_facts_are_used_and_checked():
    analysis = Analysis(unet(2), ["height == width", "width % 8 == 0 and width > 0"])
    assert required(analysis) == []
    scope = {}
    exec(analysis.prologue(), scope)
    assert scope["prologue"](numpy.ones((3, 1, 8, 8))) == ((3, 3, 8, 8),)
    with pytest.raises(ValueError, match="a given fact"):
        scope["prologue"]((3, 1, 8, 16))
    with pytest.raises(sizevars.ArgumentError, match="`hieght` is none of"):
        Analysis(unet(2), ["hieght > 1"])
    with pytest.raises(ModelError, match="Concat `up"):
        Analysis(unet(2), ["height == 6"])


def test_the_prologue_names_the_node_and_keeps_names_as_text():
    model = unet(1)
    model.graph.node[-1].name = 'a"\n{b}\\'
    model.graph.input[0].name = model.graph.node[1].input[0] = "input.1"
    scope = {}
    exec(Analysis(model).prologue(), scope)
    with pytest.raises(ValueError, match=r"height % 2 == 0, but height = 3 \(Concat"):
        scope["prologue"]([1, 1, 3, 2])
    assert "bool prologue(" in Analysis(model).prologue("c")


def test_positions_must_lie_in_their_table():
    model = parse("""g (int64[n, m] x) => (float[?, ?] y) {
        length = Shape<start = 1>(x)  past = Shape<end = 1>(x)  count = Squeeze(length)
        zero = Constant<value_int = 0>()  one = Constant<value_int = 1>()  steps = Range(zero, count, one)
        positions = Add(steps, past)  rows = Constant<value_ints = [9, 4]>()  table = ConstantOfShape(rows)
        y = Gather(table, positions) }""")
    assert not list(disagreements(model, POINTS))
    assert not all(one.condition.evaluate({"n": 3, "m": 7}) for one in Analysis(model).requirements)


@pytest.mark.parametrize(
    "body",
    [
        "a = Slice(x, one, end, zero) y = Add(a, x)",
        "t = Transpose(x) y = Mul(t, x)",
        "a, y = Split<axis = 1, num_outputs = 2>(x)",
        "a, b, y = Split<num_outputs = 3>(x)",
        't = Transpose(x) y = Einsum<equation = "ij,jk">(x, t)',
        "y, i = TopK(x, three)",
        "y = Gemm<transA = 1>(x, x, x)",
        "y = Det(x)",
        "r = ReduceMax<keepdims = 0>(x, zero) y = Clip(x, r)",
        "s = ReduceMax(x, zero) k = Squeeze(s, zero) y = QuantizeLinear<axis = 0>(x, k)",
        "z = Sub(x, x) i = Cast<to = 7>(z) t = Transpose(x) y = ScatterElements(x, i, t)",
        "z = Sub(x, x) r = ReduceMax<keepdims = 0>(z, one) i = Cast<to = 7>(r) y = ReverseSequence(x, i)",
        "a = Squeeze(x, zero) y = Unsqueeze(a, one)",
        "s = SequenceConstruct(x, x) y = ConcatFromSequence<axis = 0, new_axis = 1>(s)",
    ],
)
def test_an_operator_agrees_with_onnxruntime(body):
    constants = {"zero": 0, "one": 1, "three": 3, "end": 2**63 - 1}
    lines = " ".join(f"{name} = Constant<value_ints = [{value}]>()" for name, value in constants.items())
    assert not list(disagreements(parse(f"g (float[n, m] x) => (float y) {{ {lines} {body} }}"), POINTS))


BRANCHES = """g (float[n, m] x) => (float[?, ?] y) {
    rows = Shape<end = 1>(x)  three = Constant<value_ints = [3]>()  total = ReduceSum<keepdims = 0>(x)
    is_tall = Greater(rows, three)  by_data = Cast<to = 9>(total)
    y = If(%s) <
        then_branch = a () => (float[?, ?] p) { s = Constant<value_ints = [-1, 2]>()  p = Reshape(x, s) },
        else_branch = b () => (float[?, ?] q) { q = Concat<axis = 0>(x, x) }> }"""


def test_a_branch_requires_only_where_it_is_taken():
    model = parse(BRANCHES % "is_tall")
    assert not list(disagreements(model, POINTS))
    inner = helper.get_attribute_value(infer_shapes(model).graph.node[-1].attribute[1])
    assert [dim.dim_param for dim in inner.output[0].type.tensor_type.shape.dim] == ["2*n", "m"]


def test_a_branch_that_data_chooses_gives_new_names():
    analysis = Analysis(parse(BRANCHES % "by_data"))
    assert (required(analysis), analysis.open_dimensions) == ([], 2)
    assert [str(end) for end in analysis.data_sizes["u1"][1:]] == ["Min(m, 2)", "Max(m, 2)"]


def test_a_loop_keeps_the_sizes_that_no_step_changes():
    model = parse("""g (float[n, m] x) => (float[?, ?] y, float[?, ?] z) {
        steps = Constant<value_int = 3>()
        y, z = Loop(steps, "", x) <
            body = b (int64 i, bool c, float[?, ?] v) => (bool d, float[?, ?] w, float[?] s) {
            d = Identity(c)  w = Concat<axis = 0>(v, x)
            first = Constant<value_ints = [0]>()  s = ReduceSum<keepdims = 0>(v, first) }> }""")
    inferred = infer_shapes(model)
    assert (texts_of(inferred, "y")[1], texts_of(inferred, "z")) == ("m", [3, "m"])
    assert texts_of(inferred, "y")[0] == "4*n"


def test_a_body_that_cannot_run_rules_out_no_loop_of_no_steps():
    text = """g (float[3] x, float[n] w, int64 steps) => (float[?] y) {
        k = Size(w)  one = Constant<value_int = 1>()  c = Greater(k, one)
        y = If(c) <else_branch = e () => (float[?] q) { q = Neg(w) }, then_branch = t () => (float[?] p) {
            p = Loop(STEPS, "", x) <body = b (int64 i, bool go, float[?] v) => (bool on, float[?] r) {
                on = Identity(go)  pairs = Constant<value_ints = [-1, 2]>()  r = Reshape(v, pairs) }> }> }"""
    assert required(Analysis(parse(text.replace("STEPS", "steps")))) == []
    assert required(Analysis(parse(text.replace("STEPS", "one")))) == ["n <= 1"]


def test_a_label_does_not_equate_a_size_from_data_with_another():
    text = """g (float[n] x) => (int64[1, n] a, int64[1, K] b, int64[1, K] c) {
        a = NonZero(x)  y = Relu(x)  b = NonZero(y)  c = Concat<axis = 1>(b, b) }"""
    inferred = infer_shapes(parse(text))
    assert [texts_of(inferred, name)[1] for name in "abc"] == ["u0", "K", "2*u1"]


def test_a_function_is_followed_at_each_call():
    model = parse(
        """g (float[n, m] x) => (float[?, ?] z) { y = mine.twice<along = 0>(x)  z = mine.twice<along = 1>(y) }
        <domain: "mine", opset_import: ["" : 18]>
        twice<along>(a) => (b) { b = Concat<axis: int = @along>(a, a) }""",
        more=', "mine" : 1',
    )
    assert texts_of(infer_shapes(model), "z") == ["2*n", "2*m"]
    model.functions[0].node[0].CopyFrom(helper.make_node("twice", ["a"], ["b"], domain="mine"))
    with pytest.raises(sizevars.LimitError, match="nest over"):
        infer_shapes(model)


def test_a_size_from_data_has_a_name_and_bounds():
    analysis = Analysis(
        parse("g (float[n, m] x) => (int64[?, ?] y) { i = NonZero(x) y = Concat<axis = 1>(i, i) }")
    )
    assert texts_of(analysis.model, "y") == [2, "2*u0"]
    assert [str(part) for part in analysis.data_sizes["u0"]] == ["NonZero `i`", "0", "n*m"]
    scope = {}
    exec(analysis.prologue(), scope)
    assert scope["prologue"]((3, 4)) == ((2, -1),)


def test_floats_from_sizes_are_followed():
    model = parse("""g (float[n, m] x) => (float y) {
        nine = Constant<value_float = 9.0>()  half = Constant<value_float = 0.5>()  three = Pow(nine, half)
        s = Shape(x)  f = Cast<to = 1>(s)  q = Div(f, three)  r = Add(q, nine)  c = Ceil(r)
        sizes = Cast<to = 7>(c)  y = ConstantOfShape(sizes) }""")
    assert texts_of(infer_shapes(model), "y") == ["(n + 29) // 3", "(m + 29) // 3"]
    assert not list(disagreements(model, POINTS))


def test_a_size_stays_open_where_onnxruntime_leaves_the_specification():
    model = parse("""g (float[1, 1, n] x) => (float y) {
        y = MaxPool<kernel_shape = [3], strides = [2], dilations = [2], auto_pad = "SAME_UPPER">(x) }""")
    assert texts_of(infer_shapes(model), "y") == [1, 1, "u0"]


def test_unknown_operators_may_count_and_fill_a_loop():
    text = """g (float[n] x) => (float y) { k = Size(x)  o = mine.Foo(x)  e = Sub(k, o)
        w = RandomNormal<shape = [1]>()
        y = Loop(e, "") <body = b (int64 i, bool c) => (bool d, float[] j) {
            d = Identity(c)  j = mine.Foo(x) }> }"""
    analysis = Analysis(parse(text, more=', "mine" : 1'))
    assert analysis.shape_of("y") is None
    assert (analysis.unknown_operators, analysis.operators_without_rule) == (["mine.Foo"], ["RandomNormal"])


def test_an_unknown_operator_stops_nothing_and_can_be_taught():
    text = "g (float[n, m] x) => (float a, float c) { h = mine.Halve(x)  a = Relu(h)  c = Transpose(x) }"
    model = parse(text, more=', "mine" : 1')
    analysis = Analysis(model)
    assert (analysis.unknown_operators, analysis.open_ranks) == (["mine.Halve"], 2)
    assert texts_of(analysis.model, "c") == ["m", "n"]

    def halve(node):
        rows, columns = node.shape(rank=2)
        node.sizes.require(columns % 2 == 0, "the columns are odd")
        return Value([rows, columns // 2])

    taught = Analysis(model, rules={"mine.Halve": halve})
    assert (texts_of(taught.model, "a"), required(taught)) == (["n", "m // 2"], ["m % 2 == 0"])


def test_dimensions_get_names_that_the_language_takes():
    model = parse("g (float[a, b, c, d, e] x) => (float y) { y = Flatten<axis = 0>(x) }")
    for dim, name in zip(
        model.graph.input[0].type.tensor_type.shape.dim, ["n", "n + 1", "batch-size", "", "if"], strict=True
    ):
        dim.dim_param = name
    analysis = Analysis(model)
    dims = analysis.model.graph.input[0].type.tensor_type.shape.dim
    assert [dim.dim_param for dim in dims] == ["n", "n_1", "batch_size", "x_3", "if_"]
    assert (
        analysis.shape_of("y")[1].evaluate({"n": 2, "n_1": 3, "batch_size": 5, "x_3": 7, "if_": 11})
        == 2 * 3 * 5 * 7 * 11
    )


def test_dimensions_named_minus_one_may_differ():
    model = parse("g (float[a, b] x) => (float y) { y = Relu(x) }")
    for dim in model.graph.input[0].type.tensor_type.shape.dim:
        dim.dim_param = "-1"
    assert texts_of(infer_shapes(model), "y") == ["x_0", "x_1"]


def labels_of(entries):
    return [[dim.dim_param or dim.dim_value for dim in one.type.tensor_type.shape.dim] for one in entries]


def test_a_label_is_no_promise():
    model = parse("""g (float[past] old, float[length] new, float[total] mask) => (float[total] y) {
        all = Concat<axis = 0>(old, new)
        y = MatMul(all, mask) }""")
    for entry in (model.graph.input[2], model.graph.output[0]):
        entry.type.tensor_type.shape.dim[0].dim_param = "past + 1"
    analysis, code = Analysis(model), {}
    assert len(analysis.requirements) == 1
    exec(analysis.prologue(), code)
    assert code["prologue"]((0,), (5,), (5,)) == ((),)
    with pytest.raises(ValueError, match="MatMul"):
        code["prologue"]((3,), (5,), (4,))


def test_what_a_branch_assumes_stays_in_it():
    model = parse("""g (float[n] x) => (float[?] y, float[?] z) {
        one = Constant<value = int64 {1}>()
        count = Size(x)
        is_single = Equal(count, one)
        y = If(is_single) <then_branch = t () => (float[?] a) { a = Identity(x) },
                           else_branch = e () => (float[?] b) { b = Neg(x) }>
        z = Relu(x) }""")
    assert labels_of(infer_shapes(model).graph.output) == [["n"], ["n"]]


def test_what_a_body_assumes_stays_in_it():
    model = parse("""g (float[n] x, float[4] w, int64 trips) => (float[?] z) {
        last = Loop(trips, "", w) <body = b (int64 i, bool c, float[4] sum) => (bool d, float[?] next) {
            d = Identity(c)
            dot = MatMul(x, sum)
            same = Identity(x)
            next = Add(sum, dot) }>
        z = Relu(x) }""")
    assert texts_of(infer_shapes(model), "z") == ["n"]


def test_a_value_cannot_be_changed():
    with pytest.raises(AttributeError):
        Value([2]).shape = (3,)


def test_an_error_in_a_branch_does_not_rule_it_out():
    def broken(node):
        return node.input(7)

    model = parse("""g (float[n] x, bool c) => (float y) {
        y = If(c) <then_branch = t () => (float[?] a) { a = Relu(x) },
                   else_branch = e () => (float[?] b) { b = Concat<axis = 0>(x, x) }> }""")
    assert Analysis(model, rules={"Relu": broken}).shape_of("y") is None


def test_an_upsample_of_opset_8_has_its_scales_in_an_attribute():
    model = onnx.parser.parse_model("""<ir_version: 4, opset_import: ["" : 8]>
        g (float[1, 1, h, w] x) => (float y) { y = Upsample<scales = [1.0, 1.0, 2.0, 3.0]>(x) }""")
    assert list(map(str, Analysis(model).shape_of("y"))) == ["1", "1", "2*h", "3*w"]


def test_what_a_model_declares_is_not_replaced_by_less():
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["" : 18, "mine" : 1]>
        g (float[b, s] x) => (float[b, s] y, float[b, total] z, float[?, ?] found, float[?, u0] other)
          <float[?, ?] t> {
            t = mine.Op(x)
            y = Relu(t)
            z = mine.Op(x)
            found = NonZero(x)
            other = mine.Op(x) }""")
    y, z, found, other = labels_of(infer_shapes(model).graph.output)
    assert (y, z, other[1]) == (["b", "s"], ["b", "total"], "u0")
    assert found[1] not in ("u0", other[0])


def test_a_residual_stream_over_an_unknown_operator_stays_small():
    body = " ".join(f"t{k} = mine.Op(x{k})  x{k + 1} = Add(x{k}, t{k})" for k in range(40))
    declared = ", ".join(f"float[?, 8] t{k}" for k in range(40))
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 18, "mine" : 1]> '
        f"g (float[n, 8] x0) => (float x40) <{declared}> {{ {body} }}"
    )
    assert len(str(Analysis(model).shape_of("x40"))) < 30


@pytest.mark.parametrize(
    ("body", "stays"),
    [
        ("twice = Add(s, s)  f = Cast<to = 1>(twice)  y = Mul(x, f)", True),
        ("twice = Add(s, s)  y = Tile(x, twice)", False),
        ("y = Gather(x, s)", False),  # it needs n > 1
    ],
)
def test_a_default_is_fixed_only_if_something_rests_on_it(body, stays):
    model = parse(f"g (float[n, 2] x, int64[2] s) => (float y) <int64[2] s = {{1, 1}}> {{ {body} }}")
    assert [one.name for one in infer_shapes(model).graph.input] == ["x", "s"][: 1 + stays]


def test_a_default_that_decides_a_shape_cannot_be_overridden():
    model = parse("g (float[n, m] x, int64[2] s) => (float y) <int64[2] s = {-1, 1}> { y = Reshape(x, s) }")
    assert [one.name for one in infer_shapes(model).graph.input] == ["x"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = MatMul(x, x)", "MatMul `y`: the inner sizes differ: 3 and 2"),
        ("y = Add(x, z)", "Add `y`: no input, initializer or earlier node gives `z`"),
        ("y = Concat(x, x)", "Concat `y`: it has no attribute `axis`"),
        ("y = Transpose<perm = [0, 0]>(x)", "not an order"),
        ("y = MaxPool<kernel_shape = 2>(x)", "MaxPool `y`: it is malformed"),
        ("y = Einsum<equation = 1>(x)", "Einsum `y`: it is malformed"),
        ("z = Relu(x)", "gives `y`"),
    ],
)
def test_an_error_names_the_node(body, message):
    with pytest.raises(ModelError, match=message):
        infer_shapes(parse(f"g (float[2, 3] x) => (float y) {{ {body} }}"))


def command(*arguments):
    call = [sys.executable, "-m", "sizevars.onnx", *map(str, arguments)]
    return subprocess.run(call, capture_output=True, text=True, check=False)


def test_the_command(tmp_path):
    given, result = tmp_path / "in.onnx", tmp_path / "out.onnx"
    model = unet(1)
    weight = model.graph.initializer.add(
        name="w", data_type=1, dims=[2], data_location=onnx.TensorProto.EXTERNAL
    )
    weight.external_data.add(key="location", value="absent.bin")
    given.write_bytes(model.SerializeToString())
    done = command(given, result, "--assume", "width == 8", "--prologue", tmp_path / "check.py")
    assert done.stdout.splitlines() == [
        "up0: [batch, 2, height, 8]",
        "requires height % 2 == 0  # Concat `up0`",
        "requires height >= 2  # Concat `up0`",
        "open: 0 dimensions, and 0 tensors with no shape",
        f"to run {result}, put absent.bin beside it",
    ]
    assert texts_of(onnx.load(result, load_external_data=False), "down1") == ["batch", 1, "height // 2", 4]
    assert "never changed" in command(given, given).stderr
    for damaged in (model.SerializeToString()[:-9], b"", b"not a model\n"):
        given.write_bytes(damaged)
        done = command(given, result)
        assert (
            done.returncode == 1 and done.stderr.startswith(f"{given}: ") and "Traceback" not in done.stderr
        )


def sum_of_inputs(count):
    inputs = ", ".join(f"float[n{k}, 2] x{k}" for k in range(count))
    lines = ["s0 = Identity(x0)", *(f"s{k} = Add(s{k - 1}, x{k})" for k in range(1, count))]
    return parse(f"g ({inputs}) => (float[?, ?] s{count - 1}) {{\n" + "\n".join(lines) + "}")


def test_a_broadcast_of_many_unrelated_sizes_names_each_once():
    size = texts_of(Analysis(sum_of_inputs(24)).model, "s23")[0]
    assert len(size) < 24 * 30
    points = [{f"n{k}": n for k, n in enumerate(sizes)} for sizes in itertools.product([0, 1, 3], repeat=5)]
    assert not list(disagreements(sum_of_inputs(5), points))


def test_a_thousand_pieces_are_joined():
    inputs = ", ".join(f"float[n{k}] x{k}" for k in range(1024))
    pieces = ", ".join(f"x{k}" for k in range(1024))
    model = parse(f"g ({inputs}) => (float[?] y) {{ y = Concat<axis = 0>({pieces}) }}")
    assert sorted(texts_of(Analysis(model).model, "y")[0].split(" + ")) == sorted(
        f"n{k}" for k in range(1024)
    )


SQUEEZED = """g (float[n, m] x) => (y) {
    second = Constant<value_ints = [1]>()  m_ = Shape<start = 1>(x)  is_one = Equal(m_, second)
    a = If(is_one) <then_branch = t () => (r) { r = Squeeze(x, second) },
                    else_branch = e () => (r) { r = Identity(x) }>
    b = Relu(a)  y = NEXT }"""


def test_a_rank_that_depends_on_a_size_is_settled_by_a_later_node():
    model = parse(SQUEEZED.replace("NEXT", "Concat<axis = 0>(b, x)"))
    assert required(Analysis(model)) == ["m != 1"]
    assert not list(disagreements(model, POINTS))


def test_a_loss_names_its_node_and_a_fact_that_keeps_the_shape():
    model = parse(SQUEEZED.replace("NEXT", "Neg(b)"))
    assert Analysis(model).losses == [("If `a`", "m == 1")]
    assert Analysis(model, ["m == 1"]).losses == []


def test_a_fact_may_name_the_value_of_a_small_input():
    model = parse("""g (float[n, m] x, int64[2] counts) => (float[?, ?] y) {
        one = Constant<value_ints = [1]>()  more = Add(counts, one)  y = Tile(x, more) }""")
    assert Analysis(model).losses == [("Tile `y`", "counts_0 == ... and counts_1 == ...")]
    analysis = Analysis(model, ["counts_0 == 2"])
    assert texts_of(analysis.model, "y") == ["3*n", "m*(counts_1 + 1)"]
    exec(analysis.prologue(), scope := {})
    assert scope["prologue"]((2, 3), numpy.array([2, 1])) == ((6, 6),)
    with pytest.raises(ValueError, match="a given fact"):
        scope["prologue"]((2, 3), numpy.array([1, 1]))


@pytest.mark.parametrize("first", ["SequenceEmpty()", "SequenceConstruct(x, x)"])
@pytest.mark.parametrize("stacks", [0, 1])
def test_a_loop_appends_to_a_sequence(first, stacks):
    model = parse(f"""g (float[n, m] x) => (y) {{
        n_ = Shape<end = 1>(x)  two = Constant<value_int = 2>()  steps = Sub(n_, two)  s = {first}
        t = Loop(steps, "", s) <body = b (int64 i, bool c, seq(float[]) v) => (bool d, seq(float[]) w) {{
            d = Constant<value = bool {{1}}>()  w = SequenceInsert(v, x) }}>
        y = ConcatFromSequence<axis = 1, new_axis = {stacks}>(t) }}""")
    assert not list(disagreements(model, POINTS))


def test_a_size_that_keeps_growing_gets_a_new_name():
    layers = " ".join(
        f"s{k} = Shape(x{k})  a{k} = Mod(s{k}, seven)  b{k} = Div(s{k}, seven)  c{k} = Mul(a{k}, b{k})  "
        f"d{k} = Add(c{k}, s{k})  x{k + 1} = ConstantOfShape(d{k})"
        for k in range(200)
    )
    model = parse(f"g (float[n] x0) => (float[?] x200) {{ seven = Constant<value_int = 7>() {layers} }}")
    assert len(infer_shapes(model).SerializeToString()) < 100_000


def test_a_size_has_its_tightest_ends_once_another_is_pinned():
    model = parse("""g (float[b, 1, h, w] x, float[b, 1, 8, 1] k) => (y) {
        p = MaxPool<kernel_shape = [1, 1], strides = [8, 8]>(x)  rows = Constant<value_ints = [0, 96]>()
        r = Reshape(p, rows)  rest = Constant<value_ints = [0, -1]>()  v = Reshape(r, rest)
        y = Concat<axis = 3>(p, k) }""")
    assert required(Analysis(model)) == ["b >= 1", "h >= 57", "h <= 64", "w >= 89", "w <= 96"]


@pytest.mark.parametrize(
    "body",
    [
        "one = Constant<value_int = 1>()  s = SplitToSequence<axis = 1, keepdims = 0>(x, one)"
        " y = SequenceAt(s, one)",
        "slope = Transpose(x)  y = PRelu(x, slope)",
    ],
)
def test_onnxruntime_is_right_where_it_takes_more_than_the_specification(body):
    model = parse(f"g (float[n, 2] x) => (y) {{ {body} }}")
    assert not list(disagreements(model, POINTS, allows_open=True))


@pytest.mark.parametrize("condition", ["Equal", "Greater"])
def test_a_divisor_of_one_branch_stays_in_it(condition):
    """For n > 1 the length is simplified to a quotient by 4*n - 4, which has no value at n = 1."""
    cases = ["g () => (float[] a) { a = Squeeze(part, zero) }", "g () => (float[] b) { b = Identity(part) }"]
    then, otherwise = cases if condition == "Equal" else reversed(cases)
    model = parse(f"""g (float[n, m] x) => (float[?] y) {{
        zero = Constant<value_ints = [0]>() one = Constant<value_ints = [1]>()
        four = Constant<value_ints = [4]>() rest = Constant<value_ints = [-1]>()
        start = Constant<value_ints = [-3]>() end = Constant<value_ints = [1000]>()
        rows = Shape<end = 1>(x) fewer = Sub(rows, one) wanted = Mul(fewer, four)
        target = Concat<axis = 0>(wanted, rest) folded = Reshape(x, target)
        part = Slice(folded, start, end, one) height = Shape<end = 1>(part) taken = {condition}(height, one)
        either = If<then_branch = {then}, else_branch = {otherwise}>(taken)
        y = Reshape(either, rest)
    }}""")
    assert not list(disagreements(model, POINTS, allows_open=True))


@pytest.mark.parametrize("operator", ["Div", "Mod"])
def test_a_branch_that_guards_a_division_adds_no_requirement(operator):
    model = parse(f"""g (float[n] x, float[m] w) => (float[?] y) {{
        rows = Shape(x) total = Shape(w) zero = Constant<value_ints = [0]>() some = Greater(rows, zero)
        part = If(some) <
            then_branch = g () => (float[?] a) {{ d = {operator}(total, rows) a = ConstantOfShape(d) }},
            else_branch = g () => (float[?] b) {{ b = Identity(w) }}>
        y = Add(part, w)
    }}""")
    assert Analysis(model).requirements == []
    assert not list(disagreements(model, [{"n": 0, "m": 3}, {"n": 2, "m": 3}], allows_open=True))


def test_a_reduction_over_a_negative_axis_requires_an_element():
    analysis = Analysis(parse("g (float[n, 3] x) => (int64[?, ?] y) { y = ArgMax<axis = -1>(x) }"))
    assert [str(one.condition) for one in analysis.requirements] == ["n >= 1"]
    assert texts_of(analysis.model, "y") == ["n", 1]


def test_the_prologue_does_not_give_an_open_rank_as_a_scalar():
    model = parse("""g (float[n, m] x) => (float[] y, float z) {
        y = Squeeze(x) z = ReduceSum<keepdims = 0>(x) }""")
    exec(Analysis(model).prologue(), names := {})
    assert names["prologue"]((2, 3)) == (None, ())


@pytest.mark.parametrize("kind", ["tensor", "sequence"])
def test_a_loop_that_divides_by_its_number_of_steps_may_have_none(kind):
    first, carried, grow, last = {
        "tensor": ("Identity(w)", "float[?]", "Concat<axis = 0>", "Identity"),
        "sequence": ("SequenceConstruct(w)", "seq(float[])", "SequenceInsert", "ConcatFromSequence<axis=0>"),
    }[kind]
    model = parse(f"""g (float[n] x, float[m] w) => (float[?] y) {{
        rows = Shape(x) total = Shape(w) steps = Squeeze(rows) first = {first}
        all = Loop(steps, "", first) <body = g (int64 i, bool c, {carried} old) => (bool d, {carried} new) {{
            d = Identity(c) share = Div(total, rows) part = ConstantOfShape(share) new = {grow}(old, part) }}>
        y = {last}(all)
    }}""")
    assert not list(disagreements(model, [{"n": 0, "m": 3}, {"n": 2, "m": 5}], allows_open=True))
