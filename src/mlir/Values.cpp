#include "Values.h"

#include <numeric>

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;

namespace sizevars {

// A compiler asks about every operation, so each question gets little work.
static sv_options briefOptions() {
    sv_options options = {};
    options.fuel = SV_DEFAULT_FUEL / 4;
    return options;
}

Values::Values(Operation *root)
    : context(briefOptions()),
      indexBits(DataLayout::closest(root).getTypeSizeInBits(IndexType::get(root->getContext()))) {
    sv_set_index_width(context.get(), indexBits > 32 ? SV_WIDTH_64 : SV_WIDTH_32);
}

int Values::bitsOf(Type type) const {
    int bits = type.isIndex() ? indexBits : type.isSignlessInteger() ? type.getIntOrFloatBitWidth() : 0;
    return bits <= 64 ? bits : 0;
}

Expr Values::of(OpFoldResult given) {
    auto value = dyn_cast<Value>(given);
    if (!value)
        return context.number(cast<IntegerAttr>(cast<Attribute>(given)).getInt());
    APInt literal;
    int bits = bitsOf(value.getType());
    if (bits && matchPattern(value, m_ConstantInt(&literal)))
        return bits == 1 ? context.truth(!literal.isZero())
                         : context.number(literal.sextOrTrunc(bits).getSExtValue());
    return context.expr(known(value) ? known(value)->expr : nullptr);
}

// Like MLIR's own analyses, this takes affine arithmetic not to overflow, and its divisors to be positive.
Expr Values::of(AffineExpr expr, ValueRange dims, ValueRange symbols) {
    if (auto literal = dyn_cast<AffineConstantExpr>(expr))
        return context.number(literal.getValue());
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
        return of(dims[dim.getPosition()]);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
        return of(symbols[symbol.getPosition()]);
    auto binary = cast<AffineBinaryOpExpr>(expr);
    Expr a = of(binary.getLHS(), dims, symbols), b = of(binary.getRHS(), dims, symbols);
    switch (expr.getKind()) {
    case AffineExprKind::Add: return a + b;
    case AffineExprKind::Mul: return b.literal() == -1 ? -a : a * b;
    case AffineExprKind::Mod: return mod(a, b);
    case AffineExprKind::FloorDiv: return floordiv(a, b);
    default: return floordiv(a - 1, b) + 1;
    }
}

Exprs Values::of(AffineMap map, ValueRange operands) {
    ValueRange dims = operands.take_front(map.getNumDims()), symbols = operands.drop_front(map.getNumDims());
    return llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) { return of(expr, dims, symbols); });
}

Exprs Values::of(IntegerSet set, ValueRange operands) {
    Exprs conditions = of(mapOf(set), operands);
    for (auto [place, condition] : llvm::enumerate(conditions))
        condition = set.isEq(place) ? condition == 0 : condition >= 0;
    return conditions;
}

void Values::declare(Value value) {
    if (int bits = bitsOf(value.getType()); bits && !known(value))
        values[value] = sv_declare_value(context.get(), bits == 1 ? SV_ANY_CONDITION : SV_ANY_NUMBER, bits,
                                         value.getAsOpaquePointer());
}

void Values::declareLoop(Value variable, Expr start, Expr end, Expr step) {
    if (int bits = bitsOf(variable.getType()); bits > 1)
        values[variable] = sv_declare_loop(context.get(), start.get(), end.get(), step.get(), bits,
                                           variable.getAsOpaquePointer());
}

void Values::define(Value value, Expr formula, int bits) {
    if (formula.is_valid() && !known(value))
        values[value] = sv_define_value(context.get(), formula.get(), bits, value.getAsOpaquePointer());
}

void Values::erase(Value value) {
    if (known(value))
        sv_erase_value(context.get(), known(value));
    values.erase(value);
}

AffineMap mapOf(IntegerSet set) {
    return AffineMap::get(set.getNumDims(), set.getNumSymbols(), set.getConstraints(), set.getContext());
}

Expr least(const Exprs &exprs) {
    return std::accumulate(exprs.begin() + 1, exprs.end(), exprs[0],
                           [](Expr a, Expr b) { return min(a, b); });
}

Expr greatest(const Exprs &exprs) {
    return std::accumulate(exprs.begin() + 1, exprs.end(), exprs[0],
                           [](Expr a, Expr b) { return max(a, b); });
}

} // namespace sizevars
