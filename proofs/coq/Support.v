(** Uncertainty sets and their support functions. *)

From Rsvm Require Export Norms.

Definition ball (n : nat) (q : exponent) (radius : R) (d : vec) : Prop := norm n q d <= radius.

Definition set_sum (U V : vec -> Prop) (d : vec) : Prop := exists u v, U u /\ V v /\ d = add u v.

(** s w is the supremum of w . d over d in U: its upper bounds are those of these numbers. *)
Definition support_function (n : nat) (U : vec -> Prop) (s : vec -> R) : Prop :=
  forall w c, s w <= c <-> forall d, U d -> dot n w d <= c.

Lemma support_bound n U s w d : support_function n U s -> U d -> dot n w d <= s w.
Proof. intros H. apply H. lra. Qed.

Theorem ball_attained n q radius w :
  valid q -> 0 <= radius -> exists d, ball n q radius d /\ dot n w d = radius * norm n (dual q) w.
Proof.
  intros Hq Hr. destruct (holder_attained n q w Hq) as (d & Hd & E). exists (scale radius d).
  unfold ball. rewrite norm_scale, dot_scale_r, E, Rabs_pos_eq by easy. nra.
Qed.

Theorem ball_support n q radius :
  valid q -> 0 <= radius ->
  support_function n (ball n q radius) (fun w => radius * norm n (dual q) w).
Proof.
  intros Hq Hr w c. split; intros H.
  - unfold ball. intros d Hd. pose proof (holder n q w d Hq).
    pose proof (norm_nonneg n (dual q) w). nra.
  - destruct (ball_attained n q radius w Hq Hr) as (d & Hd & <-). auto.
Qed.

Theorem set_sum_support n U V s t :
  support_function n U s -> support_function n V t ->
  support_function n (set_sum U V) (fun w => s w + t w).
Proof.
  intros HU HV w c. split; intros H.
  - intros d (u & v & Hu & Hv & ->). rewrite dot_add_r.
    pose proof (support_bound n U s w u HU Hu). pose proof (support_bound n V t w v HV Hv). lra.
  - enough (s w <= c - t w) by lra. apply HU. intros u Hu.
    enough (t w <= c - dot n w u) by lra. apply HV. intros v Hv.
    enough (dot n w (add u v) <= c) by (rewrite dot_add_r in *; lra). apply H. now exists u, v.
Qed.

Theorem bounded_set_has_support n U radius :
  (exists d, U d) -> (forall d, U d -> ball n Infinity radius d) ->
  exists s, support_function n U s.
Proof.
  intros [d0 H0] B.
  assert (L : forall w, {c | is_lub (fun c => exists d, U d /\ c = dot n w d) c}).
  { intros w. apply completeness; [|eauto]. exists (norm n (Finite 1) w * radius).
    intros c (d & Hd & ->). specialize (B d Hd). unfold ball in B.
    pose proof (holder_1_infinity n w d). pose proof (norm_nonneg n (Finite 1) w). nra. }
  exists (fun w => proj1_sig (L w)). intros w c. destruct (L w) as (s & Up & Least). simpl.
  split; intros H.
  - intros d Hd. apply Rle_trans with s; eauto.
  - apply Least. intros e (d & Hd & ->). auto.
Qed.

Lemma support_convex n U s : support_function n U s -> convex s.
Proof.
  intros H t u v Ht. apply H. intros d Hd. rewrite dot_comm, dot_affine, !(dot_comm n d).
  pose proof (support_bound n U s u d H Hd). pose proof (support_bound n U s v d H Hd). nra.
Qed.

Lemma support_homogeneous n U s : support_function n U s -> homogeneous s.
Proof.
  intros H t w Ht. apply Rle_antisym.
  - apply H. intros d Hd. rewrite dot_scale_l. pose proof (support_bound n U s w d H Hd). nra.
  - assert (t * (/ t * s (scale t w)) = s (scale t w)) by (field; lra).
    enough (s w <= / t * s (scale t w)) by nra. apply H. intros d Hd.
    pose proof (support_bound n U s (scale t w) d H Hd). rewrite dot_scale_l in *. nra.
Qed.
