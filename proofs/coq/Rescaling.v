(** The argument behind both corollaries. With unit costs and one uncertainty set for all samples,
    a norm can move between the regulariser and the constraints when the point is rescaled. *)

From Rsvm Require Export Svm.

Definition ones : nat -> R := fun _ => 1.

Lemma small_steps a c : (forall t, 0 < t <= 1 -> 0 <= a + t * c) -> 0 <= a.
Proof.
  intros H. apply Rnot_lt_le. intros Ha. pose proof (H 1 ltac:(lra)).
  pose (t := - a / (2 * c)). assert (t * (2 * c) = - a) by (unfold t; field; lra).
  specialize (H t ltac:(nra)). lra.
Qed.

(** At w, the square c N^2 has the subgradients of the multiple 2 c N(w) N. *)
Lemma linearise_square n c (N K : vec -> R) w u :
  0 <= c -> convex N -> (forall v, 0 <= N v) -> convex K ->
  subgradient n (fun v => c * N v ^ 2 + K v) w u <->
  subgradient n (fun v => 2 * c * N w * N v + K v) w u.
Proof.
  intros Hc CN Pos CK. split; intros S v.
  - enough (0 <= 2 * c * N w * (N v - N w) + K v - K w - (dot n u v - dot n u w)) by lra.
    apply (small_steps _ (c * (N v - N w) ^ 2)). intros t Ht.
    specialize (S (mix t v w)). rewrite dot_affine in S. cbv beta in S.
    specialize (CK t v w ltac:(lra)).
    pose proof (pow_incr _ _ 2 (conj (Pos _) (CN t v w ltac:(lra)))) as Square.
    apply (Rmult_le_compat_l c _ _ Hc) in Square. apply Rmult_le_reg_l with t; lra.
  - specialize (S v). cbv beta in S.
    pose proof (Rmult_le_pos _ _ Hc (pow2_ge_0 (N v - N w))). lra.
Qed.

