(** The p-norms for every real p >= 1 and for infinity, and their duality. *)

From Rsvm Require Export Convexity.

Inductive exponent := Finite (p : R) | Infinity.

Definition valid (p : exponent) : Prop := match p with Finite p => 1 <= p | Infinity => True end.

(** The exponent with 1/p + 1/q = 1. *)
Definition dual (q : exponent) : exponent :=
  match q with
  | Finite q => if Req_EM_T q 1 then Infinity else Finite (q / (q - 1))
  | Infinity => Finite 1
  end.

Definition norm (n : nat) (p : exponent) (v : vec) : R :=
  match p with
  | Finite p => power (sum n (fun j => power (Rabs (v j)) p)) (/ p)
  | Infinity => maximum n (fun j => Rabs (v j))
  end.

Lemma conjugate_gt_1 p : 1 < p -> 1 < p / (p - 1).
Proof.
  intros. replace (p / (p - 1)) with (1 + / (p - 1)) by (field; lra).
  pose proof (Rinv_0_lt_compat (p - 1)). lra.
Qed.

Lemma dual_valid q : valid q -> valid (dual q).
Proof.
  destruct q as [q|]; simpl; [|lra]. destruct Req_EM_T; simpl; [easy|].
  left. apply conjugate_gt_1. lra.
Qed.

Lemma dual_dual q : valid q -> dual (dual q) = q.
Proof.
  destruct q as [q|]; simpl; intros; destruct Req_EM_T; simpl; subst; try easy.
  pose proof (conjugate_gt_1 q). destruct Req_EM_T; [lra|]. f_equal. field. lra.
Qed.

Lemma dual_2 : dual (Finite 2) = Finite 2.
Proof. simpl. destruct Req_EM_T; [lra|]. f_equal. lra. Qed.

Lemma norm_1 n v : norm n (Finite 1) v = sum n (fun j => Rabs (v j)).
Proof.
  simpl. rewrite Rinv_1, power_1 by (apply sum_nonneg; intros; apply power_nonneg).
  apply sum_ext. intros. apply power_1, Rabs_pos.
Qed.

Lemma norm_2 n v : norm n (Finite 2) v = sqrt (dot n v v).
Proof.
  simpl. rewrite power_half by (apply sum_nonneg; intros; apply power_nonneg).
  f_equal. apply sum_ext. intros. rewrite power_2, pow2_abs by apply Rabs_pos. ring.
Qed.

Lemma norm_nonneg n p v : 0 <= norm n p v.
Proof. destruct p; [apply power_nonneg|apply maximum_nonneg]. Qed.

Lemma norm_on_size n p : on_size n (norm n p).
Proof.
  intros u v H. destruct p; simpl.
  - f_equal. apply sum_ext. intros. now rewrite H.
  - rewrite <- Rmult_1_l. apply maximum_scale; [lra|]. intros. rewrite H by easy. ring.
Qed.

Lemma power_of_norm n p v :
  1 <= p -> power (norm n (Finite p) v) p = sum n (fun j => power (Rabs (v j)) p).
Proof.
  intros. simpl. rewrite power_of_power, Rinv_l, power_1; try lra;
    apply sum_nonneg; intros; apply power_nonneg.
Qed.

(** * Homogeneity *)

Theorem norm_scale n p t v : valid p -> norm n p (scale t v) = Rabs t * norm n p v.
Proof.
  destruct p as [p|]; simpl; unfold scale; intros Hp.
  - rewrite (sum_ext _ _ (fun j => power (Rabs t) p * power (Rabs (v j)) p))
      by (intros; rewrite Rabs_mult; apply power_of_product; apply Rabs_pos).
    rewrite sum_scale, power_of_product, power_of_power, Rinv_r, power_1;
      auto using Rabs_pos, power_nonneg, sum_nonneg; lra.
  - apply maximum_scale; auto using Rabs_pos, Rabs_mult.
Qed.

Lemma norm_homogeneous n p : valid p -> homogeneous (norm n p).
Proof. intros ? t w ?. rewrite norm_scale, Rabs_pos_eq; auto; lra. Qed.

