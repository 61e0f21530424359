; Division by a reciprocal, as src/compiler/plan/values.c plans it, for every width at once. Each obligation is
; `unsat`, but for those whose name starts with "false", which are `sat`.
;
; `top` stands for 2**(bits - 1), `next` for NextPow2(d), and `m` for top + Reciprocal(d, bits - 1).
; A product of two factors whose signs are given is asserted as a hint.
(set-logic QF_NIA)
(declare-const top Int) (declare-const next Int) (declare-const d Int) (declare-const m Int)
(declare-const n Int) (declare-const q Int) (declare-const r Int) (declare-const excess Int)
(assert (and (<= 1 d) (< d top) (<= d next) (< next (* 2 d))))
(assert (and (= (* m d) (+ (* top next) excess)) (<= 0 excess) (< excess d)))
(assert (and (<= 0 n) (= n (+ (* q d) r)) (<= 0 r) (< r d)))

; The shift gives q exactly if `rest` lies in 0 .. top*next - 1. The first two steps are lemmas for the third.
(define-fun rest () Int (- (* n m) (* q top next)))
(define-fun is_expanded () Bool (= (* d rest) (+ (* r top next) (* n excess))))
(define-fun is_error_small () Bool (< (* n excess) (* top next)))

(echo "the rest, expanded") (push 1)
(assert (not is_expanded))
(check-sat) (pop 1)

(echo "the error is small") (push 1)
(assert (and (< n top) (<= 0 (* (- top n) excess)) (< 0 (* top (- next excess))) (not is_error_small)))
(check-sat) (pop 1)

(echo "the shift gives the quotient") (push 1)
(declare-const whole Int) (declare-const error Int) (declare-const left Int)
(assert (and (= (* d left) (+ (* r whole) error)) (<= 0 error) (< error whole)))
(assert (not (and (<= 0 left) (< left whole))))
(check-sat) (pop 1)

; That is top <= m < 2*top, multiplied by d.
(echo "the multiplier fits in the type") (push 1)
(assert (and (<= 0 (* top (- next d))) (<= 0 (* top (- (* 2 d) next 1)))))
(assert (or (< (* (- m top) d) 0) (>= (* (- m (* 2 top)) d) 0)))
(check-sat) (pop 1)

(echo "false for a dividend outside the type") (push 1)
(assert (and (= top 8) (= next 8) (= d 7) (>= rest (* top next))))
(check-sat) (pop 1)
