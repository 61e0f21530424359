// The meaning of MLIR's operations, as formulas.
#include "Values.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace sizevars {

// ---- arith ----

static arith::IntegerOverflowFlags flagsOf(Operation *op) {
    auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
    return flagged ? flagged.getOverflowAttr().getValue() : arith::IntegerOverflowFlags::none;
}

// The library knows of no poison but that of a signed overflow, and might use such a result in another place.
static bool hasOtherPoison(Operation *op) {
    return bitEnumContainsAny(flagsOf(op), arith::IntegerOverflowFlags::nuw) || op->hasAttr("isExact") ||
           op->hasAttr("nonNeg") ||
           (isa<arith::TruncIOp>(op) && flagsOf(op) != arith::IntegerOverflowFlags::none);
}

static Expr comparison(arith::CmpIPredicate predicate, Expr a, Expr b, int bits) {
    using P = arith::CmpIPredicate;
    switch (predicate) {
    case P::eq: return a == b;
    case P::ne: return a != b;
    case P::slt: return a < b;
    case P::sle: return a <= b;
    case P::sgt: return a > b;
    case P::sge: return a >= b;
    case P::ult: return as_unsigned(a, bits) < as_unsigned(b, bits);
    case P::ule: return as_unsigned(a, bits) <= as_unsigned(b, bits);
    case P::ugt: return as_unsigned(a, bits) > as_unsigned(b, bits);
    case P::uge: return as_unsigned(a, bits) >= as_unsigned(b, bits);
    }
    return {};
}

static Expr logic(Operation *op, Expr a, Expr b) {
    if (isa<arith::XOrIOp>(op))
        return b.is_valid() && sv_kind_of(b.get()) == SV_TRUE ? !a : a != b;
    return isa<arith::AndIOp>(op) ? a && b : isa<arith::OrIOp>(op) ? a || b : Expr();
}

Expr Values::arithmetic(Operation *op) {
    Expr a = of(op->getOperand(0)), b = of(op->getOperand(1));
    int bits = bitsOf(op->getOperand(0).getType());
    if (bits == 1)
        return logic(op, a, b);
    bool wraps = !bitEnumContainsAny(flagsOf(op), arith::IntegerOverflowFlags::nsw);
    auto fitted = [&](Expr exact) { return wraps ? wrap(exact, bits) : exact; };
    auto natural = [&](Expr operand) { return as_unsigned(operand, bits); };
    Expr count = b.literal() >= 0 && b.literal() < bits - 1 ? b : Expr();
    return llvm::TypeSwitch<Operation *, Expr>(op)
        .Case([&](arith::AddIOp) { return fitted(a + b); })
        .Case([&](arith::SubIOp) { return fitted(a - b); })
        .Case([&](arith::MulIOp) { return fitted(a * b); })
        .Case([&](arith::DivSIOp) { return truncdiv(a, b); })
        .Case([&](arith::RemSIOp) { return truncmod(a, b); })
        .Case([&](arith::DivUIOp) { return udiv(a, b, bits); })
        .Case([&](arith::RemUIOp) { return urem(a, b, bits); })
        .Case([&](arith::FloorDivSIOp) { return floordiv(a, b); })
        .Case([&](arith::CeilDivSIOp) { return floordiv(a, b) + (mod(a, b) != 0); })
        .Case([&](arith::MinSIOp) { return min(a, b); })
        .Case([&](arith::MaxSIOp) { return max(a, b); })
        .Case([&](arith::MinUIOp) { return wrap(min(natural(a), natural(b)), bits); })
        .Case([&](arith::MaxUIOp) { return wrap(max(natural(a), natural(b)), bits); })
        .Case([&](arith::AndIOp) { return a & b; })
        .Case([&](arith::OrIOp) { return a | b; })
        .Case([&](arith::XOrIOp) { return a ^ b; })
        .Case([&](arith::ShLIOp) { return fitted(a << count); })
        .Case([&](arith::ShRSIOp) { return a >> count; })
        .Case([&](arith::ShRUIOp) { return wrap(natural(a) >> count, bits); })
        .Case([&](arith::CmpIOp compare) { return comparison(compare.getPredicate(), a, b, bits); })
        .Default(Expr());
}

Expr Values::conversion(Operation *op) {
    Expr a = of(op->getOperand(0));
    int from = bitsOf(op->getOperand(0).getType()), to = bitsOf(op->getResult(0).getType());
    bool isUnsigned = isa<arith::ExtUIOp, arith::IndexCastUIOp>(op);
    if (from == 1 || to == 1)
        return from == 1 ? where(a, isUnsigned ? 1 : -1, 0) : (a & 1) != 0;
    return to < from ? wrap(a, to) : isUnsigned && to > from ? as_unsigned(a, from) : a;
}

// ---- All operations ----

