"""simplify(): what it removes, what it keeps, and the facts that it is given."""

import collections
import itertools

import numpy
import onnx
import pytest
from onnx_support import differences, feed_for, outputs_of, parse, session_of, texts_of

from sizevars import UnsupportedError
from sizevars.onnx import simplify

SHAPES = [[shape] for shape in itertools.product(range(7), repeat=2)]
HEADS = """g (float[n, m] x) => (float[?, ?, ?] y) {
    sizes = Shape(x)  first = Constant<value = int64[1] {0}>()  second = Constant<value = int64[1] {1}>()
    n_ = Gather(sizes, first)  m_ = Gather(sizes, second)  two = Constant<value = int64[1] {2}>()
    half = Div(m_, two)  target = Concat<axis = 0>(n_, half, two)
    a = Reshape(x, target)  b = Relu(a)  again = Shape(b)  c = Reshape(b, again)  d = Expand(c, again)
    e = Reshape(d, sizes)  y = Reshape(e, target) }"""
MERGED = """g (float[n, m] x, bool[1] use_cache, int64 rate) => (float[?, ?] y) {
    low = Constant<value_int = 8000>()  is_low = Equal(rate, low)
    a = If(use_cache) <then_branch = t () => (float[?, ?] r) { r = Concat<axis = 0>(x, x) },
                       else_branch = e () => (float[?, ?] r) { r = Neg(x) }>
    y = If(is_low) <then_branch = t () => (float[?, ?] r) { r = Transpose(a) },
                    else_branch = e () => (float[?, ?] r) { r = Identity(a) }> }"""


def operators_of(model):
    return collections.Counter(node.op_type for node in model.graph.node)


def checked(model, calls, facts=()):
    before, result = model.SerializeToString(), simplify(model, facts)
    assert model.SerializeToString() == before
    onnx.checker.check_model(result, full_check=True)
    for is_optimised in (False, True):
        assert not list(differences(model, result, calls, is_optimised))
    return result


@pytest.mark.parametrize("opset", [9, 13, 18])
def test_each_size_is_computed_once_and_the_first_check_stays(opset):
    found = operators_of(checked(parse(HEADS, opset), SHAPES))
    assert (found["Reshape"], found["Div"], found["Expand"], found["Constant"]) == (1, 1, 0, 0)


def test_a_size_that_the_user_fixes_becomes_a_number():
    result = checked(parse(HEADS), [[(n, 6)] for n in range(4)], ["m == 6"])
    assert operators_of(result) == {"Reshape": 1, "Relu": 1}
    assert result.graph.input[0].type.tensor_type.shape.dim[1].dim_value == 6
    assert texts_of(result, "y")[1:] == [3, 2]


def test_a_model_checks_the_facts_that_it_was_simplified_for():
    session = session_of(
        result := checked(parse(HEADS), [[(2, 4)], [(1, 8)]], ["m % 4 == 0 and m > 0", "n > 0"])
    )
    with pytest.raises(Exception, match="simplified for"):
        session.run(None, feed_for(result, [(2, 6)]))


def test_a_branch_that_is_never_taken_goes():
    calls = [
        [(2, 3), numpy.array([cache]), numpy.array(rate)] for cache in (True, False) for rate in (8000, 9, -1)
    ]
    result = checked(parse(MERGED), calls[1:2], ["use_cache", "rate != 8000"])
    assert not {"If", "Neg", "Transpose"} & set(operators_of(result))
    runs = [outputs_of(session_of(result), feed_for(result, call)) is not None for call in calls]
    assert runs == [False, True, False, False, False, False]
    assert operators_of(checked(parse(MERGED), calls))["If"] == 2


def test_a_node_that_is_read_only_for_its_shape_still_fails():
    model = parse("""g (float[n, m] x, int64[k] i) => (int64[?] y, int64[?] z) {
        a = Gather(x, i)  y = Shape(a)  b = MatMul(x, x)  c = Relu(b)  z = Shape(c) }""")
    result = checked(model, [[shape, numpy.array([index])] for (shape,) in SHAPES for index in (0, 3)])
    assert "Relu" not in operators_of(result)


