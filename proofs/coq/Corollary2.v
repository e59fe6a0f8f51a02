(** Corollary 2 of Katsumata and Takeda: maps between each two of (10), (11) and (12).
    The paper prints no maps. A = sum alpha_i and L = sum zeta_i, at the source's optimum. *)

From Rsvm Require Export Rescaling.

Section Corollary2.
Variable D : dataset.
Hypothesis labels : labelled D.
Local Notation m := (m D).
Local Notation n := (n D).
Local Notation norm1 := (norm n (Finite 1)).
Local Notation norm2 := (norm n (Finite 2)).

Definition problem_10 gamma gamma' :=
  robust_svm D (fun _ => 0)
    (fun _ => set_sum (ball n (Finite 2) gamma) (ball n Infinity gamma')) ones.
Definition problem_11 C gamma' :=
  robust_svm D (fun v => C * norm2 v ^ 2) (fun _ => ball n Infinity gamma') ones.
Definition problem_12 lambda1 lambda2 :=
  plain_svm D (fun v => lambda2 / 2 * norm2 v ^ 2 + lambda1 * norm1 v) ones.

Definition kkt_10 gamma gamma' :=
  kkt D (fun _ => 0) (fun _ v => gamma * norm2 v + gamma' * norm1 v) ones.
Definition kkt_11 C gamma' :=
  kkt D (fun v => C * norm2 v ^ 2) (fun _ v => gamma' * norm1 v) ones.
Definition kkt_12 lambda1 lambda2 :=
  kkt D (fun v => lambda2 / 2 * norm2 v ^ 2 + lambda1 * norm1 v) (fun _ _ => 0) ones.

Lemma valid_1 : valid (Finite 1). Proof. simpl. lra. Qed.
Lemma valid_2 : valid (Finite 2). Proof. simpl. lra. Qed.

Local Notation form := (two_norms D (Finite 2) (Finite 1)).

Lemma form_10 {gamma gamma'} : 0 <= gamma -> 0 <= gamma' ->
  form (fun _ => 0) (fun _ v => gamma * norm2 v + gamma' * norm1 v) 0 0 0 gamma gamma'.
Proof. split; intros; lra. Qed.

Lemma form_11 {C gamma'} : 0 <= C -> 0 <= gamma' ->
  form (fun v => C * norm2 v ^ 2) (fun _ v => gamma' * norm1 v) C 0 0 0 gamma'.
Proof. split; intros; lra. Qed.

Lemma form_12 {lambda1 lambda2} : 0 <= lambda1 -> 0 <= lambda2 ->
  form (fun v => lambda2 / 2 * norm2 v ^ 2 + lambda1 * norm1 v) (fun _ _ => 0)
    (lambda2 / 2) 0 lambda1 0 0.
Proof. split; intros; lra. Qed.

(** * The optima of each problem are exactly its KKT points *)

Theorem optimal_10_iff_kkt gamma gamma' z : 0 <= gamma -> 0 <= gamma' ->
  optimal (problem_10 gamma gamma') z <-> exists alpha, kkt_10 gamma gamma' z alpha.
Proof.
  intros Hg Hg'. unfold kkt_10.
  rewrite <- (two_norms_optimal D _ _ valid_2 valid_1 (form_10 Hg Hg')).
  apply same_optimal, (robust_counterpart D _ _ (fun _ v => gamma * norm2 v + gamma' * norm1 v));
    intros.
  - apply set_sum_support; [|now apply (ball_support n Infinity)].
    pose proof (ball_support n _ gamma valid_2 Hg) as Ball. now rewrite dual_2 in Ball.
  - rewrite !norm_label; auto using valid_1, valid_2.
Qed.

Theorem optimal_11_iff_kkt C gamma' z : 0 <= C -> 0 <= gamma' ->
  optimal (problem_11 C gamma') z <-> exists alpha, kkt_11 C gamma' z alpha.
Proof.
  intros HC Hg'. unfold kkt_11.
  rewrite <- (two_norms_optimal D _ _ valid_2 valid_1 (form_11 HC Hg')).
  apply same_optimal, (robust_counterpart D _ _ (fun _ v => gamma' * norm1 v)); intros.
  - now apply (ball_support n Infinity).
  - rewrite norm_label; auto using valid_1.
Qed.

Theorem optimal_12_iff_kkt lambda1 lambda2 z : 0 <= lambda1 -> 0 <= lambda2 ->
  optimal (problem_12 lambda1 lambda2) z <-> exists alpha, kkt_12 lambda1 lambda2 z alpha.
Proof.
  intros H1 H2. unfold kkt_12.
  rewrite <- (two_norms_optimal D _ _ valid_2 valid_1 (form_12 H1 H2)).
  apply same_optimal, plain_counterpart.
Qed.

(** * The six maps

    Each concludes that s > 0, that the target's data are nonnegative, and that s (w, b, zeta) is
    optimal in the target, with the same multipliers. *)

Definition solves_10 gamma gamma' s z alpha :=
  0 < s /\ 0 <= gamma /\ 0 <= gamma' /\
  kkt_10 gamma gamma' (scaled s z) alpha /\ optimal (problem_10 gamma gamma') (scaled s z).
Definition solves_11 C gamma' s z alpha :=
  0 < s /\ 0 <= C /\ 0 <= gamma' /\
  kkt_11 C gamma' (scaled s z) alpha /\ optimal (problem_11 C gamma') (scaled s z).
Definition solves_12 lambda1 lambda2 s z alpha :=
  0 < s /\ 0 <= lambda1 /\ 0 <= lambda2 /\
  kkt_12 lambda1 lambda2 (scaled s z) alpha /\ optimal (problem_12 lambda1 lambda2) (scaled s z).

Section Maps.
Variables (z : point) (alpha : nat -> R).
Local Notation A := (sum m alpha).
Local Notation L := (sum m (zeta z)).

(** What [rescale] asks for, from a source of the given form to a target with the given weights. *)
Let agree c lambda gamma gamma' s c2 lambda2 gamma2 gamma2' :=
  s * (1 + gamma * norm2 (w z) + gamma' * norm1 (w z))
    = 1 + s * (gamma2 * norm2 (w z) + gamma2' * norm1 (w z)) /\
  2 * c2 * (s * norm2 (w z)) + 0 + A * gamma2 = 2 * c * norm2 (w z) + 0 + A * gamma /\
  lambda2 + A * gamma2' = lambda + A * gamma'.

Section Targets.
Context {r G c lambda gamma gamma'} (Source : form r G c 0 lambda gamma gamma').
Hypothesis K : kkt D r G ones z alpha.

Lemma into_10 g g' s : 0 < s -> 0 <= g -> 0 <= g' ->
  agree c lambda gamma gamma' s 0 0 g g' -> solves_10 g g' s z alpha.
Proof.
  intros Hs H H' (E1 & E2 & E3).
  pose proof (rescale D _ _ valid_2 valid_1 s z alpha Source (form_10 H H') K Hs E1 E2 E3).
  do 4 (split; [easy|]). apply optimal_10_iff_kkt; eauto.
Qed.

Lemma into_11 C g' s : 0 < s -> 0 <= C -> 0 <= g' ->
  agree c lambda gamma gamma' s C 0 0 g' -> solves_11 C g' s z alpha.
Proof.
  intros Hs H H' (E1 & E2 & E3).
  pose proof (rescale D _ _ valid_2 valid_1 s z alpha Source (form_11 H H') K Hs E1 E2 E3).
  do 4 (split; [easy|]). apply optimal_11_iff_kkt; eauto.
Qed.

Lemma into_12 l1 l2 s : 0 < s -> 0 <= l1 -> 0 <= l2 ->
  agree c lambda gamma gamma' s (l2 / 2) l1 0 0 -> solves_12 l1 l2 s z alpha.
Proof.
  intros Hs H H' (E1 & E2 & E3).
  pose proof (rescale D _ _ valid_2 valid_1 s z alpha Source (form_12 H H') K Hs E1 E2 E3).
  do 4 (split; [easy|]). apply optimal_12_iff_kkt; eauto.
Qed.

Lemma source_facts :
  0 <= norm1 (w z) /\ 0 <= norm2 (w z) /\ 0 <= A /\ L <= A /\
  L = A - 2 * c * norm2 (w z) ^ 2 - lambda * norm1 (w z).
Proof.
  pose proof (loss_identity D _ _ valid_2 valid_1 Source _ _ K).
  pose proof (loss_le_total D _ _ valid_2 valid_1 Source _ _ K).
  pose proof (total_nonneg _ _ _ _ _ _ K). repeat split; try apply norm_nonneg; lra.
Qed.

End Targets.

Ltac side_conditions :=
  repeat split; try (field; repeat split); try apply Rdiv_lt_0_compat; try apply Rle_mult_inv_pos;
    nra.

Theorem corollary_2_10_to_11 gamma gamma' :
  0 <= gamma -> 0 <= gamma' -> kkt_10 gamma gamma' z alpha -> 0 < norm2 (w z) ->
  let s := 1 / (1 + gamma * norm2 (w z)) in
  solves_11 (A * gamma / (2 * s * norm2 (w z))) gamma' s z alpha.
Proof.
  intros H H' K W s. destruct (source_facts (form_10 H H') K) as (? & ? & ? & _).
  assert (0 < s) by (unfold s; side_conditions).
  apply (into_11 (form_10 H H') K); [side_conditions..|unfold agree, s; side_conditions].
Qed.

Theorem corollary_2_10_to_12 gamma gamma' :
  0 <= gamma -> 0 <= gamma' -> kkt_10 gamma gamma' z alpha -> 0 < norm2 (w z) ->
  let s := 1 / (1 + gamma * norm2 (w z) + gamma' * norm1 (w z)) in
  solves_12 (A * gamma') (A * gamma / (s * norm2 (w z))) s z alpha.
Proof.
  intros H H' K W s. destruct (source_facts (form_10 H H') K) as (? & ? & ? & _).
  assert (0 < s) by (unfold s; side_conditions).
  apply (into_12 (form_10 H H') K); [side_conditions..|unfold agree, s; side_conditions].
Qed.

Theorem corollary_2_11_to_12 C gamma' :
  0 <= C -> 0 <= gamma' -> kkt_11 C gamma' z alpha ->
  let s := 1 / (1 + gamma' * norm1 (w z)) in
  solves_12 (A * gamma') (2 * C / s) s z alpha.
Proof.
  intros H H' K s. destruct (source_facts (form_11 H H') K) as (? & ? & ? & _).
  assert (0 < s) by (unfold s; side_conditions).
  apply (into_12 (form_11 H H') K); [side_conditions..|unfold agree, s; side_conditions].
Qed.

Theorem corollary_2_12_to_11 lambda1 lambda2 :
  0 <= lambda1 -> 0 <= lambda2 -> kkt_12 lambda1 lambda2 z alpha -> lambda1 * norm1 (w z) < A ->
  let s := A / (A - lambda1 * norm1 (w z)) in
  solves_11 (lambda2 / (2 * s)) (lambda1 / A) s z alpha.
Proof.
  intros H H' K Room s. destruct (source_facts (form_12 H H') K) as (? & ? & ? & _).
  assert (0 < s) by (unfold s; side_conditions).
  apply (into_11 (form_12 H H') K); [side_conditions..|unfold agree, s; side_conditions].
Qed.

Theorem corollary_2_11_to_10 C gamma' :
  0 <= C -> 0 <= gamma' -> kkt_11 C gamma' z alpha -> 0 < L ->
  solves_10 (2 * C * norm2 (w z) / A) gamma' (A / L) z alpha.
Proof.
  intros H H' K Loss. destruct (source_facts (form_11 H H') K) as (? & ? & ? & ? & E).
  apply (into_10 (form_11 H H') K); [side_conditions..|unfold agree; rewrite E; side_conditions].
Qed.

Theorem corollary_2_12_to_10 lambda1 lambda2 :
  0 <= lambda1 -> 0 <= lambda2 -> kkt_12 lambda1 lambda2 z alpha -> 0 < L ->
  solves_10 (lambda2 * norm2 (w z) / A) (lambda1 / A) (A / L) z alpha.
Proof.
  intros H H' K Loss. destruct (source_facts (form_12 H H') K) as (? & ? & ? & ? & E).
  apply (into_10 (form_12 H H') K); [side_conditions..|unfold agree; rewrite E; side_conditions].
Qed.

End Maps.
End Corollary2.
