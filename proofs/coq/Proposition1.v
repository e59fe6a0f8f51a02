(** Proposition 1 of Katsumata and Takeda, "Robust Cost Sensitive Support Vector Machine".
    Problems carry the paper's equation numbers. *)

From Rsvm Require Export Svm.

Section Proposition1.
Variable D : dataset.
Local Notation m := (m D).
Local Notation n := (n D).

(** The point tau (w, b), with the slacks zeta'_i = max (0, 1 - tau y_i f_i). *)
Definition mapped (tau : R) (z : point) : point :=
  {| w := scale tau (w z); b := tau * b z; zeta := fun i => Rmax 0 (1 - tau * margin D z i) |}.

(** C'_i = alpha_i if size_i < largest and 1 - tau y_i f_i >= 0, and otherwise C'_i = C_i. *)
Definition mapped_costs (size : nat -> R) (largest tau : R) (z : point)
  (alpha C : nat -> R) i : R :=
  if Rlt_dec (size i) largest then if Rle_dec 0 (1 - tau * margin D z i) then alpha i else C i
  else C i.

(** The argument itself, for homogeneous penalties G_i whose values at w are at most M, and equal
    to M at the samples of the largest size. *)
Lemma transfer r G C z alpha size largest M r' :
  (each i < m, homogeneous (G i)) -> kkt D r G C z alpha ->
  0 <= M -> (each i < m, G i (w z) <= M /\ (~ size i < largest -> G i (w z) = M)) ->
  let tau := 1 / (1 + M) in
  let C' := mapped_costs size largest tau z alpha C in
  (forall v, r' v = perspective tau r v + sum m (fun i => alpha i * G i v)) ->
  kkt D r' (fun _ _ => 0) C' (mapped tau z) alpha /\
  optimal (plain_svm D r' C') (mapped tau z) /\
  objective D r' C' (mapped tau z) = tau * objective D r C z + (1 - tau) * sum m alpha.
Proof.
  intros HG K HM Size tau C' Er.
  assert (Tau : tau * (1 + M) = 1) by (unfold tau; field; lra). assert (Pos : 0 < tau) by nra.
  assert (Margin : forall i, margin D (mapped tau z) i = tau * margin D z i)
    by apply (margin_scaled D tau z).
  assert (Hom : homogeneous (fun v => sum m (fun i => alpha i * G i v))).
  { intros t v Ht. termwise. intros. rewrite HG by easy. ring. }
  assert (Zero : sum m (fun i => alpha i * 0) = 0) by (apply sum_zero; intros; ring).
  assert (K' : kkt D r' (fun _ _ => 0) C' (mapped tau z) alpha).
  { destruct K as [F A SA SB Sb Sw]. unfold violation in SA.
    split; [intros i Hi; destruct (F i Hi), (A i Hi), (Size i Hi) as [Le Eq];
            specialize (SA i Hi); specialize (SB i Hi);
            unfold violation, C', mapped_costs; rewrite ?Margin; simpl; unfold Rmax ..|easy|].
    - destruct Rle_dec; lra.
    - destruct Rlt_dec; [destruct Rle_dec|]; lra.
    - destruct Rle_dec; [lra|]. assert (1 + M < margin D z i) by nra.
      replace (alpha i) with 0 by nra. ring.
    - destruct Rle_dec; [|ring]. destruct Rlt_dec as [|Large]; [ring|]. specialize (Eq Large).
      apply Rmult_integral in SB as [->|SB]; [ring|]. apply Rmult_eq_0_compat_l. nra.
    - apply (subgradient_perspective _ tau) in Sw; auto. revert Sw. apply subgradient_ext.
      intros. rewrite Er, Zero. ring. }
  split; [easy|]. split.
  - rewrite (same_optimal _ _ _ (plain_counterpart D _ _)). apply (kkt_optimal _ _ _ _ _ _ K').
  - apply kkt_value in K, K'. simpl in K, K'.
    rewrite K, K', Zero, Er, perspective_at, Hom, dot_scale_r by easy. ring.
Qed.

(** * The paper's problems *)

Definition problem_3 r (q : exponent) (gamma C : nat -> R) : problem :=
  robust_svm D r (fun i => ball n q (gamma i)) C.

Definition problem_4 r' (R0 : R) (p : exponent) (C' : nat -> R) : problem :=
  plain_svm D (fun v => r' v + R0 * norm n p v) C'.

Definition problem_5 r (p : exponent) (gamma C : nat -> R) : problem :=
  penalised_svm D r (fun i v => gamma i * norm n p v) C.

(** The KKT conditions (I) of (5), and (II) of (4). *)
Definition kkt_I r p (gamma C : nat -> R) := kkt D r (fun i v => gamma i * norm n p v) C.
Definition kkt_II r' R0 p C' := kkt D (fun v => r' v + R0 * norm n p v) (fun _ _ => 0) C'.

(** The paper's regulariser: the sum over k < l of eta_k ||w||_(p_k)^(d_k). *)
Definition norm_powers (l : nat) (eta : nat -> R) (p : nat -> exponent) (d : nat -> R) (v : vec) :=
  sum l (fun k => eta k * power (norm n (p k) v) (d k)).

Lemma norm_powers_convex l eta p d :
  (each k < l, 0 <= eta k /\ valid (p k) /\ 1 <= d k) -> convex (norm_powers l eta p d).
Proof.
  intros H. apply (convex_weighted_sum l eta (fun k v => power (norm n (p k) v) (d k)));
    intros k Hk; destruct (H k Hk) as (? & ? & ?); [easy|].
  apply (convex_power (norm n (p k))); auto using norm_convex, norm_nonneg.
Qed.

(** Here the power 1 - d_k arises. *)
Lemma norm_powers_perspective l eta p d tau :
  0 < tau -> (each k < l, valid (p k)) ->
  perspective tau (norm_powers l eta p d) =
    norm_powers l (fun k => eta k * power tau (1 - d k)) p d.
Proof.
  intros Ht Hp. apply FunctionalExtensionality.functional_extensionality. intros v.
  pose proof (Rinv_0_lt_compat _ Ht). unfold perspective, norm_powers. termwise. intros k Hk.
  rewrite norm_homogeneous, power_of_product by auto using norm_nonneg, Rlt_le.
  replace (/ tau) with (power tau (- (1))) by (rewrite power_opp, power_1; lra).
  replace (1 - d k) with (1 + - (1) * d k) by ring.
  rewrite power_of_power, power_plus, power_1 by lra. ring.
Qed.

Section Balls.
Variables (q : exponent) (gamma C : nat -> R).
Hypothesis labels : labelled D.
Hypothesis q_valid : valid q.
Hypothesis radii : each i < m, 0 <= gamma i.
Local Notation p := (dual q).

Theorem problem_3_is_5 r : same_problem (problem_3 r q gamma C) (problem_5 r p gamma C).
Proof.
  apply (robust_counterpart D r _ (fun i v => gamma i * norm n p v)); intros.
  - auto using ball_support.
  - rewrite norm_label; auto using dual_valid.
Qed.

Theorem optimal_3_iff_kkt r z :
  convex r -> optimal (problem_3 r q gamma C) z <-> exists alpha, kkt_I r p gamma C z alpha.
Proof.
  intros. rewrite (same_optimal _ _ _ (problem_3_is_5 r)).
  apply optimal_iff_kkt; [easy|]. intros.
  apply (convex_scale _ (norm n p)); auto using norm_convex, dual_valid.
Qed.

(** The map, from a point z of (3) and its multipliers alpha. *)
Definition tau (z : point) : R := 1 / (1 + maximum m gamma * norm n p (w z)).
Definition weight (alpha : nat -> R) : R := sum m (fun i => alpha i * gamma i).
Definition costs (z : point) (alpha : nat -> R) :=
  mapped_costs gamma (maximum m gamma) (tau z) z alpha C.

Lemma tau_positive z : 0 < tau z.
Proof.
  apply Rdiv_lt_0_compat; [lra|].
  pose proof (maximum_nonneg m gamma). pose proof (norm_nonneg n p (w z)). nra.
Qed.

(** For every KKT point of (5), with r'(w) = tau r(w / tau) and R = sum alpha_i gamma_i: the point
    tau (w, b) meets (II) with the same alpha and is optimal in (4), and
    v4 = tau v5 + (1 - tau) A. *)
Theorem proposition_1 r z alpha :
  kkt_I r p gamma C z alpha ->
  let r' := perspective (tau z) r in
  let P4 := problem_4 r' (weight alpha) p (costs z alpha) in
  let z' := mapped (tau z) z in
  kkt_II r' (weight alpha) p (costs z alpha) z' alpha /\ optimal P4 z' /\
  cost P4 z' = tau z * cost (problem_5 r p gamma C) z + (1 - tau z) * sum m alpha.
Proof.
  intros K. pose proof (norm_nonneg n p (w z)).
  apply (transfer r (fun i v => gamma i * norm n p v)); auto.
  - intros i Hi t v Ht. rewrite norm_homogeneous by auto using dual_valid. ring.
  - pose proof (maximum_nonneg m gamma). nra.
  - intros i Hi. pose proof (term_le_maximum m gamma i Hi). split; [nra|]. intros. f_equal. lra.
  - intros. f_equal. unfold weight. termwise. intros. ring.
Qed.

(** The data of (4) have the signs that make it a convex problem. *)
Theorem proposition_1_signs r z alpha :
  kkt_I r p gamma C z alpha -> 0 <= weight alpha /\ each i < m, 0 <= costs z alpha i.
Proof.
  intros K. pose proof (dual_feasibility _ _ _ _ _ _ K) as A. split.
  - apply sum_nonneg. intros. apply Rmult_le_pos; [now apply A|auto].
  - intros i Hi. specialize (A i Hi). unfold costs, mapped_costs.
    destruct Rlt_dec; [destruct Rle_dec|]; lra.
Qed.

(** From an optimum of (3) alone, for any convex regulariser. *)
Theorem proposition_1_convex r z :
  convex r -> optimal (problem_3 r q gamma C) z ->
  exists alpha, kkt_I r p gamma C z alpha /\
    let P4 := problem_4 (perspective (tau z) r) (weight alpha) p (costs z alpha) in
    optimal P4 (mapped (tau z) z) /\
    cost P4 (mapped (tau z) z) = tau z * cost (problem_3 r q gamma C) z + (1 - tau z) * sum m alpha.
Proof.
  intros Hr O. apply optimal_3_iff_kkt in O as [alpha K]; [|easy].
  exists alpha. split; [easy|]. now apply proposition_1.
Qed.

(** The paper's statement, with eta'_k = eta_k tau^(1 - d_k) where it prints 2 - d_k. *)
Theorem proposition_1_norm_powers l eta pk d z :
  (each k < l, 0 <= eta k /\ valid (pk k) /\ 1 <= d k) ->
  let r := norm_powers l eta pk d in
  let r' := norm_powers l (fun k => eta k * power (tau z) (1 - d k)) pk d in
  optimal (problem_3 r q gamma C) z ->
  (exists alpha, kkt_I r p gamma C z alpha) /\
  forall alpha, kkt_I r p gamma C z alpha ->
    let P4 := problem_4 r' (weight alpha) p (costs z alpha) in
    optimal P4 (mapped (tau z) z) /\
    cost P4 (mapped (tau z) z) = tau z * cost (problem_3 r q gamma C) z + (1 - tau z) * sum m alpha.
Proof.
  intros H r r' O. split; [apply optimal_3_iff_kkt; [now apply norm_powers_convex|easy]|].
  intros alpha K. unfold r'. rewrite <- norm_powers_perspective; [|apply tau_positive|apply H].
  now apply proposition_1.
Qed.

End Balls.

(** * Beyond the paper: any uncertainty sets U_i with support functions s_i

    g_i(w) is the supremum of - y_i w . d over U_i, and sum alpha_i g_i replaces R ||.||_p. *)
Theorem proposition_1_any_sets r U s C z :
  convex r -> (each i < m, support_function n (U i) (s i)) ->
  optimal (robust_svm D r U C) z ->
  let g := fun i v => s i (scale (- y D i) v) in
  let M := maximum m (fun i => g i (w z)) in
  let t := 1 / (1 + M) in
  (exists alpha, kkt D r g C z alpha) /\
  forall alpha, kkt D r g C z alpha ->
    let P4 := plain_svm D (fun v => perspective t r v + sum m (fun i => alpha i * g i v))
                (mapped_costs (fun i => g i (w z)) M t z alpha C) in
    optimal P4 (mapped t z) /\
    cost P4 (mapped t z) = t * cost (robust_svm D r U C) z + (1 - t) * sum m alpha.
Proof.
  intros Hr S O g M t. split.
  - rewrite (same_optimal _ _ _ (robust_counterpart D r U s g C S (fun _ _ _ => eq_refl))) in O.
    apply optimal_iff_kkt; auto. intros i Hi a u v Ha. unfold g.
    eapply Rle_trans; [|now apply (support_convex _ _ _ (S i Hi))].
    right. f_equal. apply vec_ext. intros. unfold mix, mix_vec, add, scale. ring.
  - intros alpha K. apply (transfer r g); auto.
    + intros i Hi a v Ha. unfold g. rewrite <- (support_homogeneous _ _ _ (S i Hi)) by easy.
      f_equal. apply vec_ext. intros. unfold scale. ring.
    + apply maximum_nonneg.
    + intros i Hi. pose proof (term_le_maximum m (fun i => g i (w z)) i Hi : g i (w z) <= M). lra.
Qed.

End Proposition1.