Lemma norm_origin n p : valid p -> norm n p origin = 0.
Proof.
  intros. replace origin with (scale 0 origin) by (apply vec_ext; intros; apply Rmult_0_l).
  rewrite norm_scale, Rabs_R0 by easy. ring.
Qed.

Lemma entry_le_norm n p v : valid p -> each j < n, Rabs (v j) <= norm n p v.
Proof.
  destruct p as [p|]; simpl; intros Hp j Hj; [|now apply (term_le_maximum n (fun j => Rabs (v j)))].
  replace (Rabs (v j)) with (power (power (Rabs (v j)) p) (/ p))
    by (rewrite power_of_power, Rinv_r, power_1; auto using Rabs_pos; lra).
  apply power_le; [apply Rinv_0_lt_compat; lra|]. split; [apply power_nonneg|].
  apply (term_le_sum n (fun j => power (Rabs (v j)) p)); auto using power_nonneg.
Qed.

Theorem norm_eq_0 n p v : valid p -> norm n p v = 0 <-> each j < n, v j = 0.
Proof.
  intros Hp. split; intros H.
  - intros j Hj. pose proof (entry_le_norm n p v Hp j Hj). split_Rabs; lra.
  - rewrite (norm_on_size n p v origin H). now apply norm_origin.
Qed.

Lemma dot_null n p u v : valid p -> norm n p u = 0 -> dot n u v = 0.
Proof.
  intros Hp H. rewrite norm_eq_0 in H by easy. apply sum_zero. intros. rewrite H by easy. ring.
Qed.

Lemma norm_normalised n p v : valid p -> 0 < norm n p v -> norm n p (scale (/ norm n p v) v) = 1.
Proof. intros. rewrite norm_homogeneous by auto using Rinv_0_lt_compat. field. lra. Qed.

(** * Duality *)

Lemma holder_1_infinity n u v : dot n u v <= norm n (Finite 1) u * norm n Infinity v.
Proof.
  rewrite norm_1, <- sum_scale_right. apply sum_le. intros j Hj.
  pose proof (entry_le_norm n Infinity v I j Hj). split_Rabs; nra.
Qed.

Lemma holder_unit n p u v :
  1 < p -> norm n (Finite p) u = 1 -> norm n (Finite (p / (p - 1))) v = 1 -> dot n u v <= 1.
Proof.
  intros Hp Hu Hv. pose proof (conjugate_gt_1 p Hp). set (q := p / (p - 1)) in *.
  apply Rle_trans with (sum n (fun j => / p * power (Rabs (u j)) p + / q * power (Rabs (v j)) q)).
  - apply sum_le. intros. eapply Rle_trans; [apply Rle_abs|]. rewrite Rabs_mult.
    apply young; auto using Rabs_pos.
  - rewrite sum_plus, !sum_scale, <- !power_of_norm, Hu, Hv, !power_of_1 by lra.
    right. unfold q. field. lra.
Qed.

Theorem holder n q w d : valid q -> dot n w d <= norm n (dual q) w * norm n q d.
Proof.
  intros Hq. pose proof (dual_valid q Hq) as Hp.
  destruct (norm_nonneg n (dual q) w) as [Hw|Hw];
    [|rewrite (dot_null n (dual q)), <- Hw by auto; lra].
  destruct (norm_nonneg n q d) as [Hd|Hd]; [|rewrite dot_comm, (dot_null n q), <- Hd by auto; lra].
  destruct q as [q|]; [|apply holder_1_infinity].
  unfold dual in *. destruct Req_EM_T as [->|]; [rewrite dot_comm, Rmult_comm;
    apply holder_1_infinity|].
  pose proof (holder_unit n q _ _ ltac:(simpl in Hq; lra)
                (norm_normalised _ _ _ Hq Hd) (norm_normalised _ _ _ Hp Hw)) as H.
  rewrite dot_scale_l, dot_scale_r, dot_comm in H.
  set (W := norm n _ w) in *. set (D := norm n _ d) in *.
  replace (dot n w d) with (W * D * (/ D * (/ W * dot n w d))) by (field; lra).
  assert (0 < W * D) by nra. nra.
Qed.

