(** Corollary 1 of Katsumata and Takeda, both ways. A = sum alpha_i and L = sum zeta_i. *)

From Rsvm Require Export Rescaling.

Section Corollary1.
Variables (D : dataset) (q : exponent).
Hypotheses (labels : labelled D) (q_valid : valid q).
Local Notation m := (m D).
Local Notation n := (n D).
Local Notation p := (dual q).

(** The paper prints (6) without the minimum over the ball; it is read as in (3). *)
Definition problem_6 gamma := robust_svm D (fun _ => 0) (fun _ => ball n q gamma) ones.
Definition problem_7 R0 := plain_svm D (fun v => R0 * norm n p v) ones.

Definition kkt_6 gamma := kkt D (fun _ => 0) (fun _ v => gamma * norm n p v) ones.
Definition kkt_7 R0 := kkt D (fun v => R0 * norm n p v) (fun _ _ => 0) ones.

Let p_valid := dual_valid q q_valid.

Lemma form_6 gamma :
  0 <= gamma -> two_norms D p p (fun _ => 0) (fun _ v => gamma * norm n p v) 0 0 0 gamma 0.
Proof. split; intros; lra. Qed.

Lemma form_7 R0 : 0 <= R0 -> two_norms D p p (fun v => R0 * norm n p v) (fun _ _ => 0) 0 R0 0 0 0.
Proof. split; intros; lra. Qed.

Theorem optimal_6_iff_kkt gamma z :
  0 <= gamma -> optimal (problem_6 gamma) z <-> exists alpha, kkt_6 gamma z alpha.
Proof.
  intros Hg. unfold kkt_6. rewrite <- (two_norms_optimal D p p p_valid p_valid (form_6 gamma Hg)).
  apply same_optimal, (robust_counterpart D _ _ (fun _ v => gamma * norm n p v)); intros.
  - now apply ball_support.
  - now rewrite norm_label.
Qed.

Theorem optimal_7_iff_kkt R0 z :
  0 <= R0 -> optimal (problem_7 R0) z <-> exists alpha, kkt_7 R0 z alpha.
Proof.
  intros HR. unfold kkt_7. rewrite <- (two_norms_optimal D p p p_valid p_valid (form_7 R0 HR)).
  apply same_optimal, plain_counterpart.
Qed.

(** (6) to (7), with R = gamma A. Also, A is the optimal value of (6). *)
Theorem corollary_1 gamma z alpha :
  0 <= gamma -> kkt_6 gamma z alpha ->
  let A := sum m alpha in
  let z' := scaled (1 / (1 + gamma * norm n p (w z))) z in
  kkt_7 (gamma * A) z' alpha /\ optimal (problem_7 (gamma * A)) z' /\ A = cost (problem_6 gamma) z.
Proof.
  intros Hg K A z'. pose proof (total_nonneg _ _ _ _ _ _ K : 0 <= A).
  pose proof (norm_nonneg n p (w z)). assert (HR : 0 <= gamma * A) by nra.
  assert (K' : kkt_7 (gamma * A) z' alpha).
  { apply (rescale D p p p_valid p_valid _ _ _ (form_6 _ Hg) (form_7 _ HR) K); fold A;
      [apply Rdiv_lt_0_compat|field..]; nra. }
  split; [easy|]. split; [apply optimal_7_iff_kkt; eauto|].
  pose proof (loss_identity D p p p_valid p_valid (form_6 _ Hg) _ _ K).
  simpl. unfold objective, ones, A. rewrite sum_scale. lra.
Qed.

(** (7) to (6), with gamma = R / A. The paper omits the condition L > 0; see Witnesses.v. *)
Theorem corollary_1_converse R0 z alpha :
  0 <= R0 -> kkt_7 R0 z alpha ->
  let A := sum m alpha in
  let L := sum m (zeta z) in
  0 < L ->
  0 < A / L /\ kkt_6 (R0 / A) (scaled (A / L) z) alpha /\
  optimal (problem_6 (R0 / A)) (scaled (A / L) z).
Proof.
  intros HR K A L HL.
  pose proof (loss_le_total D p p p_valid p_valid (form_7 _ HR) _ _ K : L <= A).
  pose proof (loss_identity D p p p_valid p_valid (form_7 _ HR) _ _ K) as E. fold A L in E.
  assert (Hg : 0 <= R0 / A) by (apply Rle_mult_inv_pos; lra).
  assert (Hs : 0 < A / L) by (apply Rdiv_lt_0_compat; lra).
  assert (K' : kkt_6 (R0 / A) (scaled (A / L) z) alpha).
  { apply (rescale D p p p_valid p_valid _ _ _ (form_7 _ HR) (form_6 _ Hg) K Hs); fold A;
      rewrite ?E; field; lra. }
  split; [easy|]. split; [easy|]. apply optimal_6_iff_kkt; eauto.
Qed.

End Corollary1.
