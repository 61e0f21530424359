// The pass `sizevars-simplify`, as a plugin for mlir-opt. It goes through each function in the order of
// dominance, tells the library the facts and the values that it meets, and takes any code that is cheaper.
#include "Values.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace sizevars {
namespace {

constexpr size_t mostDying = 16, deepestBlock = 200;

class Simplifier {
  public:
    static void run(Operation *root) {
        Simplifier simplifier(root);
        for (Region &region : root->getRegions())
            simplifier.visit(region);
    }

  private:
    explicit Simplifier(Operation *root) : values(root), context(values.context) {
    }

    // ---- Arithmetic ----

    // The operands that only `op` needs, and in turn theirs. One of an outer block may run far less often.
    llvm::SetVector<Operation *> dyingWith(Operation *op, ValueRange operands) {
        llvm::SetVector<Operation *> dying;
        SmallVector<Value> waiting(operands);
        while (!waiting.empty() && dying.size() < mostDying) {
            Operation *maker = waiting.pop_back_val().getDefiningOp();
            auto isDying = [&](Operation *user) { return user == op || dying.contains(user); };
            if (maker && computed.contains(maker) && maker->getBlock() == op->getBlock() &&
                llvm::all_of(maker->getUsers(), isDying) && dying.insert(maker))
                llvm::append_range(waiting, maker->getOperands());
        }
        return dying;
    }

    // Nothing if no code is cheaper.
    SmallVector<Value> cheaperCode(Operation *op, ValueRange operands, const Exprs &formulas, Type type) {
        SmallVector<const sv_value *> dying;
        for (Operation *maker : dyingWith(op, operands))
            for (Value result : maker->getResults())
                if (values.known(result))
                    dying.push_back(values.known(result));
        auto items = llvm::map_to_vector(formulas, [](Expr formula) { return formula.get(); });
        const sv_code *code = sv_cheapest_code(context.get(), {items.data(), items.size()},
                                               values.bitsOf(type), {dying.data(), dying.size()});
        OpBuilder builder(op);
        return code && code->is_cheaper ? emit(values, builder, op->getLoc(), *code, items.size(), type)
                                        : SmallVector<Value>();
    }

    void erase(Operation *op) {
        for (Value result : op->getResults())
            values.erase(result);
        computed.erase(op);
        op->erase();
    }

    // Of the operations between `first` and `op`, and of those that `op` has used in its block.
    void eraseUnused(Operation *first, Operation *op, const llvm::SetVector<Operation *> &dying) {
        for (Operation *at = op->getPrevNode(); at != first;) {
            Operation *unused = std::exchange(at, at->getPrevNode());
            if (unused->use_empty())
                erase(unused);
        }
        if (op->use_empty() && isMemoryEffectFree(op))
            erase(op);
        for (Operation *maker : dying)
            if (maker->use_empty())
                erase(maker);
    }

    // A condition is computed in the type of what it compares.
    void simplifyArithmetic(Operation *op, const Exprs &formulas) {
        Type own = op->getResult(0).getType(), type = own.isInteger(1) ? op->getOperand(0).getType() : own;
        SmallVector<Value> results;
        Exprs needed;
        for (auto [result, formula] : llvm::zip(op->getResults(), formulas))
            if (!result.use_empty())
                results.push_back(result), needed.push_back(formula);
        Operation *first = op->getPrevNode();
        SmallVector<Value> fresh = cheaperCode(op, op->getOperands(), needed, type);
        bool replaces = !fresh.empty() && llvm::all_of_zip(results, fresh, mayReplace);
        for (auto [place, result] : llvm::enumerate(results)) {
            Value value = replaces ? fresh[place] : result;
            values.define(value, needed[place], values.bitsOf(type));
            values.declare(value);
            if (replaces)
                result.replaceAllUsesWith(value);
        }
        computed.insert(op);
        if (!fresh.empty())
            eraseUnused(first, op, dyingWith(op, op->getOperands()));
    }