Exprs Values::formulasOf(Operation *op) {
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
        return of(apply.getMap(), apply.getOperands());
    if (auto minimum = dyn_cast<affine::AffineMinOp>(op))
        return {least(of(minimum.getMap(), minimum.getOperands()))};
    if (auto maximum = dyn_cast<affine::AffineMaxOp>(op))
        return {greatest(of(maximum.getMap(), maximum.getOperands()))};
    if (auto linearize = dyn_cast<affine::AffineLinearizeIndexOp>(op)) {
        Expr total = of(linearize.getMultiIndex()[0]);
        for (auto [digit, base] :
             llvm::drop_begin(llvm::zip(linearize.getMultiIndex(), linearize.getPaddedBasis())))
            total = total * of(base) + of(digit);
        return {total};
    }
    if (auto delinearize = dyn_cast<affine::AffineDelinearizeIndexOp>(op)) {
        Exprs digits(op->getNumResults(), of(delinearize.getLinearIndex()));
        SmallVector<OpFoldResult> basis = delinearize.getPaddedBasis();
        for (size_t place = digits.size() - 1; place > 0; place--) {
            digits[place - 1] = floordiv(digits[place], of(basis[place]));
            digits[place] = mod(digits[place], of(basis[place]));
        }
        return digits;
    }
    auto isTracked = [&](Type type) { return bitsOf(type) > 0; };
    if (!isa_and_nonnull<arith::ArithDialect>(op->getDialect()) || op->getNumResults() != 1 ||
        hasOtherPoison(op) || !isTracked(op->getResult(0).getType()) ||
        !llvm::all_of(op->getOperandTypes(), isTracked))
        return {};
    if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp, arith::IndexCastUIOp>(op))
        return {conversion(op)};
    if (auto select = dyn_cast<arith::SelectOp>(op); select && bitsOf(select.getType()) > 1)
        return {where(of(select.getCondition()), of(select.getTrueValue()), of(select.getFalseValue()))};
    return op->getNumOperands() == 2 ? Exprs{arithmetic(op)} : Exprs();
}

// ---- Shapes ----

// As the operation that made the tensor has it.
Expr Values::givenDimension(Value shaped, int64_t axis) {
    auto type = cast<ShapedType>(shaped.getType());
    Operation *maker = shaped.getDefiningOp();
    if (type.hasRank() && !type.isDynamicDim(axis))
        return context.number(type.getDimSize(axis));
    if (!maker || !type.hasRank())
        return {};
    if (isa<memref::AllocOp, memref::AllocaOp>(maker))
        return of(maker->getOperand(type.getDynamicDimIndex(axis)));
    if (auto cast = dyn_cast<memref::CastOp>(maker))
        return dimension(cast.getSource(), axis);
    if (auto expansion = dyn_cast<memref::ExpandShapeOp>(maker))
        return of(expansion.getOutputShape()[type.getDynamicDimIndex(axis)]);
    if (!isa<memref::SubViewOp, memref::ReinterpretCastOp>(maker))
        return {};
    SmallVector<OpFoldResult> sizes = cast<OffsetSizeAndStrideOpInterface>(maker).getMixedSizes();
    return sizes.size() == size_t(type.getRank()) ? of(sizes[axis]) : Expr();
}

// A view may be given any size, and is wrong only once it is used. Any other tensor has natural ones.
Expr Values::dimension(Value shaped, int64_t axis) {
    auto type = cast<ShapedType>(shaped.getType());
    if (axis < 0 || (type.hasRank() && axis >= type.getRank()))
        return {};
    if (Expr given = givenDimension(shaped, axis); given.is_valid())
        return given;
    if (!dimensions.count({shaped, axis})) {
        bool isView =
            isa_and_nonnull<OffsetSizeAndStrideOpInterface, ViewLikeOpInterface>(shaped.getDefiningOp());
        const sv_value *size =
            sv_declare_value(context.get(), isView ? SV_ANY_NUMBER : SV_NATURAL_NUMBER, indexBits, nullptr);
        sv_erase_value(context.get(), size);
        dimensions.insert({shaped, axis}, size ? size->expr : nullptr);
    }
    return context.expr(dimensions.lookup({shaped, axis}));
}

Exprs Values::shapeFormulasOf(Operation *op) {
    if (auto dim = dyn_cast<ShapedDimOpInterface>(op)) {
        std::optional<int64_t> axis = of(dim.getDimension()).literal();
        return axis ? Exprs{dimension(dim.getShapedValue(), *axis)} : Exprs();
    }
    auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op);
    if (!metadata)
        return {};
    size_t rank = metadata.getSizes().size();
    Exprs results(2 + 2 * rank); // the buffer, the offset, the sizes and the strides
    Expr stride = metadata.getSource().getType().getLayout().isIdentity() ? context.number(1) : Expr();
    for (size_t axis = rank; axis-- > 0;) {
        Expr size = results[2 + axis] = dimension(metadata.getSource(), axis);
        results[2 + rank + axis] = stride;
        stride = stride.literal() == 1 ? size : stride * size;
    }
    return results;
}

} // namespace sizevars
