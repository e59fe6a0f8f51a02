(** Finite sums and maxima over the indices 0, ..., m - 1, and dot products. *)

From Coq Require Export Reals Lra Lia.
Global Open Scope R_scope.

Fixpoint sum (m : nat) (f : nat -> R) : R :=
  match m with O => 0 | S k => sum k f + f k end.

(** The largest of 0, f 0, ..., f (m - 1). It is used on nonnegative terms only. *)
Fixpoint maximum (m : nat) (f : nat -> R) : R :=
  match m with O => 0 | S k => Rmax (maximum k f) (f k) end.

Notation "'each' i < m , P" := (forall i : nat, (i < m)%nat -> P)
  (at level 200, i name, m at level 9, right associativity).

(** * Linearity *)

Lemma sum_ext m f g : (each i < m, f i = g i) -> sum m f = sum m g.
Proof. induction m; simpl; intros H; [easy|]. rewrite IHm, H; auto. Qed.

Lemma sum_plus m f g : sum m (fun i => f i + g i) = sum m f + sum m g.
Proof. induction m; simpl; lra. Qed.

Lemma sum_minus m f g : sum m (fun i => f i - g i) = sum m f - sum m g.
Proof. induction m; simpl; lra. Qed.

Lemma sum_scale m c f : sum m (fun i => c * f i) = c * sum m f.
Proof. induction m; simpl; [|rewrite IHm]; ring. Qed.

Lemma sum_scale_right m c f : sum m (fun i => f i * c) = sum m f * c.
Proof. induction m; simpl; [|rewrite IHm]; ring. Qed.

Lemma sum_constant m c : sum m (fun _ => c) = INR m * c.
Proof. induction m; [simpl|rewrite S_INR; simpl; rewrite IHm]; ring. Qed.

Lemma sum_zero m f : (each i < m, f i = 0) -> sum m f = 0.
Proof. intros H. rewrite (sum_ext _ _ _ H), sum_constant. ring. Qed.

Lemma sum_swap m n (f : nat -> nat -> R) :
  sum m (fun i => sum n (f i)) = sum n (fun j => sum m (fun i => f i j)).
Proof. induction m; simpl; [now rewrite sum_zero|]. now rewrite sum_plus, IHm. Qed.

(** Reduces an equation between linear combinations of sums to one about their terms. *)
Ltac termwise :=
  repeat (rewrite <- sum_scale || rewrite <- sum_scale_right
          || rewrite <- sum_plus || rewrite <- sum_minus);
  apply sum_ext.

(** * Monotonicity *)

Lemma sum_le m f g : (each i < m, f i <= g i) -> sum m f <= sum m g.
Proof. induction m; simpl; intros H; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_nonneg m f : (each i < m, 0 <= f i) -> 0 <= sum m f.
Proof. intros H. rewrite <- (sum_zero m (fun _ => 0)) by easy. now apply sum_le. Qed.

Lemma sum_nonpos m f : (each i < m, f i <= 0) -> sum m f <= 0.
Proof. intros H. rewrite <- (sum_zero m (fun _ => 0)) by easy. now apply sum_le. Qed.

Lemma term_le_sum m f : (each i < m, 0 <= f i) -> each i < m, f i <= sum m f.
Proof.
  induction m; simpl; intros H i Hi; [lia|].
  assert (0 <= f m) by auto. assert (0 <= sum m f) by (apply sum_nonneg; auto).
  destruct (Nat.eq_dec i m) as [->|]; [lra|].
  assert (f i <= sum m f) by (apply IHm; auto; lia). lra.
Qed.

Lemma sum_zero_terms m f : (each i < m, 0 <= f i) -> sum m f <= 0 -> each i < m, f i = 0.
Proof. intros H ? i Hi. pose proof (term_le_sum m f H i Hi). specialize (H i Hi). lra. Qed.

(** * Single entries *)

Definition update {A} (f : nat -> A) (k : nat) (a : A) (i : nat) : A :=
  if Nat.eq_dec i k then a else f i.

Lemma update_same {A} f k (a : A) : update f k a k = a.
Proof. unfold update. now destruct Nat.eq_dec. Qed.

Lemma update_below {A} f k (a : A) : each i < k, update f k a i = f i.
Proof. intros. unfold update. destruct Nat.eq_dec; [lia|easy]. Qed.

