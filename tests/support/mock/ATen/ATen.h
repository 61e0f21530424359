// As much of ATen as a generated prologue and its tests use.
#ifndef SIZEVARS_TESTS_MOCK_ATEN_H
#define SIZEVARS_TESTS_MOCK_ATEN_H

#include <cstdint>
#include <vector>

namespace at {

using Numbers = std::vector<int64_t>;
enum Option { kLong, kMeta };

struct Tensor {
    Numbers extents, steps;
    int64_t start = 0, value = 0;

    int64_t dim() const {
        return static_cast<int64_t>(extents.size());
    }
    int64_t size(int64_t dim) const {
        return extents.at(dim);
    }
    int64_t stride(int64_t dim) const {
        return steps.at(dim);
    }
    int64_t storage_offset() const {
        return start;
    }
    Tensor as_strided(const Numbers &sizes, const Numbers &strides, int64_t offset) const {
        return {sizes, strides, offset};
    }
    template <typename Number> Number item() const {
        return value;
    }
};

inline Tensor empty_strided(const Numbers &sizes, const Numbers &strides, Option) {
    return {sizes, strides};
}

inline Tensor randint(int64_t high, const Numbers &sizes, Option) {
    return {sizes, {1}, 0, high - 1};
}

} // namespace at

#endif
