// What the library knows of the integers of one function.
#ifndef SIZEVARS_MLIR_VALUES_H
#define SIZEVARS_MLIR_VALUES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/ADT/ScopedHashTable.h"

#include "sizevars.hpp"

namespace sizevars {

using Exprs = llvm::SmallVector<Expr>;

class Values {
    using Dimensions = llvm::ScopedHashTable<std::pair<mlir::Value, int64_t>, sv_expr *>;

  public:
    explicit Values(mlir::Operation *root);

    // The values and facts of a block, which hold in all that it dominates.
    struct Block {
        explicit Block(Values &values) : scope(values.context), dimensions(values.dimensions) {
        }

        Scope scope;
        Dimensions::ScopeTy dimensions;
    };

    // 0 for a type that is not tracked.
    int bitsOf(mlir::Type type) const;
    // Invalid for a value that is not tracked.
    Expr of(mlir::OpFoldResult value);
    Exprs of(mlir::AffineMap map, mlir::ValueRange operands);
    Exprs of(mlir::IntegerSet set, mlir::ValueRange operands);
    const sv_value *known(mlir::Value value) const {
        return values.lookup(value);
    }

    void declare(mlir::Value value);
    void declareLoop(mlir::Value variable, Expr start, Expr end, Expr step);
    void define(mlir::Value value, Expr formula, int bits);
    void erase(mlir::Value value);

    // Formulas.cpp. What each result computes; nothing for an operation that is no integer arithmetic.
    Exprs formulasOf(mlir::Operation *op);
    // The same for an operation that gives the sizes or the strides of a tensor.
    Exprs shapeFormulasOf(mlir::Operation *op);

    Context context;

  private:
    Expr of(mlir::AffineExpr expr, mlir::ValueRange dims, mlir::ValueRange symbols);
    Expr dimension(mlir::Value shaped, int64_t axis);
    Expr givenDimension(mlir::Value shaped, int64_t axis);
    Expr arithmetic(mlir::Operation *op);
    Expr conversion(mlir::Operation *op);

    int indexBits;
    llvm::DenseMap<mlir::Value, const sv_value *> values;
    Dimensions dimensions;
};

// Its results are the constraints.
mlir::AffineMap mapOf(mlir::IntegerSet set);
Expr least(const Exprs &exprs);
Expr greatest(const Exprs &exprs);

// Validity.cpp
bool mayReplace(mlir::Value old, mlir::Value fresh);
void expandInvalidMaps(mlir::Operation *root);

// Hoisting.cpp
bool isHoistableDivisor(mlir::OpOperand &use);
// For each operand of each operation, how many loops no hoisting can take it out of.
using Depths = llvm::DenseMap<mlir::Operation *, llvm::SmallVector<unsigned>>;
Depths depthsIn(mlir::Operation *root, bool areBranchesFree = false);
// A simpler dividend or condition may let MLIR hoist a division out of a loop that does not run.
void guardFreedDivisions(mlir::Operation *root, const Depths &before);

// Emit.cpp. Writes the code at the builder's place, and gives its `count` results in `type`, or as i1.
llvm::SmallVector<mlir::Value> emit(const Values &values, mlir::OpBuilder &builder, mlir::Location location,
                                    const sv_code &code, size_t count, mlir::Type type);

} // namespace sizevars

#endif