Definition sign (x : R) : R := if Rle_dec 0 x then 1 else -1.

Lemma sign_abs x : Rabs (sign x) = 1.
Proof. unfold sign. destruct Rle_dec; split_Rabs; lra. Qed.

Lemma sign_mult x : x * sign x = Rabs x.
Proof. unfold sign. destruct Rle_dec; split_Rabs; lra. Qed.

Lemma holder_attained_unit n q w :
  valid q -> norm n (dual q) w = 1 -> exists d, norm n q d <= 1 /\ dot n w d = 1.
Proof.
  destruct q as [q|]; unfold dual, valid; [destruct Req_EM_T as [->|]|]; intros Hq Hw.
  - simpl in Hw. destruct (maximum_attained n (fun j => Rabs (w j))) as [|(k & Hk & E)]; [lra|].
    exists (single k (sign (w k))). split; [|unfold dot; rewrite sum_single, sign_mult by easy;
      lra].
    rewrite norm_1, (sum_ext _ _ (fun j => 1 * single k 1 j)), sum_single; [lra|easy|].
    intros. unfold single, update. destruct Nat.eq_dec; rewrite ?sign_abs, ?Rabs_R0; ring.
  - pose proof (conjugate_gt_1 q ltac:(lra)). set (p := q / (q - 1)) in *.
    assert (S : sum n (fun j => power (Rabs (w j)) p) = 1)
      by (rewrite <- power_of_norm, Hw by lra; apply power_of_1).
    exists (fun j => sign (w j) * power (Rabs (w j)) (p - 1)). split.
    + simpl. rewrite (sum_ext _ _ (fun j => power (Rabs (w j)) p)), S, power_of_1; [lra|].
      intros. rewrite Rabs_mult, sign_abs, Rmult_1_l, Rabs_pos_eq, power_of_power;
        auto using Rabs_pos, power_nonneg.
      f_equal. unfold p. field. lra.
    + etransitivity; [|exact S]. apply sum_ext. intros.
      rewrite <- Rmult_assoc, sign_mult, <- power_pred; auto using Rabs_pos; lra.
  - exists (fun j => sign (w j)). split.
    + apply maximum_le; intros; rewrite ?sign_abs; lra.
    + rewrite <- Hw, norm_1. apply sum_ext. intros. apply sign_mult.
Qed.

Theorem holder_attained n q w :
  valid q -> exists d, norm n q d <= 1 /\ dot n w d = norm n (dual q) w.
Proof.
  intros Hq. destruct (norm_nonneg n (dual q) w) as [Hw|Hw].
  - destruct (holder_attained_unit n q _ Hq (norm_normalised _ _ _ (dual_valid q Hq) Hw))
      as (d & Hd & E).
    exists d. split; [easy|]. rewrite dot_scale_l in E.
    rewrite <- (Rmult_1_r (norm _ _ w)), <- E. field. lra.
  - exists origin. rewrite norm_origin, dot_origin by easy. lra.
Qed.

(** Minkowski's inequality. *)
Theorem norm_triangle n p u v : valid p -> norm n p (add u v) <= norm n p u + norm n p v.
Proof.
  intros Hp. pose proof (dual_valid p Hp) as Hq.
  destruct (holder_attained n _ (add u v) Hq) as (d & Hd & E).
  pose proof (holder n _ u d Hq). pose proof (holder n _ v d Hq).
  rewrite dual_dual, ?dot_add_l in * by easy.
  pose proof (norm_nonneg n p u). pose proof (norm_nonneg n p v). nra.
Qed.

Theorem norm_convex n p : valid p -> convex (norm n p).
Proof.
  intros Hp t u v Ht. eapply Rle_trans; [now apply norm_triangle|].
  rewrite !norm_scale, !Rabs_pos_eq by (easy || lra). lra.
Qed.

(** In one dimension every norm is the absolute value. *)
Lemma norm_size_1 p v : valid p -> norm 1 p v = Rabs (v O).
Proof.
  destruct p as [p|]; simpl; intros; [|apply Rmax_right, Rabs_pos].
  rewrite Rplus_0_l, power_of_power, Rinv_r, power_1; auto using Rabs_pos; lra.
Qed.
