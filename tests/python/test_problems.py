"""Problem text, claims and reasons, and the calls that mirror the rest of the C API."""

import pytest

import sizevars


def test_text_and_calls_share_one_context():
    ctx = sizevars.Context()
    n = ctx.size("n", 8)
    answers = ctx.run("input x [n]; tensor y = view(x, [2, -1]); bounds n % 2")
    assert answers[0]["guards"] == ["n % 2 == 0"]
    assert answers[1] == {"line": 3, "op": "bounds", "lo": 0, "hi": 0}
    assert ctx.tensor("y").layout.sizes[1].same_as(n // 2)


def test_a_failure_raises_or_is_an_answer():
    ctx = sizevars.Context()
    with pytest.raises(sizevars.DivisionError, match=r"a\.szv:2:6: the divisor is always zero"):
        ctx.run("\ufeffsize n\r\nn // 0\r\n", file="a.szv")
    assert [list(answer)[1] for answer in ctx.run("n // 0; n", keep_going=True)] == ["error", "op"]


@pytest.mark.parametrize("forget", [lambda ctx: ctx.run("case next"), sizevars.Context.compact])
def test_what_frees_memory_ends_the_life_of_expressions(forget):
    ctx = sizevars.Context()
    n = ctx.size("n")
    forget(ctx)
    with pytest.raises(sizevars.ArgumentError, match="reset or compacted"):
        ctx.simplify(n)


def test_compacting_keeps_the_facts():
    ctx = sizevars.Context()
    ctx.run("var i < 4")
    for k in range(20000):
        ctx.simplify(f"(i + {k}) // 7")
    before = ctx.bytes_held()
    ctx.compact()
    assert ctx.bytes_held() < before / 10
    assert str(ctx.simplify("i // 4")) == "0"


def test_a_scope_that_text_opens_is_closed_by_a_call():
    ctx = sizevars.Context()
    ctx.run("size n; push; assume n < 3")
    ctx.pop()
    assert ctx.prove("n < 3") is None


def test_claims():
    ctx = sizevars.Context()
    n = ctx.size("n", hi=5)
    assert ctx.check(n < 6).result == "proved"
    assert ctx.check(n < 5)[:2] == ("refuted", {"n": 5})
    with pytest.raises(TypeError):
        bool(ctx.check(n < 5))


def test_reasons():
    ctx = sizevars.Context()
    ctx.run("size n; assume n % 4 == 0")
    assert "n % 4 == 0" in map(str, ctx.explain("n // 4 * 4").facts)
    assert "(check-sat)" in ctx.smt("n // 4 * 4", "n")
    assert ctx.sign("n + 1") == (1,)
    assert ctx.sign("-n") == (-1, 0)


def test_the_fuel_flag():
    for fuel, runs_out in ((1, True), (0, False)):
        ctx = sizevars.Context(fuel=fuel)
        ctx.run("size n in 1..; var i < 32*n")
        ctx.simplify("i % 32 + 32*(i // 32 % n)")
        assert ctx.ran_out_of_fuel() is runs_out


def test_reindex_offsets_and_precomputed_sizes():
    ctx = sizevars.Context()
    ctx.run("size n; var i < n; var j < 4")
    assert str(ctx.reindex(ctx.simplify_loops(["4*i + j"]), "i")) == "j // 4"
    assert str(ctx.offset("4*i + j + n")) == "n"
    size = ctx.precompute("n // 3")
    assert [(str(name), str(value)) for name, value in ctx.precomputed_sizes()] == [("ps0", "n // 3")]
    assert str(ctx.expand_definitions(size + 1)) == "n // 3 + 1"


def test_the_inverse_of_a_view():
    ctx = sizevars.Context()
    x = ctx.input("x", [10])
    position, is_held = x.slice(0, 0, 10, 2).named("even").invert(x, [ctx.var("i", 10)])
    assert (str(position[0]), str(is_held)) == ("i // 2", "i % 2 == 0")
    assert str(ctx.simplify("even[3]")) == "6"


def test_schemas():
    schema = sizevars.Context().schema("relu_(Tensor(a!) self)\n  -> Tensor(a!)")
    assert (schema.kind, schema.dispatcher) == ("inplace", "at::Tensor & relu_(at::Tensor & self)")
    with pytest.raises(sizevars.ParseError):
        sizevars.Context().schema("relu(")


def test_examples_and_ranges():
    ctx = sizevars.Context()
    ctx.run("size n; var i < n")
    assert (ctx.example("i > 3"), ctx.example("i >= n")) == ({"n": 5, "i": 4}, None)
    assert tuple(map(str, ctx.range("i + 1"))) == ("1", "n")


def test_an_answer_may_have_any_number_of_digits():
    assert sizevars.Context().run("bounds 2**20000")[0]["lo"] == 2**20000


def test_a_claim_names_its_guards_and_its_undefined_mask():
    ctx = sizevars.Context()
    n = ctx.size("n", hint=8)
    ctx.guard(n > 4)
    i = ctx.var("i", n)
    finding = ctx.check(n > 3)
    assert (finding.result, list(map(str, finding.needs))) == ("proved if", ["n >= 5"])
    ctx.mask(12 // i > 0)
    finding = ctx.injective(i)
    assert (finding.fault, str(finding.mask)) == ("undefined", "12 // i > 0")


def test_a_size_may_have_no_lower_end():
    ctx = sizevars.Context()
    assert ctx.prove(ctx.size("offset", lo=None) >= 0) is None
