// sizevars for C++17: ownership, scopes and operators. It throws nothing. As in C, a call that fails gives an
// invalid Expr, any call on that fails too, and Context::error() has the first reason. All else is in the C
// headers, which take get().
#ifndef SIZEVARS_HPP
#define SIZEVARS_HPP

#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "sizevars_ssa.h"

namespace sizevars {

// A number or a condition. It lives as long as its context.
class Expr {
  public:
    Expr() = default;
    Expr(sv_context *ctx, sv_expr *expr) : ctx_(ctx), expr_(expr) {
    }

    sv_expr *get() const {
        return expr_;
    }
    sv_context *context() const {
        return ctx_;
    }
    bool is_valid() const {
        return expr_ != nullptr;
    }
    // Whether the two are spelt alike. `==` builds a condition.
    bool same_as(Expr other) const {
        return expr_ == other.expr_;
    }

    std::optional<int64_t> literal() const {
        int64_t value = 0;
        return sv_int_value(expr_, &value) ? std::optional<int64_t>(value) : std::nullopt;
    }

    // Empty if it is invalid.
    std::string str() const {
        const char *text = sv_print(ctx_, expr_);
        return text ? text : "";
    }

  private:
    sv_context *ctx_ = nullptr;
    sv_expr *expr_ = nullptr;
};

// An Expr, or an integer that becomes one in the context of the other operand.
class Operand {
  public:
    Operand(Expr expr) : expr_(expr) {
    }
    // A float is no operand, and an integer past int64_t is an invalid one.
    template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer> && sizeof(Integer) <= 8>>
    Operand(Integer literal) {
        if (std::is_signed_v<Integer> || static_cast<int64_t>(literal) >= 0)
            literal_ = static_cast<int64_t>(literal);
    }

    sv_context *context() const {
        return expr_.context();
    }
    sv_expr *in(sv_context *ctx) const {
        return literal_ ? sv_int(ctx, *literal_) : expr_.get();
    }

  private:
    Expr expr_;
    std::optional<int64_t> literal_;
};

namespace detail {
template <class Build, class... Rest> Expr apply(Build build, Operand a, Operand b, Rest... rest) {
    sv_context *ctx = a.context() ? a.context() : b.context();
    return {ctx, build(ctx, a.in(ctx), b.in(ctx), rest...)};
}

inline sv_expr *node(sv_context *ctx, sv_expr *a, sv_expr *b, sv_kind kind) {
    sv_expr *operands[] = {a, b};
    return sv_build(ctx, kind, operands, 2);
}
} // namespace detail

inline Expr operator+(Operand a, Operand b) {
    return detail::apply(sv_add, a, b);
}
inline Expr operator-(Operand a, Operand b) {
    return detail::apply(sv_sub, a, b);
}
inline Expr operator*(Operand a, Operand b) {
    return detail::apply(sv_mul, a, b);
}
inline Expr operator&(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_BIT_AND);
}
inline Expr operator|(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_BIT_OR);
}
inline Expr operator^(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_BIT_XOR);
}
inline Expr operator<<(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_SHIFT_LEFT);
}
inline Expr operator>>(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_SHIFT_RIGHT);
}
inline Expr operator==(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_EQ);
}
inline Expr operator!=(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_NE);
}
inline Expr operator<(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_LT);
}
inline Expr operator<=(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_LE);
}
inline Expr operator>(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_GT);
}
inline Expr operator>=(Operand a, Operand b) {
    return detail::apply(detail::node, a, b, SV_GE);
}
inline Expr operator&&(Expr a, Expr b) {
    return detail::apply(sv_and, a, b);
}
inline Expr operator||(Expr a, Expr b) {
    return detail::apply(sv_or, a, b);
}
inline Expr operator!(Expr a) {
    return {a.context(), sv_not(a.context(), a.get())};
}
inline Expr operator-(Expr a) {
    return {a.context(), sv_neg(a.context(), a.get())};
}

