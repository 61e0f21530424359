// MLIR hoists most divisions even out of a loop that does not run. One that the pass has set free of its loop
// may then meet operands that the loop ruled out, so it gets a divisor with which it cannot trap.
#include "Values.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace sizevars {

static bool isDivision(AffineExpr expr) {
    return llvm::is_contained({AffineExprKind::Mod, AffineExprKind::FloorDiv, AffineExprKind::CeilDiv},
                              expr.getKind());
}

// A divisor is made of symbols alone.
static bool dividesBy(AffineMap map, unsigned operand) {
    bool isFound = false;
    for (AffineExpr result : map.getResults())
        result.walk([&](AffineExpr part) {
            isFound |= isDivision(part) && operand >= map.getNumDims() &&
                       cast<AffineBinaryOpExpr>(part).getRHS().isFunctionOfSymbol(operand - map.getNumDims());
        });
    return isFound;
}

// The maps of an operation of the affine dialect, each with its operands.
static SmallVector<std::pair<AffineMap, OperandRange>, 2> mapsOf(Operation *op) {
    if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
        return {{op->getAttrOfType<AffineMapAttr>("map").getValue(), op->getOperands()}};
    if (auto load = dyn_cast<affine::AffineReadOpInterface>(op))
        return {{load.getAffineMap(), load.getMapOperands()}};
    if (auto store = dyn_cast<affine::AffineWriteOpInterface>(op))
        return {{store.getAffineMap(), store.getMapOperands()}};
    if (auto loop = dyn_cast<affine::AffineForOp>(op))
        return {{loop.getLowerBoundMap(), loop.getLowerBoundOperands()},
                {loop.getUpperBoundMap(), loop.getUpperBoundOperands()}};
    if (auto loops = dyn_cast<affine::AffineParallelOp>(op))
        return {{loops.getLowerBoundsMap(), loops.getLowerBoundsOperands()},
                {loops.getUpperBoundsMap(), loops.getUpperBoundsOperands()}};
    if (auto branch = dyn_cast<affine::AffineIfOp>(op))
        return {{mapOf(branch.getIntegerSet()), op->getOperands()}};
    return {};
}

static void setMap(Operation *op, size_t place, AffineMap map, ValueRange operands) {
    if (auto loop = dyn_cast<affine::AffineForOp>(op))
        return place ? loop.setUpperBound(operands, map) : loop.setLowerBound(operands, map);
    if (auto loops = dyn_cast<affine::AffineParallelOp>(op))
        return place ? loops.setUpperBounds(operands, map) : loops.setLowerBounds(operands, map);
    if (auto branch = dyn_cast<affine::AffineIfOp>(op))
        return branch.setConditional(IntegerSet::get(map.getNumDims(), map.getNumSymbols(), map.getResults(),
                                                     branch.getIntegerSet().getEqFlags()),
                                     operands);
    OperandRange old = mapsOf(op)[place].second;
    op->setOperands(old.getBeginOperandIndex(), old.size(), operands);
    op->setAttr("map", AffineMapAttr::get(map));
}

// The divisions in an affine map are hoisted once it is lowered.
bool isHoistableDivisor(OpOperand &use) {
    Operation *user = use.getOwner();
    for (auto [map, operands] : mapsOf(user))
        if (unsigned first = operands.empty() ? 0 : operands.getBeginOperandIndex();
            use.getOperandNumber() - first < operands.size())
            return dividesBy(map, use.getOperandNumber() - first);
    if (isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(user))
        return use.getOperandNumber() == 1;
    return isa<affine::AffineDelinearizeIndexOp>(user) && use.getOperandNumber() > 0;
}

// ---- What has been set free ----

static unsigned loopsAround(Operation *op) {
    unsigned count = 0;
    while ((op = op->getParentOfType<LoopLikeOpInterface>()))
        count++;
    return count;
}

// Once the pass has run, the results of a branch count as free, since its condition may be decided.
Depths depthsIn(Operation *root, bool areBranchesFree) {
    Depths depths;
    auto depthOf = [&](Value value) -> unsigned {
        Operation *maker = value.getDefiningOp(), *owner = value.getParentBlock()->getParentOp();
        if (!maker)
            return loopsAround(owner) + isa<LoopLikeOpInterface>(owner);
        if (maker->getNumRegions() == 0 && isMemoryEffectFree(maker))
            return depths[maker].empty() ? 0 : *llvm::max_element(depths[maker]);
        return areBranchesFree && isa<scf::IfOp, affine::AffineIfOp>(maker) ? 0 : loopsAround(maker);
    };
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
        SmallVector<unsigned> own = llvm::map_to_vector(op->getOperands(), depthOf);
        depths[op] = own;
    });
    return depths;
}

