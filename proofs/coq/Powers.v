(** Real powers of nonnegative numbers. *)

From Rsvm Require Export Sums.

(** x to the power d. The library's [Rpower] is 1 at x = 0, so that case is set here:
    0^0 = 1, and otherwise 0^d = 0. *)
Definition power (x d : R) : R :=
  if Rlt_dec 0 x then Rpower x d else if Req_EM_T d 0 then 1 else 0.

Lemma power_Rpower x d : 0 < x -> power x d = Rpower x d.
Proof. unfold power. now destruct Rlt_dec. Qed.

Lemma power_of_0 d : d <> 0 -> power 0 d = 0.
Proof. unfold power. destruct Rlt_dec; [lra|now destruct Req_EM_T]. Qed.

Lemma power_pos x d : 0 < x -> 0 < power x d.
Proof. intros. rewrite power_Rpower by easy. apply exp_pos. Qed.

Lemma power_nonneg x d : 0 <= power x d.
Proof. unfold power. destruct Rlt_dec; [left; apply exp_pos|destruct Req_EM_T; lra]. Qed.

Lemma power_0 x : power x 0 = 1.
Proof. unfold power. destruct Rlt_dec; [now apply Rpower_O|now destruct Req_EM_T]. Qed.

Lemma power_1 x : 0 <= x -> power x 1 = x.
Proof. intros [H| <-]; [now rewrite power_Rpower, Rpower_1|apply power_of_0; lra]. Qed.

Lemma power_of_1 d : power 1 d = 1.
Proof. rewrite power_Rpower by lra. unfold Rpower. now rewrite ln_1, Rmult_0_r, exp_0. Qed.

(** * Power laws *)

Lemma power_plus x a b : 0 < x -> power x (a + b) = power x a * power x b.
Proof. intros. rewrite !power_Rpower by easy. apply Rpower_plus. Qed.

Lemma power_opp x a : 0 < x -> power x (- a) = / power x a.
Proof. intros. rewrite !power_Rpower by easy. apply Rpower_Ropp. Qed.

Lemma power_of_product x y d : 0 <= x -> 0 <= y -> power (x * y) d = power x d * power y d.
Proof.
  destruct (Req_dec d 0) as [->|]; [rewrite !power_0; lra|].
  intros [Hx| <-]; [|rewrite Rmult_0_l, power_of_0; lra].
  intros [Hy| <-]; [|rewrite Rmult_0_r, power_of_0; lra].
  rewrite !power_Rpower by nra. now rewrite Rpower_mult_distr.
Qed.

Lemma power_of_power x a b : 0 <= x -> power (power x a) b = power x (a * b).
Proof.
  destruct (Req_dec a 0) as [->|]; [now rewrite Rmult_0_l, power_0, power_of_1|].
  destruct (Req_dec b 0) as [->|]; [now rewrite Rmult_0_r, !power_0|].
  intros [Hx| <-]; [|rewrite !power_of_0; auto].
  rewrite power_Rpower by now apply power_pos. rewrite !power_Rpower by easy. apply Rpower_mult.
Qed.

Lemma power_pred x d : 0 <= x -> d <> 0 -> power x d = x * power x (d - 1).
Proof.
  intros [Hx| <-] Hd; [|rewrite power_of_0; lra].
  replace d with (1 + (d - 1)) at 1 by ring. rewrite power_plus, power_1; lra.
Qed.

Lemma power_nat x k : 0 <= x -> power x (INR k) = x ^ k.
Proof.
  intros [Hx| <-]; [now rewrite power_Rpower, Rpower_pow|].
  destruct k; [apply power_0|]. rewrite power_of_0 by now apply not_0_INR. simpl. ring.
Qed.

Lemma power_2 x : 0 <= x -> power x 2 = x ^ 2.
Proof. exact (power_nat x 2). Qed.

Lemma power_half x : 0 <= x -> power x (/ 2) = sqrt x.
Proof.
  intros [Hx| <-]; [now rewrite power_Rpower, Rpower_sqrt|rewrite sqrt_0, power_of_0; lra].
Qed.

Lemma power_eq_0 x d : 0 <= x -> power x d = 0 -> x = 0.
Proof. intros [Hx|] ?; [|easy]. pose proof (power_pos x d Hx). lra. Qed.

Lemma power_le x y d : 0 < d -> 0 <= x <= y -> power x d <= power y d.
Proof.
  intros Hd [[Hx| <-] Hy]; [|rewrite power_of_0 by lra; apply power_nonneg].
  rewrite !power_Rpower by lra. apply Rle_Rpower_l; lra.
Qed.

(** * Inequalities *)

Lemma bernoulli x d : 0 <= x -> 1 <= d -> 1 + d * (x - 1) <= power x d.
Proof.
  intros [Hx| <-] Hd; [|rewrite power_of_0; lra].
  rewrite power_pred, power_Rpower by lra. unfold Rpower.
  pose proof (exp_ineq1_le ((d - 1) * ln x)) as Hexp.
  pose proof (exp_ineq1_le (- ln x)) as Hln. rewrite exp_Ropp, exp_ln in Hln by easy.
  assert (x * / x = 1) by (field; lra).
  assert (x - 1 <= x * ln x) by nra.
  assert (x * (1 + (d - 1) * ln x) <= x * exp ((d - 1) * ln x)) by nra. nra.
Qed.

(** A power d >= 1 lies above its tangent at a. *)
Lemma power_tangent a x d :
  0 <= a -> 0 <= x -> 1 <= d -> power a d + d * power a (d - 1) * (x - a) <= power x d.
Proof.
  intros [Ha| <-] Hx Hd.
  - assert (Hr : 0 <= x / a) by (apply Rle_mult_inv_pos; easy).
    replace x with (a * (x / a)) by (field; lra). rewrite power_of_product by lra.
    pose proof (Rmult_le_compat_l _ _ _ (power_nonneg a d) (bernoulli _ d Hr Hd)) as H.
    rewrite (power_pred a d) in * by lra. lra.
  - destruct Hd as [Hd| <-].
    + rewrite !power_of_0 by lra. pose proof (power_nonneg x d). lra.
    + replace (1 - 1) with 0 by ring. rewrite power_0, !power_1; lra.
Qed.

Lemma young a b p q :
  0 <= a -> 0 <= b -> 1 < p -> q = p / (p - 1) -> a * b <= / p * power a p + / q * power b q.
Proof.
  intros Ha Hb Hp Hq. assert (0 < q) by (subst; apply Rdiv_lt_0_compat; lra).
  pose proof (power_tangent (power b (q - 1)) a p (power_nonneg _ _) Ha ltac:(lra)) as T.
  rewrite !power_of_power in T by easy.
  replace ((q - 1) * p) with q in T by (subst; field; lra).
  replace ((q - 1) * (p - 1)) with 1 in T by (subst; field; lra).
  rewrite power_1 in T by easy.
  apply Rmult_le_reg_l with p; [lra|].
  replace (p * (/ p * power a p + / q * power b q)) with (power a p + (p - 1) * power b q)
    by (subst; field; lra).
  rewrite (power_pred b q) in * by lra. lra.
Qed.
