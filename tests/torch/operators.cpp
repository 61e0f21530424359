// Compares the shape functions of docs/examples/operators with PyTorch's operators, on random arguments.
// test_operators.py generates the header.
#include <iostream>
#include <map>
#include <random>

#include "shape_functions.h"

namespace {

using Sizes = std::vector<int64_t>;
using Tensors = std::vector<at::Tensor>;
namespace lazy = torch::lazy;

std::mt19937 generator(1);
std::map<std::string, std::map<bool, int>> outcomes;

int64_t draw(int64_t lo, int64_t hi) {
    return lo + static_cast<int64_t>(generator() % static_cast<uint64_t>(hi - lo + 1));
}

Sizes draw_sizes(int64_t count, int64_t lo, int64_t hi) {
    Sizes sizes(count);
    for (int64_t &size : sizes)
        size = draw(lo, hi);
    return sizes;
}

Sizes joined(Sizes first, const Sizes &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// Now and then with a wrong size or rank, and half of the time with its strides in the opposite order.
at::Tensor near(Sizes sizes, at::ScalarType type = at::kFloat) {
    if (!sizes.empty() && draw(0, 9) == 0)
        sizes[draw(0, static_cast<int64_t>(sizes.size()) - 1)]++;
    if (draw(0, 29) == 0)
        sizes.insert(sizes.begin(), 2);
    Sizes order(sizes.size());
    std::iota(order.rbegin(), order.rend(), 0);
    return draw(0, 1) ? at::zeros(sizes, type)
                      : at::zeros(Sizes(sizes.rbegin(), sizes.rend()), type).permute(order);
}

// A shape that broadcasts to `sizes`.
Sizes narrowed(Sizes sizes) {
    sizes.erase(sizes.begin(), sizes.begin() + draw(0, static_cast<int64_t>(sizes.size())));
    for (int64_t &size : sizes)
        size = draw(0, 2) ? size : 1;
    return sizes;
}

template <class Refusal, class Call> auto unless_refused(Call call) -> std::optional<decltype(call())> {
    try {
        return call();
    } catch (const Refusal &) {
        return std::nullopt;
    }
}

template <class Real, class Plain, class Lazy>
void compare(const std::string &name, const std::string &arguments, Real real, Plain plain,
             Lazy lazy_shapes) {
    auto shapes = unless_refused<std::invalid_argument>(plain);
    auto lazies = unless_refused<std::invalid_argument>(lazy_shapes);
    std::optional<Tensors> results = unless_refused<c10::Error>(real);
    size_t count = results ? results->size() : 0;
    bool agrees = (shapes ? shapes->size() : 0) == count && (lazies ? lazies->size() : 0) == count;
    for (size_t i = 0; agrees && i < count; i++)
        agrees = (*results)[i].sizes().equals((*shapes)[i]) &&
                 (*results)[i].sizes().equals((*lazies)[i].sizes()) &&
                 (*results)[i].scalar_type() == (*lazies)[i].scalar_type();
    if (!agrees)
        std::cout << "wrong " << name << (results ? " on good " : " on bad ") << arguments << "\n";
    outcomes[name][results.has_value()]++;
}

void try_addmm() {
    int64_t n = draw(0, 3), m = draw(0, 3), p = draw(0, 3);
    at::Tensor self = near(narrowed({n, p})), a = near({n, m}), b = near({m, p});
    compare(
        "addmm", c10::str(self.sizes(), a.sizes(), b.sizes()), [&] { return Tensors{at::addmm(self, a, b)}; },
        [&] { return addmm_shape(self, a, b, 1, 1); },
        [&] { return lazy::compute_shape_addmm(self, a, b, 1, 1); });
}

void try_bmm() {
    Sizes s = draw_sizes(4, 0, 3);
    at::Tensor a = near({s[0], s[1], s[2]}, at::kDouble), b = near({s[0], s[2], s[3]}, at::kDouble);
    compare(
        "bmm", c10::str(a.sizes(), b.sizes()), [&] { return Tensors{at::bmm(a, b)}; },
        [&] { return bmm_shape(a, b); }, [&] { return lazy::compute_shape_bmm(a, b); });
}

void try_conv2d() {
    int64_t groups = draw(1, 2), depth = draw(1, 2), filters = groups * draw(1, 2);
    at::Tensor x = near(joined(draw_sizes(draw(0, 1), 1, 2), {groups * depth, draw(1, 8), draw(1, 8)}));
    at::Tensor weight = near({filters, depth, draw(1, 3), draw(1, 3)});
    std::optional<at::Tensor> bias = draw(0, 1) ? std::optional(near({filters})) : std::nullopt;
    Sizes stride = draw_sizes(draw(1, 2), draw(0, 9) > 0, 3),
          padding = draw_sizes(draw(1, 2), -(draw(0, 9) == 0), 2);
    Sizes dilation = draw_sizes(draw(1, 2), 1, 2);
    auto symbolic = c10::fromIntArrayRefSlow;
    compare(
        "conv2d", c10::str(x.sizes(), weight.sizes(), stride, ";", padding, ";", dilation, ";", groups),
        [&] { return Tensors{at::conv2d(x, weight, bias, stride, padding, dilation, groups)}; },
        [&] {
            return conv2d_shape(x, weight, bias, symbolic(stride), symbolic(padding), symbolic(dilation),
                                groups);
        },
        [&] { return lazy::compute_shape_conv2d(x, weight, bias, stride, padding, dilation, groups); });
}

void try_max_pool2d() {
    at::Tensor x = near(joined(draw_sizes(draw(0, 1), 0, 2), {draw(0, 5), draw(0, 9), draw(0, 9)}));
    Sizes kernel = draw_sizes(draw(1, 2), 1, 4), stride = draw_sizes(draw(0, 2), draw(0, 9) > 0, 3);
    Sizes padding = draw_sizes(draw(1, 2), 0, draw(0, 2)), dilation = draw_sizes(draw(1, 2), 1, 2);
    bool ceil = draw(0, 1);
    auto real = [&] {
        auto [values, indices] = at::max_pool2d_with_indices(x, kernel, stride, padding, dilation, ceil);
        return Tensors{values, indices};
    };
    compare(
        "max_pool2d", c10::str(x.sizes(), kernel, ";", stride, ";", padding, ";", dilation, ";", ceil), real,
        [&] { return max_pool2d_shape(x, kernel, stride, padding, dilation, ceil); },
        [&] {
            return lazy::compute_shape_max_pool2d_with_indices(x, kernel, stride, padding, dilation, ceil);
        });
}

void try_pixel_shuffle() {
    int64_t factor = draw(0, 3);
    at::Tensor x =
        near(joined(draw_sizes(draw(0, 2), 0, 2), {factor * factor * draw(0, 3), draw(1, 3), draw(1, 3)}));
    compare(
        "pixel_shuffle", c10::str(x.sizes(), factor), [&] { return Tensors{at::pixel_shuffle(x, factor)}; },
        [&] { return pixel_shuffle_shape(x, factor); },
        [&] { return lazy::compute_shape_pixel_shuffle(x, factor); });
}

void try_view_copy() {
    at::Tensor x = at::zeros(draw_sizes(3, 0, 4));
    Sizes size =
        draw(0, 1) ? draw_sizes(2, -2, 4) : Sizes{x.size(0) * x.size(1), draw(0, 1) ? -1 : x.size(2)};
    compare(
        "view_copy", c10::str(x.sizes(), size), [&] { return Tensors{at::view_copy(x, size)}; },
        [&] { return view_copy_shape(x, c10::fromIntArrayRefSlow(size)); },
        [&] { return lazy::compute_shape_view_copy_symint(x, c10::fromIntArrayRefSlow(size)); });
}

// PyTorch only warns of an out tensor that has elements and the wrong shape, so here it is right or empty.
void try_add_out() {
    Sizes sizes = draw_sizes(draw(0, 4), 0, 3);
    at::Tensor a = near(narrowed(sizes)), b = near(narrowed(sizes));
    auto sum = unless_refused<c10::Error>([&] { return (a + b).to(at::kDouble); });
    at::Tensor out = sum && draw(0, 1) ? *sum : at::empty({0});
    compare(
        "add_out", c10::str(a.sizes(), b.sizes()), [&] { return Tensors{at::add_out(out, a, b)}; },
        [&] { return add_out_shape(a, b, 1, out); },
        [&] { return lazy::compute_shape_add_out(a, b, 1, out); });
}

void try_promotion() {
    const at::ScalarType types[] = {at::kInt, at::kLong, at::kHalf, at::kDouble};
    Sizes sizes = draw_sizes(draw(1, 3), 1, 3);
    at::Tensor x = near(narrowed(sizes), types[draw(0, 3)]), hi = near(narrowed(sizes), types[draw(0, 3)]);
    std::optional<at::Tensor> lo = draw(0, 1) ? std::optional(near(sizes, types[draw(0, 3)])) : std::nullopt;
    compare(
        "promotion", c10::str(x.sizes(), hi.sizes()), [&] { return Tensors{at::clamp(x, lo, hi)}; },
        [&] { return clamp_shape(x, lo, hi); }, [&] { return lazy::compute_shape_clamp(x, lo, hi); });
}

} // namespace

int main() {
    for (auto trial : {try_addmm, try_bmm, try_conv2d, try_max_pool2d, try_pixel_shuffle, try_view_copy,
                       try_add_out, try_promotion})
        for (int i = 0; i < 3000; i++)
            trial();
    for (auto &[name, counts] : outcomes)
        std::cout << "tried " << name << " " << counts[true] << " " << counts[false] << "\n";
}