static bool isHarmless(Value divisor, Operation *division) {
    Operation *maker = divisor.getDefiningOp();
    bool hasLeast = isa_and_nonnull<arith::MaxSIOp>(maker) ||
                    (isa_and_nonnull<arith::MaxUIOp>(maker) && isa<arith::RemUIOp>(division));
    return !divisor.getType().isIntOrIndex() || matchPattern(divisor, m_Constant()) ||
           (hasLeast && matchPattern(maker->getOperand(1), m_One()));
}

// The same wherever the division is defined, and 1 where it would trap. Affine divisors are positive.
static Value harmless(Value divisor, Operation *division) {
    if (isHarmless(divisor, division))
        return divisor;
    ImplicitLocOpBuilder builder(division->getLoc(), division);
    auto constant = [&](int64_t number) -> Value {
        return arith::ConstantOp::create(builder, builder.getIntegerAttr(divisor.getType(), number));
    };
    auto equals = [&](Value a, Value b) -> Value {
        return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, a, b);
    };
    if (isa<affine::AffineDialect>(division->getDialect()))
        return arith::MaxSIOp::create(builder, divisor, constant(1));
    if (isa<arith::RemUIOp>(division))
        return arith::MaxUIOp::create(builder, divisor, constant(1));
    // Only 0 and the least number are their own negation, and for those a divisor of -1 may be 1.
    Value dividend = division->getOperand(0), negated = arith::SubIOp::create(builder, constant(0), dividend);
    Value overflows =
        arith::AndIOp::create(builder, equals(divisor, constant(-1)), equals(dividend, negated));
    Value traps = arith::OrIOp::create(builder, equals(divisor, constant(0)), overflows);
    return arith::SelectOp::create(builder, traps, constant(1), divisor);
}

// Each divisor becomes one more symbol, since the parts of a positive divisor need not be positive.
static AffineExpr withHarmlessDivisors(AffineExpr expr, SmallVector<Value> &symbols, Operation *op) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary)
        return expr;
    AffineExpr left = withHarmlessDivisors(binary.getLHS(), symbols, op),
               right = withHarmlessDivisors(binary.getRHS(), symbols, op);
    if (isDivision(expr) && !isa<AffineConstantExpr>(right)) {
        OpBuilder builder(op);
        AffineMap map = AffineMap::get(0, symbols.size(), right);
        SmallVector<Value> needed = symbols;
        affine::canonicalizeMapAndOperands(&map, &needed);
        symbols.push_back(
            harmless(builder.createOrFold<affine::AffineApplyOp>(op->getLoc(), map, needed), op));
        right = builder.getAffineSymbolExpr(symbols.size() - 1);
    }
    return getAffineBinaryOpExpr(expr.getKind(), left, right);
}

static void guardMaps(Operation *op) {
    for (size_t place = 0; place < mapsOf(op).size(); place++) {
        auto [map, operands] = mapsOf(op)[place];
        SmallVector<Value> dims = operands.take_front(map.getNumDims()),
                           symbols = operands.drop_front(map.getNumDims());
        SmallVector<AffineExpr> results;
        for (AffineExpr result : map.getResults())
            results.push_back(withHarmlessDivisors(result, symbols, op));
        setMap(op, place, AffineMap::get(dims.size(), symbols.size(), results, op->getContext()),
               llvm::to_vector(llvm::concat<Value>(dims, symbols)));
    }
}

static bool isInBranchOfLoop(Operation *op) {
    while ((op = op->getParentOp()) && isa<LoopLikeOpInterface>(op)) {
    }
    return op && loopsAround(op) > 0;
}

// A part of an affine map may leave the loop alone, so there one free operand is enough.
static bool isFreed(Operation *op, ArrayRef<unsigned> before, ArrayRef<unsigned> after) {
    unsigned loops = loopsAround(op);
    bool mayLeave = loops > 0 && (!mapsOf(op).empty() || *llvm::max_element(after) < loops);
    return mayLeave && (isInBranchOfLoop(op) || llvm::any_of(llvm::zip(before, after), [](auto both) {
                            return std::get<1>(both) < std::get<0>(both);
                        }));
}

void guardFreedDivisions(Operation *root, const Depths &before) {
    Depths after = depthsIn(root, true);
    root->walk([&](Operation *op) {
        if (llvm::none_of(op->getOpOperands(), isHoistableDivisor) ||
            !isFreed(op, before.lookup(op), after.lookup(op)))
            return;
        if (!mapsOf(op).empty())
            return guardMaps(op);
        for (OpOperand &use : op->getOpOperands())
            if (isHoistableDivisor(use))
                use.set(harmless(use.get(), op));
    });
}

} // namespace sizevars
