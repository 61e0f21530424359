// What a replacement must keep besides the value: the rules of the affine dialect, and the safety of the
// operations that MLIR moves freely.
#include "Values.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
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
static bool isHoistableDivisor(OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(user))
        return dividesBy(user->getAttrOfType<AffineMapAttr>("map").getValue(), use.getOperandNumber());
    if (isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(user))
        return use.getOperandNumber() == 1;
    return isa<affine::AffineDelinearizeIndexOp>(user) && use.getOperandNumber() > 0;
}

// MLIR also folds and verifies a basis and a step in dead code, where the facts allow any value.
static bool mustBePositiveAnywhere(OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto linearize = dyn_cast<affine::AffineLinearizeIndexOp>(user))
        return use.getOperandNumber() >= linearize.getMultiIndex().size();
    auto loop = dyn_cast<LoopLikeOpInterface>(user);
    std::optional<SmallVector<OpFoldResult>> steps = loop ? loop.getLoopSteps() : std::nullopt;
    return steps ? llvm::is_contained(*steps, OpFoldResult(use.get())) : isHoistableDivisor(use);
}

bool mayReplace(Value old, Value fresh) {
    bool isAsValid = affine::isValidSymbol(fresh) ||
                     (!affine::isValidSymbol(old) && (affine::isValidDim(fresh) || !affine::isValidDim(old)));
    return !reaches(old, [&](OpOperand &use) {
        return mustBePositiveAnywhere(use) || (!isAsValid && isInAffineStructure(use));
    });
}

// ---- Divisions that the pass has set free of a loop ----

static unsigned loopsAround(Operation *op) {
    unsigned count = 0;
    while ((op = op->getParentOfType<LoopLikeOpInterface>()))
        count++;
    return count;
}

// Once the pass has run, the results of a branch count as free, since its condition may be decided.
Depths depthsIn(Operation *root, bool areBranchesFree) {
    Depths depths;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
        unsigned depth = 0;
        if (op->getNumRegions() == 0 && isMemoryEffectFree(op)) {
            for (Value operand : op->getOperands()) {
                Operation *maker = operand.getDefiningOp(), *owner = operand.getParentBlock()->getParentOp();
                depth = std::max(depth, maker ? depths.lookup(maker)
                                              : loopsAround(owner) + isa<LoopLikeOpInterface>(owner));
            }
        } else if (!(areBranchesFree && isa<scf::IfOp, affine::AffineIfOp>(op))) {
            depth = loopsAround(op);
        }
        depths[op] = depth;
    });
    return depths;
}

// The same wherever the division is defined. The divisors of the affine dialect are positive.
static Value nonzero(OpOperand &divisor) {
    ImplicitLocOpBuilder builder(divisor.getOwner()->getLoc(), divisor.getOwner());
    Value value = divisor.get();
    auto constant = [&](int number) -> Value {
        return arith::ConstantOp::create(builder, builder.getIntegerAttr(value.getType(), number));
    };
    if (isa<affine::AffineDialect>(divisor.getOwner()->getDialect()))
        return arith::MaxSIOp::create(builder, value, constant(1));
    return arith::MaxUIOp::create(builder, value, constant(1));
}

static bool isInBranchOfLoop(Operation *op) {
    while ((op = op->getParentOp()) && isa<LoopLikeOpInterface>(op)) {
    }
    return op && loopsAround(op) > 0;
}

static bool needsNoGuard(Value divisor) {
    Operation *maker = divisor.getDefiningOp();
    return !divisor.getType().isIntOrIndex() || matchPattern(divisor, m_Constant()) ||
           (isa_and_nonnull<arith::MaxSIOp, arith::MaxUIOp>(maker) &&
            matchPattern(maker->getOperand(1), m_One()));
}

void guardFreedDivisions(Operation *root, const Depths &before) {
    Depths after = depthsIn(root, true);
    root->walk([&](Operation *op) {
        unsigned depth = after.lookup(op);
        for (OpOperand &use : op->getOpOperands())
            if (isHoistableDivisor(use) && !needsNoGuard(use.get()) && depth < loopsAround(op) &&
                (depth < before.lookup(op) || isInBranchOfLoop(op)))
                use.set(nonzero(use));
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