@pytest.mark.parametrize("opset", [8, 18])
def test_an_optimiser_cannot_take_a_size_for_minus_one(opset):
    model = parse(
        """g (float[n, m] x, float[k] w) => (float[?, ?] y) {
        first = Constant<value = int64[1] {0}>()  sizes = Shape(x)  a = Gather(sizes, first)  b = Shape(w)
        target = Concat<axis = 0>(a, b)  y = Reshape(x, target) }""",
        opset,
    )
    session = session_of(simplify(model), is_optimised=True)
    assert outputs_of(session, feed_for(model, [(2, 3), (5,)])) is None
    assert outputs_of(session, feed_for(model, [(0, 3), (5,)]))[0].shape == (0, 5)


def test_an_initializer_that_hides_a_value_leaves_the_model_as_it_is():
    model = parse("""g (float[n] x, bool k) => (float[?] y) <float[1] w = {5}> {
        y = If(k) <then_branch = t () => (float[?] a) <float[1] w = {3}> { a = Add(x, w) },
                   else_branch = e () => (float[?] b) { b = Mul(x, w) }> }""")
    assert simplify(model) == model


def test_a_loop_of_no_steps_keeps_the_shape_of_what_it_scans():
    model = parse("""g (float[n, 4] x, int64 steps) => (int64[?] y) {
        r = Loop(steps, "") <body = b (int64 i, bool c) => (bool d, e) { d = Identity(c)  e = Relu(x) }>
        y = Shape(r) }""")
    assert "Shape" in operators_of(checked(model, [[(2, 4), numpy.array(steps)] for steps in (0, 2)]))


def test_what_leads_to_a_loop_of_no_steps_tells_the_runtime_no_more():
    model = parse("""g (float[n, 4] x, int64 steps) => (int64[?] y, float[?, ?] z) {
        rows = Shape<end = 1>(x)  columns = Shape<start = 1>(x)  twice = Add(rows, rows)
        once = Sub(twice, rows)  one = Constant<value_ints = [1]>()  same = Mul(columns, one)
        target = Concat<axis = 0>(once, same, one)  v = Reshape(x, target)
        r = Loop(steps, "") <body = b (int64 i, bool c) => (bool d, e) { d = Identity(c)  e = Neg(v) }>
        y = Shape(r)  sizes = Shape(x)  z = Expand(x, sizes) }""")
    result = checked(model, [[(2, 4), numpy.array(steps)] for steps in (0, 2)])
    assert "Expand" not in operators_of(result)


def test_two_dimensions_with_one_label_may_differ():
    model = parse("""g (float[n] x, float[n] mask) => (float[?] y) {
        sizes = Shape(mask)  y = Expand(x, sizes) }""")
    assert "Expand" in operators_of(checked(model, [[(1,), (3,)], [(3,), (3,)], [(2,), (3,)]]))


def test_a_float_that_may_be_rounded_stays():
    model = parse(
        """g (uint8[n, m] x) => (int64[2] y) { a = Shape(x)  b = Cast<to = 1>(a)  y = Cast<to = 7>(b) }"""
    )
    assert operators_of(checked(model, [[numpy.empty((0, 2**24 + 1), "uint8")]]))["Cast"] == 2


def test_a_default_can_still_be_overridden():
    model = parse("g (float[n, m] x, int64[1] k) => (float[?, ?] y) <int64[1] k = {1}> { y = Expand(x, k) }")
    checked(model, [[(2, 1)], [(2, 1), numpy.array([3])]])


def test_a_declared_shape_is_no_fact():
    model = parse(
        """g (float[n, m] x) => (int64[?] y) <float[n, 3] a> {
            a = com.microsoft.Inverse(x)  y = Shape(a) }""",
        more=', "com.microsoft" : 1',
    )
    assert "Shape" in operators_of(simplify(model))


