; The identities behind src/engine/rewrite/bits.c, by the names that it gives to fired(), and the laws of
; src/engine/solve/laws.c. Each is `unsat`, but for those whose name starts with "false", which are `sat`.
;
; prove.sh puts in front the sort Word and the constants `one` and `width`. The operands fit in `width` bits,
; sign included, and a Word has three more, so no sum here wraps. A proof at one width says nothing of another.

(define-fun zero () Word (bvsub one one))
(define-fun twice ((x Word)) Word (bvadd x x))
(define-fun pow2 ((k Word)) Word (bvshl one k))
(define-fun fits ((x Word)) Bool
  (and (bvsle (bvneg (pow2 (bvsub width one))) x) (bvslt x (pow2 (bvsub width one)))))
(define-fun is_natural ((x Word)) Bool (bvsge x zero))
(define-fun is_below ((x Word) (end Word)) Bool (and (is_natural x) (bvslt x end)))

; x*2**k, x // 2**k and x % 2**k. The obligation "division" shows that the last two are what they say.
(define-fun times ((x Word) (k Word)) Word (bvshl x k))
(define-fun quotient ((x Word) (k Word)) Word (bvashr x k))
(define-fun remainder ((x Word) (k Word)) Word (bvand x (bvnot (times (bvnot zero) k))))

; Whether `x` has no bit outside `bits`.
(define-fun is_within ((x Word) (bits Word)) Bool (= (bvand x bits) x))
; Whether Log2(x) is k, and whether NextPow2(x) is 2**k.
(define-fun has_log2 ((x Word) (k Word)) Bool (= (quotient x k) one))
(define-fun has_next ((x Word) (k Word)) Bool
  (and (bvsle x (pow2 k)) (or (= k zero) (bvsgt x (pow2 (bvsub k one))))))

(declare-const a Word)
(declare-const b Word)
(declare-const c Word)
(declare-const d Word)
(declare-const j Word)
(declare-const k Word)
(assert (and (fits a) (fits b) (fits c) (fits d) (is_below j width) (is_below k width)))

; ---- What every rule rests on ----

(echo "division") (push 1)
(assert (not (and (= a (bvadd (times (quotient a k) k) (remainder a k))) (is_below (remainder a k) (pow2 k)))))
(check-sat) (pop 1)

(echo "or as a sum") (push 1)
(assert (not (= (bvor a b) (bvsub (bvadd a b) (bvand a b)))))
(check-sat) (pop 1)

(echo "xor as a sum") (push 1)
(assert (not (= (bvxor a b) (bvsub (bvadd a b) (twice (bvand a b))))))
(check-sat) (pop 1)

(echo "not as a sum") (push 1)
(assert (not (= (bvnot a) (bvsub (bvneg one) a))))
(check-sat) (pop 1)

; ---- The bits that a value may have ----

(echo "possible bits of a range") (push 1)
(assert (not (=> (is_below a (pow2 k)) (is_within a (bvsub (pow2 k) one)))))
(check-sat) (pop 1)

(echo "possible bits of a multiple") (push 1)
(assert (not (=> (= (remainder a k) zero) (is_within a (bvneg (pow2 k))))))
(check-sat) (pop 1)

(echo "possible bits of a term") (push 1)
(assert (not (=> (is_within a c) (is_within (times a k) (times c k)))))
(check-sat) (pop 1)

(echo "possible bits of a sum") (push 1)
(assert (not (=> (and (is_within a c) (is_within b d) (= (bvand c d) zero))
    (is_within (bvadd a b) (bvor c d)))))
(check-sat) (pop 1)

(echo "possible bits of an operation") (push 1)
(assert (not (=> (and (is_within a c) (is_within b d))
    (and (is_within (bvand a b) (bvand c d)) (is_within (bvor a b) (bvor c d))
         (is_within (bvxor a b) (bvor c d))))))
(check-sat) (pop 1)

; ---- The rules ----

(echo "bits_repeat") (push 1)
(assert (not (and (= (bvand (bvand a b) (bvand c a)) (bvand a b c)) (= (bvor (bvor a b) (bvor c a)) (bvor a b c))
    (= (bvxor (bvxor a b) (bvxor c a)) (bvxor b c)))))
(check-sat) (pop 1)

(echo "bits_disjoint, by complement") (push 1)
(assert (not (=> (= (bvadd a b) (bvneg one)) (= (bvand a b) zero))))
(check-sat) (pop 1)

(echo "bits_disjoint, by possible bits") (push 1)
(assert (not (=> (and (is_within a c) (is_within b d) (= (bvand c d) zero)) (= (bvand a b) zero))))
(check-sat) (pop 1)

(echo "bits_disjoint, by a power of two") (push 1)
(assert (not (=> (and (= (remainder a k) zero) (is_below b (pow2 k))) (= (bvand a b) zero))))
(check-sat) (pop 1)

(echo "bits_mask, low bits") (push 1)
(assert (not (= (bvand a (bvsub (pow2 k) one)) (remainder a k))))
(check-sat) (pop 1)

(echo "bits_mask, high bits") (push 1)
(assert (not (= (bvand a (bvneg (pow2 k))) (times (quotient a k) k))))
(check-sat) (pop 1)

(echo "bits_mask, a field") (push 1)
(assert (not (=> (bvsle j k)
    (= (bvand a (bvsub (pow2 k) (pow2 j))) (times (remainder (quotient a j) (bvsub k j)) j)))))
(check-sat) (pop 1)

