// What a replacement must keep besides the value: the rules of the affine dialect, and the safety of the
// operations that MLIR moves freely.
#include "Values.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace sizevars {

// Whether one of its uses meets the test, or one of those of a value that is computed from it. The
// dimensions of a buffer are computed from the sizes of its allocation.
static bool reaches(Value value, llvm::function_ref<bool(OpOperand &)> test) {
    constexpr size_t mostValues = 256;
    llvm::SetVector<Value> reached;
    reached.insert(value);
    for (size_t next = 0; next < reached.size(); next++) {
        for (OpOperand &use : Value(reached[next]).getUses()) {
            if (test(use) || reached.size() > mostValues)
                return true;
            Operation *user = use.getOwner();
            if (isa<memref::AllocOp>(user) || (user->getNumRegions() == 0 && isMemoryEffectFree(user)))
                reached.insert(user->result_begin(), user->result_end());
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

// MLIR also folds and verifies a basis and a step in dead code, where the facts allow any value.
static bool mustBePositiveAnywhere(OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto linearize = dyn_cast<affine::AffineLinearizeIndexOp>(user))
        return use.getOperandNumber() >= linearize.getMultiIndex().size();
    auto loop = dyn_cast<LoopLikeOpInterface>(user);
    std::optional<SmallVector<OpFoldResult>> steps = loop ? loop.getLoopSteps() : std::nullopt;
    return (steps && llvm::is_contained(*steps, OpFoldResult(use.get()))) || isHoistableDivisor(use);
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