Lemma sum_update m f c g :
  sum (S m) (fun i => update f m c i * g i) = sum m (fun i => f i * g i) + c * g m.
Proof. simpl. rewrite update_same. f_equal. apply sum_ext. intros. now rewrite update_below. Qed.

(** The vector with c in place k and 0 elsewhere. *)
Definition single (k : nat) (c : R) : nat -> R := update (fun _ => 0) k c.

Lemma sum_single m f c : each k < m, sum m (fun i => f i * single k c i) = f k * c.
Proof.
  unfold single. induction m; simpl; intros k Hk; [lia|].
  destruct (Nat.eq_dec m k) as [->|].
  - rewrite update_same, sum_zero; [ring|]. intros. rewrite update_below by easy. ring.
  - rewrite IHm by lia. unfold update. destruct Nat.eq_dec; [lia|ring].
Qed.

(** * Maxima *)

Lemma maximum_nonneg m f : 0 <= maximum m f.
Proof. induction m; simpl; [lra|]. eapply Rle_trans; [eassumption|apply Rmax_l]. Qed.

Lemma term_le_maximum m f : each i < m, f i <= maximum m f.
Proof.
  induction m; simpl; intros i Hi; [lia|].
  destruct (Nat.eq_dec i m) as [->|]; [apply Rmax_r|].
  eapply Rle_trans; [apply IHm; lia|apply Rmax_l].
Qed.

Lemma maximum_le m f c : 0 <= c -> (each i < m, f i <= c) -> maximum m f <= c.
Proof. induction m; simpl; intros; [easy|]. apply Rmax_lub; auto. Qed.

Lemma maximum_attained m f : maximum m f = 0 \/ exists i, (i < m)%nat /\ maximum m f = f i.
Proof.
  induction m; simpl; [now left|]. unfold Rmax. destruct Rle_dec; [right; now exists m; auto|].
  destruct IHm as [|(i & ? & ?)]; [now left|right; exists i; auto].
Qed.

Lemma maximum_scale m c f g :
  0 <= c -> (each i < m, g i = c * f i) -> maximum m g = c * maximum m f.
Proof. induction m; simpl; intros Hc H; [ring|]. rewrite IHm, H by auto. now apply RmaxRmult. Qed.

(** * Vectors

    A vector is a sequence. Its size n is an argument of [dot] and of the norms, which read
    the first n entries only. *)

Definition vec := nat -> R.
Definition origin : vec := fun _ => 0.
Definition scale (t : R) (v : vec) : vec := fun j => t * v j.
Definition add (u v : vec) : vec := fun j => u j + v j.
Definition dot (n : nat) (u v : vec) : R := sum n (fun j => u j * v j).

Lemma vec_ext (u v : vec) : (forall j, u j = v j) -> u = v.
Proof. apply FunctionalExtensionality.functional_extensionality. Qed.

Lemma dot_comm n u v : dot n u v = dot n v u.
Proof. apply sum_ext. intros. ring. Qed.

Lemma dot_scale_l n t u v : dot n (scale t u) v = t * dot n u v.
Proof. unfold dot, scale. termwise. intros. ring. Qed.

Lemma dot_scale_r n t u v : dot n u (scale t v) = t * dot n u v.
Proof. unfold dot, scale. termwise. intros. ring. Qed.

Lemma dot_add_l n u v w : dot n (add u v) w = dot n u w + dot n v w.
Proof. unfold dot, add. termwise. intros. ring. Qed.

Lemma dot_add_r n u v w : dot n w (add u v) = dot n w u + dot n w v.
Proof. unfold dot, add. termwise. intros. ring. Qed.

Lemma dot_origin n u : dot n u origin = 0.
Proof. apply sum_zero. intros. unfold origin. ring. Qed.

(** The vector c_0 v_0 + ... + c_(m-1) v_(m-1). *)
Definition combination (m : nat) (c : nat -> R) (v : nat -> vec) : vec :=
  fun j => sum m (fun i => c i * v i j).

Lemma dot_combination n m c v w :
  dot n (combination m c v) w = sum m (fun i => c i * dot n (v i) w).
Proof.
  unfold dot, combination.
  rewrite (sum_ext m _ (fun i => sum n (fun j => c i * v i j * w j))).
  - rewrite (sum_swap m). apply sum_ext. intros. now rewrite sum_scale_right.
  - intros. termwise. intros. ring.
Qed.