(echo "bits_mask, by possible bits") (push 1)
(assert (not (=> (is_within a c) (and (= (bvand a b) (bvand a (bvand c b))) (=> (is_within c b) (= (bvand a b) a))))))
(check-sat) (pop 1)

(echo "bits_cut, quotient of and") (push 1)
(assert (not (= (quotient (bvand a b) k) (bvand (quotient a k) (quotient b k)))))
(check-sat) (pop 1)

(echo "bits_cut, quotient of or") (push 1)
(assert (not (= (quotient (bvor a b) k) (bvor (quotient a k) (quotient b k)))))
(check-sat) (pop 1)

(echo "bits_cut, quotient of xor") (push 1)
(assert (not (= (quotient (bvxor a b) k) (bvxor (quotient a k) (quotient b k)))))
(check-sat) (pop 1)

(echo "bits_cut, remainder of and") (push 1)
(assert (not (= (remainder (bvand a b) k) (bvand (remainder a k) (remainder b k)))))
(check-sat) (pop 1)

(echo "bits_cut, remainder of or") (push 1)
(assert (not (= (remainder (bvor a b) k) (bvor (remainder a k) (remainder b k)))))
(check-sat) (pop 1)

(echo "bits_cut, remainder of xor") (push 1)
(assert (not (= (remainder (bvxor a b) k) (bvxor (remainder a k) (remainder b k)))))
(check-sat) (pop 1)

(echo "bits_high, and") (push 1)
(assert (not (=> (and (is_below b (pow2 k)) (= (remainder c k) zero)) (= (bvand (bvadd c a) b) (bvand a b)))))
(check-sat) (pop 1)

(echo "bits_high, or") (push 1)
(assert (not (=> (and (is_below b (pow2 k)) (= (remainder c k) zero)) (= (bvor (bvadd c a) b) (bvadd c (bvor a b))))))
(check-sat) (pop 1)

(echo "bits_high, xor") (push 1)
(assert (not (=> (and (is_below b (pow2 k)) (= (remainder c k) zero)) (= (bvxor (bvadd c a) b) (bvadd c (bvxor a b))))))
(check-sat) (pop 1)

(echo "pow2_of_sum") (push 1)
(assert (not (=> (bvslt (bvadd j k) width) (= (pow2 (bvadd j k)) (times (pow2 j) k)))))
(check-sat) (pop 1)

(echo "log2_of_pow2") (push 1)
(assert (not (=> (bvslt (bvadd j k) width) (has_log2 (times (pow2 j) k) (bvadd j k)))))
(check-sat) (pop 1)

(echo "next_of_pow2") (push 1)
(assert (not (=> (has_next (pow2 j) k) (= j k))))
(check-sat) (pop 1)

; ---- The laws ----

(echo "and with a natural number") (push 1)
(assert (not (=> (is_natural a) (and (is_natural (bvand a b)) (bvsle (bvand a b) a)))))
(check-sat) (pop 1)

(echo "and with a negative number") (push 1)
(assert (not (=> (bvslt b zero) (and (bvsle (bvand a b) a) (bvsgt (bvand a b) (bvadd a b))))))
(check-sat) (pop 1)

(echo "and of equals") (push 1)
(assert (not (and (=> (= a b) (= (bvand a b) a)) (=> (= (twice (bvand a b)) (bvadd a b)) (= a b)))))
(check-sat) (pop 1)

(echo "and in digits") (push 1)
(assert (not (let ((x (remainder (quotient a k) one)) (y (remainder (quotient b k) one)))
    (= (remainder (quotient (bvand a b) k) one) (ite (bvslt x y) x y)))))
(check-sat) (pop 1)

(echo "a later power is a multiple") (push 1)
(assert (not (=> (bvsge (pow2 j) (pow2 k)) (and (= (remainder (pow2 j) k) zero) (bvsge j k)))))
(check-sat) (pop 1)

(echo "powers are a factor of 2 apart") (push 1)
(assert (not (=> (or (bvslt (pow2 j) (pow2 k)) (bvslt j k)) (bvsle (twice (pow2 j)) (pow2 k)))))
(check-sat) (pop 1)

(echo "pow2 rises") (push 1)
(assert (not (and (bvsgt (pow2 k) k) (=> (bvsle j k) (bvsle (pow2 j) (pow2 k))))))
(check-sat) (pop 1)

(echo "next_pow2 rises") (push 1)
(assert (not (=> (and (has_next a j) (has_next b k) (bvsle a b)) (bvsle (pow2 j) (pow2 k)))))
(check-sat) (pop 1)

(echo "next_pow2 by cases") (push 1)
(assert (not (= (has_next a k) (and (bvsle a (pow2 k)) (or (= (pow2 k) one) (bvslt (pow2 k) (twice a)))))))
(check-sat) (pop 1)

(echo "log2 between powers") (push 1)
(assert (not (=> (has_log2 a k) (and (bvsle (pow2 k) a) (bvslt a (twice (pow2 k)))))))
(check-sat) (pop 1)

; ---- Near misses, which show that the premises above leave room for a counterexample ----

(echo "false: disjoint up to the power itself") (push 1)
(assert (not (=> (and (= (remainder a k) zero) (is_natural b) (bvsle b (pow2 k))) (= (bvand a b) zero))))
(check-sat) (pop 1)

(echo "false: and lowers any number") (push 1)
(assert (not (bvsle (bvand a b) a)))
(check-sat) (pop 1)