    // Subscripts that are no longer affine make it an access of the memref dialect.
    template <class Access> void simplifySubscripts(Access access) {
        Exprs subscripts = values.of(access.getAffineMap(), access.getMapOperands());
        auto items = llvm::map_to_vector(subscripts, [](Expr subscript) { return subscript.get(); });
        sv_cost cost = {};
        if (sv_cost_of(context.get(), items.data(), items.size(), &cost) != SV_OK || cost.hard == 0)
            return;
        OpBuilder builder(access);
        SmallVector<Value> fresh =
            cheaperCode(access, access.getMapOperands(), subscripts, builder.getIndexType());
        for (auto [value, subscript] : llvm::zip(fresh, subscripts))
            values.define(value, subscript, values.bitsOf(builder.getIndexType()));
        if (fresh.empty())
            return;
        if (llvm::all_of(fresh, [](Value value) { return affine::isValidDim(value); })) {
            access.setMap(builder.getMultiDimIdentityMap(fresh.size()));
            access.getIndicesMutable().assign(fresh);
        } else if constexpr (std::is_same_v<Access, affine::AffineLoadOp>) {
            Value loaded = memref::LoadOp::create(builder, access.getLoc(), access.getMemRef(), fresh);
            access.replaceAllUsesWith(loaded);
            values.declare(loaded);
            erase(access);
        } else {
            memref::StoreOp::create(builder, access.getLoc(), access.getValue(), access.getMemRef(), fresh);
            erase(access);
        }
    }

    // ---- Tests ----

    // More may be known where a condition is used than where it is computed.
    void decideOperand(OpOperand &condition) {
        Expr formula = values.of(condition.get());
        OpBuilder builder(condition.getOwner());
        if (std::optional<bool> truth =
                sv_operand_count(formula.get()) ? context.decide(formula) : std::nullopt)
            condition.set(arith::ConstantIntOp::create(builder, condition.getOwner()->getLoc(), *truth, 1));
    }

    void simplifyAssertion(cf::AssertOp assertion) {
        Expr condition = values.of(assertion.getArg());
        if (context.proves(condition))
            erase(assertion);
        else
            context.assume(condition);
    }

    void simplifyConstraints(affine::AffineIfOp branch) {
        IntegerSet set = branch.getIntegerSet();
        SmallVector<AffineExpr> kept;
        SmallVector<bool> equations;
        for (auto [place, condition] : llvm::enumerate(values.of(set, branch->getOperands()))) {
            std::optional<bool> truth = context.decide(condition);
            if (truth == false)
                return branch.setConditional(IntegerSet::getEmptySet(0, 0, set.getContext()), {});
            if (!truth)
                kept.push_back(set.getConstraint(place)), equations.push_back(set.isEq(place));
        }
        if (kept.empty())
            kept.push_back(getAffineConstantExpr(0, set.getContext())), equations.push_back(true);
        branch.setIntegerSet(IntegerSet::get(set.getNumDims(), set.getNumSymbols(), kept, equations));
    }

    // Without each end of a loop that another is always as tight as.
    AffineMap tightestOf(AffineMap ends, ValueRange operands, bool isUpper) {
        Exprs formulas = values.of(ends, operands);
        for (size_t place = formulas.size(); place-- > 0 && formulas.size() > 1;) {
            Exprs others = formulas;
            others.erase(others.begin() + place);
            if (context.proves(isUpper ? least(others) <= formulas[place]
                                       : greatest(others) >= formulas[place]))
                formulas = others, ends = ends.dropResult(place);
        }
        return ends;
    }

    // ---- Facts ----

    void declareLoops(Operation *op) {
        if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
            values.declareLoop(loop.getInductionVar(),
                               greatest(values.of(loop.getLowerBoundMap(), loop.getLowerBoundOperands())),
                               least(values.of(loop.getUpperBoundMap(), loop.getUpperBoundOperands())),
                               context.number(loop.getStepAsInt()));
        } else if (auto loops = dyn_cast<affine::AffineParallelOp>(op)) {
            for (auto [place, variable] : llvm::enumerate(loops.getIVs()))
                values.declareLoop(
                    variable,
                    greatest(values.of(loops.getLowerBoundMap(place), loops.getLowerBoundsOperands())),
                    least(values.of(loops.getUpperBoundMap(place), loops.getUpperBoundsOperands())),
                    context.number(loops.getSteps()[place]));
        } else if (isa<scf::ForOp, scf::ForallOp, scf::ParallelOp>(op) && !op->hasAttr("unsignedCmp")) {
            auto nest = cast<LoopLikeOpInterface>(op);
            for (auto [variable, start, end, step] :
                 llvm::zip(*nest.getLoopInductionVars(), *nest.getLoopLowerBounds(),
                           *nest.getLoopUpperBounds(), *nest.getLoopSteps()))
                values.declareLoop(variable, values.of(start), values.of(end), values.of(step));
        }
    }