// There is no `/` or `%`, since C++ and sizevars round them differently.
inline Expr floordiv(Operand a, Operand b) {
    return detail::apply(sv_floordiv, a, b);
}
inline Expr ceildiv(Operand a, Operand b) {
    return detail::apply(sv_ceildiv, a, b);
}
inline Expr mod(Operand a, Operand b) {
    return detail::apply(sv_mod, a, b);
}
inline Expr truncdiv(Operand a, Operand b) {
    return detail::apply(sv_truncdiv, a, b);
}
inline Expr truncmod(Operand a, Operand b) {
    return detail::apply(sv_truncmod, a, b);
}
inline Expr udiv(Operand a, Operand b, int bits) {
    return detail::apply(sv_udiv, a, b, bits);
}
inline Expr urem(Operand a, Operand b, int bits) {
    return detail::apply(sv_urem, a, b, bits);
}
inline Expr min(Operand a, Operand b) {
    return detail::apply(sv_min, a, b);
}
inline Expr max(Operand a, Operand b) {
    return detail::apply(sv_max, a, b);
}
inline Expr wrap(Expr a, int bits) {
    return {a.context(), sv_wrap(a.context(), a.get(), bits)};
}
inline Expr as_unsigned(Expr a, int bits) {
    return {a.context(), sv_unsigned(a.context(), a.get(), bits)};
}

inline Expr where(Expr condition, Operand then, Operand otherwise) {
    sv_context *ctx = condition.context();
    return {ctx, sv_where(ctx, condition.get(), then.in(ctx), otherwise.in(ctx))};
}

// It can be moved, and its expressions stay valid then. Out of memory, all of its calls fail.
class Context {
  public:
    explicit Context(const sv_options &options = {}) : ctx_(sv_create(&options), sv_destroy) {
    }

    sv_context *get() const {
        return ctx_.get();
    }
    Expr expr(sv_expr *expr) const {
        return {get(), expr};
    }
    std::string error() const {
        return get() ? sv_last_error(get())->message : "out of memory";
    }

    Expr number(int64_t value) {
        return expr(sv_int(get(), value));
    }
    Expr truth(bool value) {
        return expr(sv_bool(get(), value));
    }
    Expr parse(const std::string &text) {
        return expr(sv_parse(get(), text.c_str()));
    }

    Expr size(const std::string &name, int64_t lo = 0, int64_t hi = SV_NONE) {
        return expr(sv_declare_size(get(), name.c_str(), SV_NONE, lo, hi));
    }

    Expr integer(const std::string &name, int64_t lo = SV_NONE, int64_t hi = SV_NONE) {
        return expr(sv_declare_int(get(), name.c_str(), lo, hi));
    }

    Expr var(const std::string &name, Operand extent) {
        return expr(sv_declare_var(get(), name.c_str(), extent.in(get())));
    }

    // False if the fact is refused.
    bool assume(Expr condition) {
        return sv_assume(get(), condition.get()) == SV_OK;
    }
    Expr simplify(Expr query) {
        return expr(sv_simplify(get(), query.get()));
    }

    // The truth of a condition that is the same at every point.
    std::optional<bool> decide(Expr condition) {
        sv_verdict verdict = SV_UNKNOWN;
        sv_prove(get(), condition.get(), &verdict);
        return verdict == SV_UNKNOWN ? std::nullopt : std::optional<bool>(verdict == SV_PROVED);
    }

    bool proves(Expr condition) {
        return decide(condition).value_or(false);
    }

  private:
    std::unique_ptr<sv_context, void (*)(sv_context *)> ctx_;
};

// What is declared or assumed while it lives ends with it. Out of memory none opens, and a fact would then
// outlive it. So it tests as false.
class [[nodiscard]] Scope {
  public:
    explicit Scope(Context &context) : ctx_(sv_push(context.get()) == SV_OK ? context.get() : nullptr) {
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() {
        sv_pop(ctx_);
    }

    explicit operator bool() const {
        return ctx_ != nullptr;
    }

  private:
    sv_context *ctx_;
};

} // namespace sizevars

#endif
