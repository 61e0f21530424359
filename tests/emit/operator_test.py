"""Runs generated shape functions in Python, with no PyTorch. See also tests/torch/test_operators.py."""

import inspect
import unittest
from fractions import Fraction

from prologues import Layout, contiguous, generate, load


def shape_function(text):
    return load(generate(text, "python"))


class ShapeFunctions(unittest.TestCase):
    def refuses(self, words, function, *arguments, **keywords):
        with self.assertRaisesRegex(ValueError, words):
            function(*arguments, **keywords)

    def test_parameters_and_defaults(self):
        f = shape_function(
            """op f(int a=1, int from, str s="(#\\"", int r=Mean, float[] w=[1e-3,2], *,
                    MemoryFormat m=contiguous_format, float x, Scalar y=-inf) -> ()"""
        )
        expected = """(a, from_, s='(#"', r=1, w=[0.001, 2], *, m='contiguous_format', x, y=-inf)"""
        self.assertEqual(str(inspect.signature(f)), expected)

    def test_a_parameter_may_hide_a_builtin(self):
        f = shape_function(
            "op f(int min, *, int len=5) -> Tensor\nsize min\nsize len\noutput y [Min(min, len)]"
        )
        self.assertEqual((f(min=7), f(7, len=9)), (((5,),), ((7,),)))

    def test_a_number_is_checked_against_a_tensor(self):
        f = shape_function(
            "op f(Tensor x, int n) -> Tensor\nsize n in -1..\ninput x [n + 1]\noutput y [2*n + 2]"
        )
        self.assertEqual(f(contiguous(0), -1), ((0,),))
        self.refuses(r"x.size\(0\) == n \+ 1", f, contiguous(4), 4)

    def test_lists(self):
        fixed = "op f(int[3] k) -> Tensor\nsize k_0\nsize k_2\noutput y [k_0, k_2]\n"
        free = fixed.replace("[3]", "[]")
        self.assertEqual([shape_function(fixed)(k)[0] for k in (5, [5], (4, 5, 6))], [(5, 5), (5, 5), (4, 6)])
        self.assertEqual(shape_function(fixed + "size k_length")([]), ((0, 0),))
        self.assertEqual(shape_function(free + "size k_length")([7, 8]), ((7, 0),))
        for text, k in [(fixed, []), (fixed, [1, 2]), (free, [1]), (free + "size k_length", [1] * 4)]:
            self.refuses("items in k", shape_function(text), k)

    def test_any_kind_of_number_stands_for_a_list(self):
        f = shape_function("op f(int[2] k) -> Tensor\nsize k_1\noutput y [k_1]")
        self.assertEqual(f(Fraction(5)), ((5,),))

    def test_self_leads_among_inputs_of_any_shape(self):
        f = shape_function(
            "op f(Tensor b, Tensor self) -> Tensor\ninput b [...]\ninput self [...]\noutput y [...]"
        )
        self.assertEqual(f(contiguous(5), contiguous(2, 3)), ((2, 3),))

    def test_strides_matter_only_to_elements(self):
        text = "op f(Tensor x) -> Tensor\ninput x [2, 3]\noutput x\n"
        columns_first = Layout([2, 3], [1, 2])
        self.assertEqual(shape_function(text)(columns_first), ((2, 3),))
        self.refuses("wrong stride", shape_function(text + "x[1, 0]"), columns_first)

    def test_leading_sizes_are_shared(self):
        f = shape_function(
            "op f(Tensor any, Tensor a, Tensor b) -> Tensor\nsize n\n"
            "input any [...]\ninput a [..., n]\ninput b [..., 2, n]\noutput y [..., n, n]"
        )
        self.assertEqual(f(contiguous(9), contiguous(4, 5, 3), contiguous(4, 5, 2, 3)), ((4, 5, 3, 3),))
        self.refuses("b to have the leading sizes", f, contiguous(), contiguous(4, 3), contiguous(1, 2, 3))

    def test_written_tensors(self):
        in_place = shape_function(
            "op f_(Tensor(a!) self, Tensor? other=None) -> Tensor(a!)\noutput broadcast()"
        )
        self.assertEqual(in_place(contiguous(2, 3), contiguous(3)), in_place(contiguous(2, 3)))
        self.refuses("self to have the output's shape", in_place, contiguous(0), contiguous(2, 1))
        out = shape_function(
            "op f.out(*, Tensor(a!) p, Tensor(b!) q) -> (Tensor(a!), Tensor(b!))\noutput p [2]\noutput q [3]"
        )
        self.assertEqual(out(p=contiguous(0), q=contiguous(3)), ((2,), (3,)))
        self.refuses("q to have", out, p=contiguous(2), q=contiguous(2))


if __name__ == "__main__":
    unittest.main()