Section Rescaling.
Variable D : dataset.
Variables p p' : exponent.
Hypotheses (p_valid : valid p) (p'_valid : valid p').
Local Notation m := (m D).
Local Notation n := (n D).
Local Notation N := (norm n p).
Local Notation M := (norm n p').

(** The regulariser is c N^2 + k N + lambda M, and every penalty is gamma N + gamma' M. *)
Record two_norms (r : vec -> R) (G : nat -> vec -> R) (c k lambda gamma gamma' : R) : Prop := {
  regulariser_form : forall v, r v = c * N v ^ 2 + k * N v + lambda * M v;
  penalty_form : forall i v, G i v = gamma * N v + gamma' * M v;
  weights_nonneg : 0 <= c /\ 0 <= k /\ 0 <= lambda /\ 0 <= gamma /\ 0 <= gamma' }.

Lemma pair_convex a a' : 0 <= a -> 0 <= a' -> convex (fun v => a * N v + a' * M v).
Proof. intros. apply convex_plus; apply convex_scale; auto using norm_convex. Qed.

Lemma pair_homogeneous a a' : homogeneous (fun v => a * N v + a' * M v).
Proof. intros t v Ht. rewrite !norm_homogeneous by easy. ring. Qed.

Lemma total_nonneg r G C z alpha : kkt D r G C z alpha -> 0 <= sum m alpha.
Proof. intros K. apply sum_nonneg, K. Qed.

Section OneProblem.
Context {r G c k lambda gamma gamma'} (Form : two_norms r G c k lambda gamma gamma').

Lemma two_norms_optimal z :
  optimal (penalised_svm D r G ones) z <-> exists alpha, kkt D r G ones z alpha.
Proof.
  destruct Form as [Er EG (Hc & Hk & Hl & Hg & Hg')]. apply optimal_iff_kkt.
  - intros t u v Ht. rewrite !Er, <- !power_2 by apply norm_nonneg.
    pose proof (pair_convex k lambda Hk Hl t u v Ht).
    assert (Square : convex (fun v => power (N v) 2))
      by (apply convex_power; auto using norm_convex, norm_nonneg; lra).
    apply (convex_scale c) in Square; [|easy]. specialize (Square t u v Ht). cbv beta in *. lra.
  - intros i _ t u v Ht. rewrite !EG. now apply pair_convex.
Qed.

(** Stationarity in w involves only the effective weights of the two norms. *)
Lemma effective_weights alpha v0 u :
  let A := sum m alpha in
  let H := fun v => (2 * c * N v0 + k + A * gamma) * N v + (lambda + A * gamma') * M v in
  0 <= A ->
  subgradient n (fun v => r v + sum m (fun i => alpha i * G i v)) v0 u <->
  (forall v, dot n u v <= H v) /\ dot n u v0 = H v0.
Proof.
  intros A H HA. destruct Form as [Er EG (Hc & Hk & Hl & Hg & Hg')].
  rewrite <- (subgradient_homogeneous n H) by apply pair_homogeneous.
  assert (E : forall v, sum m (fun i => alpha i * G i v) = A * (gamma * N v + gamma' * M v))
    by (intros; unfold A; termwise; intros; now rewrite EG).
  pose proof (linearise_square n c N _ v0 u Hc (norm_convex n p p_valid) (norm_nonneg n p)
                (pair_convex (k + A * gamma) (lambda + A * gamma') ltac:(nra) ltac:(nra))) as L.
  split; intros S; [destruct L as [L _]|destruct L as [_ L]];
    (eapply subgradient_ext; [|apply L; revert S; apply subgradient_ext]);
    intros; unfold H; cbv beta; rewrite ?E, ?Er; ring.
Qed.

(** L = A - 2 c N(w)^2 - k N(w) - lambda M(w). *)
Lemma loss_identity z alpha :
  kkt D r G ones z alpha ->
  sum m (zeta z) = sum m alpha - 2 * c * N (w z) ^ 2 - k * N (w z) - lambda * M (w z).
Proof.
  intros K. pose proof (stationarity_w _ _ _ _ _ _ K) as S.
  apply effective_weights in S as [_ S]; [|now apply total_nonneg in K].
  apply kkt_value in K. simpl in K. unfold objective in K.
  rewrite (sum_ext m (fun i => ones i * zeta z i) (zeta z)) in K by (intros; apply Rmult_1_l).
  rewrite (sum_ext m (fun i => alpha i * G i (w z))
             (fun i => alpha i * (gamma * N (w z) + gamma' * M (w z)))), sum_scale_right in K
    by (intros; now rewrite (penalty_form _ _ _ _ _ _ _ Form)).
  lra.
Qed.

Lemma loss_le_total z alpha : kkt D r G ones z alpha -> sum m (zeta z) <= sum m alpha.
Proof.
  intros K. rewrite (loss_identity z alpha K). destruct Form as [_ _ (Hc & Hk & Hl & _)].
  pose proof (norm_nonneg n p (w z)). pose proof (norm_nonneg n p' (w z)).
  pose proof (pow2_ge_0 (N (w z))). nra.
Qed.

End OneProblem.

(** A KKT point of one such problem, scaled by s, is one of another with the same multipliers,
    provided that the margins and the two effective weights agree. *)
Theorem rescale {r G c k lambda gamma gamma' r2 G2 c2 k2 lambda2 gamma2 gamma2'} s z alpha :
  two_norms r G c k lambda gamma gamma' -> two_norms r2 G2 c2 k2 lambda2 gamma2 gamma2' ->
  kkt D r G ones z alpha -> 0 < s ->
  s * (1 + gamma * N (w z) + gamma' * M (w z)) = 1 + s * (gamma2 * N (w z) + gamma2' * M (w z)) ->
  2 * c2 * (s * N (w z)) + k2 + sum m alpha * gamma2 = 2 * c * N (w z) + k + sum m alpha * gamma ->
  lambda2 + sum m alpha * gamma2' = lambda + sum m alpha * gamma' ->
  kkt D r2 G2 ones (scaled s z) alpha.
Proof.
  intros Source Target K Hs Margins First Second. pose proof (total_nonneg _ _ _ _ _ K) as HA.
  assert (V : forall i, violation D G2 (scaled s z) i = s * violation D G z i).
  { intros. unfold violation. rewrite margin_scaled. simpl.
    rewrite (penalty_form _ _ _ _ _ _ _ Source), (penalty_form _ _ _ _ _ _ _ Target).
    rewrite !norm_homogeneous by easy. unfold scale. lra. }
  destruct K as [F A SA SB Sb Sw]. split; auto.
  - intros i Hi. destruct (F i Hi). specialize (V i). unfold violation in V.
    split; [|simpl; unfold scale]; nra.
  - intros i Hi. specialize (SA i Hi). rewrite V. nra.
  - intros i Hi. specialize (SB i Hi). simpl. unfold scale. nra.
  - apply (effective_weights Source) in Sw as [B E]; [|easy].
    apply (effective_weights Target); [easy|]. simpl.
    rewrite dot_scale_r, E, !norm_homogeneous, First, Second by easy. split; [easy|ring].
Qed.

End Rescaling.
