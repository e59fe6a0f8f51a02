(** The axioms of rsvm_sym/kernel/axioms/numbers.py. *)

From Rsvm Require Import Operators.
From Rsvm Require Statements.

Lemma absolute_value : Statements.absolute_value.
Proof. intros a. split_Rabs; lra. Qed.

Lemma maximum_of_two : Statements.maximum_of_two.
Proof. intros a b. by_maxima; lra. Qed.

Lemma definition_by_cases : Statements.definition_by_cases.
Proof. intros a b c. by_cases; tauto. Qed.

Lemma reciprocal : Statements.reciprocal.
Proof. intros a. rewrite power_minus_one. destruct (Req_dec a 0); [now left|right; now field]. Qed.

Lemma tangent_of_exp : Statements.tangent_of_exp.
Proof. exact exp_ineq1_le. Qed.

Lemma tangents_of_log : Statements.tangents_of_log.
Proof.
  intros a Ha. pose proof (ln_tangent a Ha). pose proof (ln_tangent _ (Rinv_0_lt_compat a Ha)).
  rewrite log_is_ln, ln_Rinv in * by easy. assert (a * / a = 1) by (field; lra). nra.
Qed.

(** A function that falls until c, and rises after it, is least there. *)
Lemma least_at f f' c x :
  (forall t, Rmin c x <= t <= Rmax c x -> derivable_pt_lim f t (f' t) /\ 0 <= f' t * (t - c)) ->
  f c <= f x.
Proof.
  intros H. destruct (Rtotal_order c x) as [L|[->|L]]; [|lra|].
  - rewrite Rmin_left, Rmax_right in H by lra.
    destruct (MVT_cor2 f f' c x L) as [t [E T]]; [intros; now apply H|].
    destruct (H t) as [_ S]; [lra|]. assert (0 <= f' t) by nra. nra.
  - rewrite Rmin_right, Rmax_left in H by lra.
    destruct (MVT_cor2 f f' x c L) as [t [E T]]; [intros; now apply H|].
    destruct (H t) as [_ S]; [lra|]. assert (f' t <= 0) by nra. nra.
Qed.

Lemma same_slope f t l l' : derivable_pt_lim f t l -> l = l' -> derivable_pt_lim f t l'.
Proof. now intros H <-. Qed.

Ltac differentiate :=
  repeat first
    [ apply derivable_pt_lim_const | apply derivable_pt_lim_id | apply derivable_pt_lim_exp
    | apply derivable_pt_lim_ln | apply derivable_pt_lim_minus | apply derivable_pt_lim_plus
    | apply derivable_pt_lim_div | apply derivable_pt_lim_mult ].

Lemma series_of_exp : Statements.series_of_exp.
Proof.
  intros a. pose proof (exp_pos a) as P.
  assert (H : 0 - (6 + 6 * 0 + 3 * 0 * 0 + 0 * 0 * 0) / exp 0
    <= 0 - (6 + 6 * a + 3 * a * a + a * a * a) / exp a).
  { apply (least_at (fun t => 0 - (6 + 6 * t + 3 * t * t + t * t * t) / exp t)
      (fun t => t * t * t / exp t)).
    intros t _. pose proof (exp_pos t) as Q. split.
    - eapply same_slope; [differentiate; lra|]. cbv beta. unfold Rsqr. field. lra.
    - pose proof (Rinv_0_lt_compat _ Q). assert (0 <= (t * t) * (t * t)) by nra. nra. }
  rewrite exp_0 in H. assert (exp a * / exp a = 1) by (field; lra).
  set (p := 6 + 6 * a + 3 * a * a + a * a * a) in *. assert (p / exp a <= 6) by lra.
  replace p with (p / exp a * exp a) by (field; lra). nra.
Qed.

Lemma rational_bound_of_log : Statements.rational_bound_of_log.
Proof.
  intros a Ha. rewrite log_is_ln by easy.
  assert (H : (1 - 1) * (1 + 5) / (4 * 1 + 2) - ln 1 <= (a - 1) * (a + 5) / (4 * a + 2) - ln a).
  { apply (least_at (fun t => (t - 1) * (t + 5) / (4 * t + 2) - ln t)
      (fun t => (t - 1) * (t - 1) * (t - 1) / (t * ((2 * t + 1) * (2 * t + 1))))).
    intros t [T _]. assert (0 < t) by (revert T; apply Rmin_case; lra). split.
    - eapply same_slope; [differentiate; cbv beta; lra|]. cbv beta. unfold Rsqr. field. lra.
    - assert (0 < / (t * ((2 * t + 1) * (2 * t + 1)))) by (apply Rinv_0_lt_compat; nra).
      assert (0 <= ((t - 1) * (t - 1)) * ((t - 1) * (t - 1))) by apply Rle_0_sqr. nra. }
  rewrite ln_1 in H. set (q := (a - 1) * (a + 5) / (4 * a + 2)) in *.
  assert (q * (4 * a + 2) = (a - 1) * (a + 5)) by (unfold q; field; lra).
  assert (ln a <= q) by lra. nra.
Qed.

Lemma power_by_exp : Statements.power_by_exp.
Proof.
  intros a b Ha. rewrite log_is_ln by easy. unfold raise, choice.
  destruct (_ : {a = 0} + {_}); [lra|]. now rewrite Rabs_pos_eq by lra.
Qed.

Lemma simple_powers : Statements.simple_powers.
Proof.
  intros a b. rewrite raise_is_power. repeat split.
  - intros ->. apply power_1, Rabs_pos.
  - intros [->| ->]; [apply power_0|apply power_of_1].
  - intros ->. rewrite Rabs_R0. destruct (Req_dec b 0); auto using power_of_0.
  - destruct (Req_dec a 0); auto using power_pos, Rabs_pos_lt.
Qed.

Lemma next_power : Statements.next_power.
Proof.
  intros a b Hb. rewrite !raise_is_power, power_pred by (apply Rabs_pos || lra). do 2 f_equal. ring.
Qed.

Lemma sizes_are_whole : Statements.sizes_are_whole.
Proof.
  intros n. unfold size. assert (Zpos n = 1 \/ Zpos n = 2 \/ Zpos n = 3 \/ 4 <= Zpos n)%Z by lia.
  intuition auto using IZR_le, f_equal.
Qed.

Lemma index_in_range : Statements.index_in_range.
Proof.
  intros n [k Hk]. unfold position, size. simpl. rewrite INR_IZR_INZ, <- plus_IZR. apply IZR_le.
  lia.
Qed.
