// What a replacement must keep besides the value: the rules of the affine dialect, and the safety of the
// operations that MLIR moves freely.
#include "Values.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace sizevars {

// Whether one of its uses meets the test, or one of those of a value that is computed from it.
static bool reaches(Value value, llvm::function_ref<bool(OpOperand &)> test) {
    constexpr size_t mostValues = 256;
    llvm::SetVector<Value> reached;
    reached.insert(value);
    for (size_t next = 0; next < reached.size(); next++) {
        for (OpOperand &use : Value(reached[next]).getUses()) {
            if (test(use) || reached.size() > mostValues)
                return true;
            if (use.getOwner()->getNumRegions() == 0 && isMemoryEffectFree(use.getOwner()))
                reached.insert(use.getOwner()->result_begin(), use.getOwner()->result_end());
        }
    }
    return false;
}

// An affine loop, branch or access takes only dimensions and symbols.
static bool isInAffineStructure(OpOperand &use) {
    Operation *user = use.getOwner();
    return isa_and_nonnull<affine::AffineDialect>(user->getDialect()) &&
           !isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp,
                affine::AffineLinearizeIndexOp, affine::AffineDelinearizeIndexOp, affine::AffineYieldOp>(
               user);
}

static bool dividesBy(AffineMap map, unsigned operand) {
    bool isFound = false;
    for (AffineExpr result : map.getResults())
        result.walk([&](AffineExpr part) {
            auto binary = dyn_cast<AffineBinaryOpExpr>(part);
            if (binary && part.getKind() != AffineExprKind::Add && part.getKind() != AffineExprKind::Mul)
                isFound |= operand < map.getNumDims()
                               ? binary.getRHS().isFunctionOfDim(operand)
                               : binary.getRHS().isFunctionOfSymbol(operand - map.getNumDims());
        });
    return isFound;
}

// MLIR may hoist most divisions out of the loop whose facts we have used, and there it must not divide by 0.
// It also folds and verifies these in dead code, where the facts allow any value.
static bool mustBePositiveAnywhere(OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(user))
        return dividesBy(user->getAttrOfType<AffineMapAttr>("map").getValue(), use.getOperandNumber());
    if (isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(user))
        return use.getOperandNumber() == 1;
    if (auto linearize = dyn_cast<affine::AffineLinearizeIndexOp>(user))
        return use.getOperandNumber() >= linearize.getMultiIndex().size();
    auto loop = dyn_cast<LoopLikeOpInterface>(user);
    std::optional<SmallVector<OpFoldResult>> steps = loop ? loop.getLoopSteps() : std::nullopt;
    return steps ? llvm::is_contained(*steps, OpFoldResult(use.get()))
                 : isa<affine::AffineDelinearizeIndexOp>(user) && use.getOperandNumber() > 0;
}

bool mayReplace(Value old, Value fresh) {
    bool isAsValid = affine::isValidSymbol(fresh) ||
                     (!affine::isValidSymbol(old) && (affine::isValidDim(fresh) || !affine::isValidDim(old)));
    return !reaches(old, [&](OpOperand &use) {
        return mustBePositiveAnywhere(use) || (!isAsValid && isInAffineStructure(use));
    });
}

// A value may have given way to the variable of an affine loop, which an `affine.apply` takes as no symbol.
void expandInvalidMaps(Operation *root) {
    root->walk([](affine::AffineApplyOp apply) {
        auto isDimension = [](Value value) {
            return affine::isValidDim(value) && !affine::isValidSymbol(value);
        };
        if (llvm::none_of(apply.getSymbolOperands(), isDimension))
            return;
        OpBuilder builder(apply);
        if (auto values =
                affine::expandAffineMap(builder, apply.getLoc(), apply.getMap(), apply.getOperands())) {
            apply->replaceAllUsesWith(*values);
            apply.erase();
        }
    });
}

} // namespace sizevars