def test_a_subgraph_that_hides_a_name_reads_the_right_sizes():
    model = parse("""g (float[n, m] x) => (float[?, ?] y) {
        steps = Constant<value_int = 2>()  sizes = Shape(x)  t = Transpose(x)
        y = Loop(steps, "", t) <body = b (int64 i, bool c, float[?, ?] x) => (bool c, float[?, ?] w) {
            zeros = ConstantOfShape(sizes)  more = Transpose(zeros)  w = Concat<axis = 0>(x, more) }> }""")
    assert not list(differences(model, simplify(model), SHAPES[8:]))


def test_outputs_keep_their_names_and_random_numbers_stay_apart():
    model = parse("""g (float[n, m] x) => (float[n, m] a, float[n, m] b, float[n, m] x, int64[1] rank) {
        a = Relu(x)  b = Relu(x)  sizes = Shape(x)  rank = Shape(sizes)
        r = RandomUniformLike(x)  s = RandomUniformLike(x) }""")
    result = checked(model, SHAPES)
    assert [one.name for one in result.graph.output] == ["a", "b", "x", "rank"]
    assert (operators_of(result)["Relu"], operators_of(result)["RandomUniformLike"]) == (1, 2)


def test_a_model_of_an_old_format_keeps_its_constants():
    model = parse(
        """g (float[n, m] x, float[1] w) => (float[n, m] y) <float[1] w = {2}> {
            a = Identity(x)  y = Mul(a, w) }""",
        8,
    )
    model.ir_version = 3
    assert operators_of(checked(model, SHAPES)) == {"Mul": 1}


def test_a_branch_that_only_the_first_step_decides_stays_a_branch():
    model = parse("""g (float[2] x) => (float[?] y) {
        steps = Constant<value_int = 3>()  two = Constant<value_ints = [2]>()
        y = Loop(steps, "", x) <body = b (int64 i, bool c, float[?] v) => (bool d, float[?] w) {
            d = Identity(c)  n = Shape(v)  is_first = Equal(n, two)
            r = If(is_first) <then_branch = t () => (float[?] p) { p = Add(v, x) },
                              else_branch = e () => (float[?] q) { q = Neg(v) }>
            w = Concat<axis = 0>(r, x) }> }""")
    checked(model, [[(2,)]])


def test_a_sequence_of_what_a_loop_without_steps_gives():
    """The first body can never run, so the type of the sequence's items is not inferred."""
    model = parse("""g (float[n, m] x) => (float[?, ?] y) {
        zero = Constant<value_ints = [0]>() none = Constant<value_int = 0>() two = Constant<value_int = 2>()
        target = Constant<value_ints = [0, -1]>() empty = Slice(x, zero, zero, zero)
        stacked = Loop(none, "") <body = g (int64 i, bool c) => (bool d, float[?, ?] r) {
            d = Identity(c) r = Reshape(empty, target) }>
        total = ReduceSum<keepdims = 0>(stacked, zero) first = SequenceEmpty()
        items = Loop(two, "", first) <body = g (int64 j, bool e, seq(float[]) s) => (bool f, seq(float[]) t) {
            f = Identity(e) t = SequenceInsert(s, total) }>
        y = ConcatFromSequence<axis = 0>(items)
    }""")
    assert not list(differences(model, simplify(model), [[(1, 1)], [(2, 3)]]))


@pytest.mark.parametrize("keeps", [0, 1])
def test_the_shape_of_an_empty_reduction_over_a_negative_axis(keeps):
    model = parse(f"""g (float[n, 3] x) => (int64[?] y) {{
        last = Constant<value_ints = [-1]>() total = ReduceSum<keepdims = {keeps}>(x, last) y = Shape(total)
    }}""")
    assert not list(differences(model, simplify(model), [[(0, 3)], [(2, 3)]]))


def test_a_fact_may_divide_by_a_size_that_an_earlier_one_makes_positive():
    model = parse("g (float[n, m] x) => (float[?, ?] y) { y = Relu(x) }")
    with pytest.raises(UnsupportedError, match="divides by a size"):
        simplify(model, ["n // m == 1"])
    session = session_of(simplify(model, ["m > 0", "n // m == 1"]))
    runs = [outputs_of(session, feed_for(model, [shape])) is not None for shape in [(3, 2), (4, 2), (3, 0)]]
    assert runs == [True, False, False]
