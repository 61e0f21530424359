// Writes the library's instructions in the arith dialect.
#include "Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace sizevars {
namespace {

class Emitter {
  public:
    Emitter(OpBuilder &builder, Location location, Type type)
        : builder(builder), location(location), type(type) {
    }

    void add(const sv_instruction &instruction) {
        written.push_back(write(instruction));
    }
    Value resultOf(const sv_instruction *instruction) const {
        return written[instruction->position];
    }

    Value converted(Value value, Type wanted) {
        Type own = value.getType();
        if (own == wanted || own.isInteger(1))
            return value;
        if (own.isIndex() || wanted.isIndex())
            return arith::IndexCastOp::create(builder, location, wanted, value);
        if (own.getIntOrFloatBitWidth() < wanted.getIntOrFloatBitWidth())
            return arith::ExtSIOp::create(builder, location, wanted, value);
        return arith::TruncIOp::create(builder, location, wanted, value);
    }

    // A value or a constant, in any type.
    Value leaf(const sv_instruction &instruction, Type wanted) {
        if (instruction.op == SV_OP_VALUE)
            return converted(Value::getFromOpaquePointer(instruction.value->user), wanted);
        return constant(instruction.constant, instruction.is_condition ? builder.getI1Type() : wanted);
    }

  private:
    Value constant(int64_t number, Type wanted) {
        unsigned bits =
            wanted.isIndex() ? IndexType::kInternalStorageBitWidth : wanted.getIntOrFloatBitWidth();
        APInt literal = APInt(64, number, true).sextOrTrunc(bits);
        return arith::ConstantOp::create(builder, location, builder.getIntegerAttr(wanted, literal));
    }

    template <class Op, class... First> Value binary(const sv_instruction &instruction, First... first) {
        return Op::create(builder, location, first..., resultOf(instruction.operands[0]),
                          resultOf(instruction.operands[1]));
    }

    // A division by a variable is written with `divsi` alone. MLIR would hoist a `remsi` or a `floordivsi` to
    // where the divisor may be 0. LLVM would take a `divui` into the trip counts that depend on it, and then
    // leave those loops scalar.
    template <class ByConstant> Value division(const sv_instruction &instruction) {
        if (instruction.operands[1]->op == SV_OP_CONSTANT)
            return binary<ByConstant>(instruction);
        Value quotient = binary<arith::DivSIOp>(instruction), dividend = resultOf(instruction.operands[0]);
        if (instruction.op == SV_OP_DIV)
            return quotient;
        Value product = arith::MulIOp::create(builder, location, quotient, resultOf(instruction.operands[1]));
        if (instruction.op == SV_OP_REM)
            return arith::SubIOp::create(builder, location, dividend, product);
        Value isRoundedUp =
            arith::CmpIOp::create(builder, location, arith::CmpIPredicate::sgt, product, dividend);
        Value lower = arith::AddIOp::create(builder, location, quotient, constant(-1, type));
        return arith::SelectOp::create(builder, location, isRoundedUp, lower, quotient);
    }

    Value write(const sv_instruction &instruction) {
        using P = arith::CmpIPredicate;
        switch (instruction.op) {
        case SV_OP_VALUE:
        case SV_OP_CONSTANT: return leaf(instruction, type);
        case SV_OP_ADD: return binary<arith::AddIOp>(instruction);
        case SV_OP_SUB: return binary<arith::SubIOp>(instruction);
        case SV_OP_MUL: return binary<arith::MulIOp>(instruction);
        case SV_OP_DIV: return division<arith::DivUIOp>(instruction);
        case SV_OP_REM: return division<arith::RemUIOp>(instruction);
        case SV_OP_FLOORDIV: return division<arith::FloorDivSIOp>(instruction);
        case SV_OP_SHIFT_RIGHT: return binary<arith::ShRSIOp>(instruction);
        case SV_OP_MIN: return binary<arith::MinSIOp>(instruction);
        case SV_OP_MAX: return binary<arith::MaxSIOp>(instruction);
        case SV_OP_AND: return binary<arith::AndIOp>(instruction);
        case SV_OP_OR: return binary<arith::OrIOp>(instruction);
        case SV_OP_XOR: return binary<arith::XOrIOp>(instruction);
        case SV_OP_EQ: return binary<arith::CmpIOp>(instruction, P::eq);
        case SV_OP_NE: return binary<arith::CmpIOp>(instruction, P::ne);
        case SV_OP_LT: return binary<arith::CmpIOp>(instruction, P::slt);
        case SV_OP_LE: return binary<arith::CmpIOp>(instruction, P::sle);
        case SV_OP_GT: return binary<arith::CmpIOp>(instruction, P::sgt);
        case SV_OP_GE: return binary<arith::CmpIOp>(instruction, P::sge);
        case SV_OP_SELECT:
            return arith::SelectOp::create(builder, location, resultOf(instruction.operands[0]),
                                           resultOf(instruction.operands[1]),
                                           resultOf(instruction.operands[2]));
        }
        llvm_unreachable("the plugin has its own copy of the library");
    }

    OpBuilder &builder;
    Location location;
    Type type;
    SmallVector<Value> written;
};

} // namespace

SmallVector<Value> emit(const Values &values, OpBuilder &builder, Location location, const sv_code &code,
                        size_t count, Type type) {
    Emitter emitter(builder, location,
                    values.bitsOf(type) == code.bits ? type : builder.getIntegerType(code.bits));
    for (const sv_instruction *instruction : ArrayRef(code.instructions, code.count))
        emitter.add(*instruction);
    return llvm::map_to_vector(ArrayRef(code.results, count), [&](const sv_instruction *result) {
        return result->op <= SV_OP_CONSTANT ? emitter.leaf(*result, type)
                                            : emitter.converted(emitter.resultOf(result), type);
    });
}

} // namespace sizevars