    // Invalid if nothing is known of the way into the block.
    Expr conditionOf(Block *block) {
        Operation *op = block->getParentOp();
        bool isFirst = block->getParent()->getRegionNumber() == 0;
        Expr condition;
        if (!block->isEntryBlock()) {
            Block *only = block->getSinglePredecessor();
            if (auto branch = dyn_cast_or_null<cf::CondBranchOp>(only ? only->getTerminator() : nullptr))
                condition = values.of(branch.getCondition()), isFirst = branch.getTrueDest() == block;
        } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
            condition = values.of(branch.getCondition());
        } else if (auto affineBranch = dyn_cast<affine::AffineIfOp>(op)) {
            condition = context.truth(true);
            for (Expr part : values.of(affineBranch.getIntegerSet(), op->getOperands()))
                condition = condition && part;
        }
        return isFirst ? condition : !condition;
    }

    // ---- The walk ----

    void simplifyControl(Operation *op) {
        if (isa<scf::IfOp, cf::CondBranchOp>(op))
            decideOperand(op->getOpOperand(0));
        if (auto branch = dyn_cast<affine::AffineIfOp>(op))
            simplifyConstraints(branch);
        if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
            loop.setLowerBoundMap(tightestOf(loop.getLowerBoundMap(), loop.getLowerBoundOperands(), false));
            loop.setUpperBoundMap(tightestOf(loop.getUpperBoundMap(), loop.getUpperBoundOperands(), true));
        }
    }

    void visit(Operation *op) {
        if (op->hasTrait<OpTrait::ConstantLike>())
            return;
        if (Exprs formulas = values.formulasOf(op); !formulas.empty())
            return simplifyArithmetic(op, formulas);
        if (auto assertion = dyn_cast<cf::AssertOp>(op))
            return simplifyAssertion(assertion);
        if (auto store = dyn_cast<affine::AffineStoreOp>(op))
            return simplifySubscripts(store);
        simplifyControl(op);
        if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
            run(op);
        else
            for (Region &region : op->getRegions())
                visit(region);
        for (auto [result, formula] : llvm::zip(op->getResults(), values.shapeFormulasOf(op)))
            values.define(result, formula, values.bitsOf(result.getType()));
        for (Value result : op->getResults())
            values.declare(result);
        if (auto load = dyn_cast<affine::AffineLoadOp>(op))
            simplifySubscripts(load);
    }

    void visit(Block *block) {
        Values::Block inside(values);
        if (!inside.scope || sv_scope_depth(context.get()) > deepestBlock)
            return;
        if (Expr condition = conditionOf(block); condition.is_valid() && !context.assume(condition))
            return;
        if (block->isEntryBlock())
            declareLoops(block->getParentOp());
        for (Value argument : block->getArguments())
            values.declare(argument);
        for (Operation &op : llvm::make_early_inc_range(*block))
            visit(&op);
        if (!block->getParent()->hasOneBlock())
            for (DominanceInfoNode *child : dominance.getNode(block)->children())
                visit(child->getBlock());
    }

    // The order of a graph region, such as a module's, says nothing.
    void visit(Region &region) {
        if (!region.empty() && dominance.hasSSADominance(&region))
            return visit(&region.front());
        for (Operation &op : region.getOps())
            if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
                run(&op);
    }

    Values values;
    Context &context;
    DominanceInfo dominance;
    llvm::DenseSet<Operation *> computed; // those whose cost the library knows
};

struct SimplifyPass : PassWrapper<SimplifyPass, OperationPass<>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimplifyPass)

    StringRef getArgument() const final {
        return "sizevars-simplify";
    }
    StringRef getDescription() const final {
        return "Simplify index arithmetic, and remove the checks that are proved";
    }

    void getDependentDialects(DialectRegistry &registry) const final {
        registry.insert<arith::ArithDialect, memref::MemRefDialect>();
    }

    void runOnOperation() final {
        Depths depths = depthsIn(getOperation());
        Simplifier::run(getOperation());
        guardFreedDivisions(getOperation(), depths);
        expandInvalidMaps(getOperation());
    }
};

} // namespace
} // namespace sizevars

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
    return {MLIR_PLUGIN_API_VERSION, "sizevars", SV_VERSION,
            [] { PassRegistration<sizevars::SimplifyPass>(); }};
}
