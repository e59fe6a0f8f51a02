(** Soft-margin classifiers, their robust counterparts, and their KKT conditions. *)

From Rsvm Require Export Support Subgradients.

(** m samples x_i in R^n, with labels y_i. *)
Record dataset := { m : nat; n : nat; x : nat -> vec; y : nat -> R }.

Definition labelled (D : dataset) : Prop := each i < (m D), y D i = 1 \/ y D i = -1.

Record point := { w : vec; b : R; zeta : nat -> R }.

Record problem := { cost : point -> R; feasible : point -> Prop }.

Definition optimal (P : problem) (z : point) : Prop :=
  feasible P z /\ forall z', feasible P z' -> cost P z <= cost P z'.

Definition same_problem (P Q : problem) : Prop :=
  forall z, cost P z = cost Q z /\ (feasible P z <-> feasible Q z).

Lemma same_optimal P Q z : same_problem P Q -> optimal P z <-> optimal Q z.
Proof.
  intros E. split; intros [F B]; (split; [now apply E|]); intros z' F';
    pose proof (proj1 (E z)); pose proof (proj1 (E z')); apply E, B in F'; lra.
Qed.

(** The point s (w, b, zeta). For s > 0 it has the same hyperplane. *)
Definition scaled (s : R) (z : point) : point :=
  {| w := scale s (w z); b := s * b z; zeta := scale s (zeta z) |}.

Global Instance mix_point : Mix point := fun t p q =>
  {| w := mix t (w p) (w q); b := mix t (b p) (b q); zeta := (mix t (zeta p : vec) (zeta q)) |}.

Section Svm.
Variable D : dataset.
Local Notation m := (m D).
Local Notation n := (n D).
Local Notation x := (x D).
Local Notation y := (y D).

(** y_i (w . x_i + b) *)
Definition margin (z : point) (i : nat) : R := y i * (dot n (w z) (x i) + b z).

Definition objective (r : vec -> R) (C : nat -> R) (z : point) : R :=
  r (w z) + sum m (fun i => C i * zeta z i).

(** Minimise r(w) + sum C_i zeta_i subject to y_i (w . x_i + b) >= 1 - zeta_i and zeta_i >= 0. *)
Definition plain_svm (r : vec -> R) (C : nat -> R) : problem := {|
  cost := objective r C;
  feasible z := each i < m, margin z i >= 1 - zeta z i /\ zeta z i >= 0 |}.

(** The same, with the constraint required for every perturbation of x_i in U_i. *)
Definition robust_svm (r : vec -> R) (U : nat -> vec -> Prop) (C : nat -> R) : problem := {|
  cost := objective r C;
  feasible z := each i < m,
    (forall d, U i d -> y i * (dot n (w z) (add (x i) d) + b z) >= 1 - zeta z i) /\
    zeta z i >= 0 |}.

(** The same, with a penalty G_i(w) taken off each margin. *)
Definition penalised_svm (r : vec -> R) (G : nat -> vec -> R) (C : nat -> R) : problem := {|
  cost := objective r C;
  feasible z := each i < m, margin z i - G i (w z) >= 1 - zeta z i /\ zeta z i >= 0 |}.

Lemma plain_counterpart r C : same_problem (plain_svm r C) (penalised_svm r (fun _ _ => 0) C).
Proof. split; [easy|]. split; intros F i Hi; specialize (F i Hi); simpl in *; lra. Qed.

Theorem robust_counterpart r U s G C :
  (each i < m, support_function n (U i) (s i)) ->
  (each i < m, forall v, G i v = s i (scale (- y i) v)) ->
  same_problem (robust_svm r U C) (penalised_svm r G C).
Proof.
  intros S E z. split; [easy|].
  split; intros F i Hi; destruct (F i Hi) as [M Z]; (split; [|easy]);
    rewrite E in * by easy; unfold margin in *.
  - enough (s i (scale (- y i) (w z)) <= y i * (dot n (w z) (x i) + b z) - 1 + zeta z i) by lra.
    apply S; [easy|]. intros d Hd. specialize (M d Hd). rewrite dot_add_r, dot_scale_l in *. lra.
  - intros d Hd. pose proof (support_bound _ _ _ (scale (- y i) (w z)) d (S i Hi) Hd).
    rewrite dot_add_r, dot_scale_l in *. lra.
Qed.

Lemma norm_label p v : labelled D -> valid p -> each i < m, norm n p (scale (- y i) v) = norm n p v.
Proof.
  intros L Hp i Hi. rewrite norm_scale by easy. destruct (L i Hi) as [-> | ->]; split_Rabs; nra.
Qed.

(** sum alpha_i y_i x_i *)
Definition pull (alpha : nat -> R) : vec := combination m (fun i => alpha i * y i) x.

Lemma weighted_margins alpha z :
  sum m (fun i => alpha i * margin z i)
  = dot n (pull alpha) (w z) + b z * sum m (fun i => alpha i * y i).
Proof.
  unfold pull, margin. rewrite dot_combination. termwise. intros. rewrite dot_comm. ring.
Qed.

Lemma margin_scaled s z i : margin (scaled s z) i = s * margin z i.
Proof. unfold margin. simpl. rewrite dot_scale_l. ring. Qed.

Section Conditions.
Variables (r : vec -> R) (G : nat -> vec -> R) (C : nat -> R).
Local Notation P := (penalised_svm r G C).

Definition violation (z : point) (i : nat) : R := 1 - zeta z i - margin z i + G i (w z).

(** The KKT conditions of [penalised_svm r G C]. alpha_i is the multiplier of the i-th margin.
    That of zeta_i >= 0 is beta_i = C_i - alpha_i, by stationarity in zeta_i. *)
Record kkt (z : point) (alpha : nat -> R) : Prop := {
  primal_feasibility : feasible P z;
  dual_feasibility : each i < m, 0 <= alpha i <= C i;
  margin_slackness : each i < m, alpha i * violation z i = 0;
  zeta_slackness : each i < m, (C i - alpha i) * zeta z i = 0;
  stationarity_b : sum m (fun i => alpha i * y i) = 0;
  stationarity_w :
    subgradient n (fun v => r v + sum m (fun i => alpha i * G i v)) (w z) (pull alpha) }.

Definition svm_lagrangian (alpha beta : nat -> R) (z : point) : R :=
  cost P z + sum m (fun i => alpha i * violation z i) + sum m (fun i => beta i * - zeta z i).

Lemma lagrangian_grouped alpha beta z :
  svm_lagrangian alpha beta z =
  r (w z) + sum m (fun i => alpha i * G i (w z)) + sum m alpha - dot n (pull alpha) (w z)
  - b z * sum m (fun i => alpha i * y i) + sum m (fun i => (C i - alpha i - beta i) * zeta z i).
Proof.
  unfold svm_lagrangian. simpl. unfold objective. pose proof (weighted_margins alpha z).
  enough (sum m (fun i => C i * zeta z i) + sum m (fun i => alpha i * violation z i)
          + sum m (fun i => beta i * - zeta z i) + sum m (fun i => alpha i * margin z i)
          = sum m (fun i => alpha i * G i (w z)) + sum m alpha
            + sum m (fun i => (C i - alpha i - beta i) * zeta z i)) by lra.
  termwise. intros. unfold violation. ring.
Qed.

(** (alpha, beta) are Lagrange multipliers at z, in the sense of Duality.v. *)
Definition lagrange (z : point) (alpha beta : nat -> R) : Prop :=
  saddle_point (cost P) m m 0 (fun i z => violation z i) (fun i z => - zeta z i) (fun _ _ => 0)
    z alpha beta origin.

Lemma admissible_iff z :
  admissible m m 0 (fun i z => violation z i) (fun i z => - zeta z i) (fun _ _ => 0) z
  <-> feasible P z.
Proof.
  unfold admissible, violation. split.
  - intros (V & Z & _) i Hi. specialize (V i Hi). specialize (Z i Hi). lra.
  - intros F. repeat split; intros i Hi; specialize (F i Hi); lra.
Qed.

Theorem lagrange_iff_kkt z alpha beta :
  lagrange z alpha beta <-> kkt z alpha /\ each i < m, beta i = C i - alpha i.
Proof.
  unfold lagrange, saddle_point. rewrite admissible_iff.
  assert (L : forall z, lagrangian (cost P) m m 0 (fun i z => violation z i) (fun i z => - zeta z i)
                          (fun _ _ => 0) alpha beta origin z = svm_lagrangian alpha beta z)
    by (intros; apply Rplus_0_r).
  setoid_rewrite L. setoid_rewrite lagrangian_grouped. clear L. split.
  - intros (F & [A B] & [SA SB] & Min).
    assert (Beta : each i < m, beta i = C i - alpha i).
    { intros i Hi. pose (c := fun i => C i - alpha i - beta i).
      specialize (Min {| w := w z; b := b z; zeta := add (zeta z) (single i (- c i)) |}).
      simpl in Min.
      pose proof (dot_add_r m (zeta z) (single i (- c i)) c) as E. unfold dot in E.
      rewrite sum_single in E by easy. unfold c in *. simpl in E. rewrite E in Min. nra. }
    split; [split|easy]; auto.
    + intros i Hi. specialize (A i Hi). specialize (B i Hi). specialize (Beta i Hi). lra.
    + intros i Hi. specialize (SB i Hi). rewrite <- Beta by easy. lra.
    + specialize (Min {| w := w z; b := b z + sum m (fun i => alpha i * y i); zeta := zeta z |}).
      simpl in Min. nra.
    + intros v. specialize (Min {| w := v; b := b z; zeta := zeta z |}). simpl in Min. lra.
  - intros [[F A SA SB Sb Sw] Beta]. split; [easy|]. split; [|split].
    + split; intros i Hi; specialize (A i Hi); rewrite ?Beta by easy; lra.
    + split; [easy|]. intros i Hi. specialize (SB i Hi). rewrite Beta by easy. lra.
    + assert (Z : forall z, sum m (fun i => (C i - alpha i - beta i) * zeta z i) = 0)
        by (intros; apply sum_zero; intros; rewrite Beta by easy; ring).
      intros z'. rewrite Sb, !Z. specialize (Sw (w z')). simpl in Sw. lra.
Qed.

Theorem kkt_optimal z alpha : kkt z alpha -> optimal P z.
Proof.
  intros K. assert (L : lagrange z alpha (fun i => C i - alpha i)) by now apply lagrange_iff_kkt.
  apply saddle_point_sufficient in L as [F B].
  split; [now apply admissible_iff|]. intros. now apply B, admissible_iff.
Qed.

Lemma kkt_value z alpha :
  kkt z alpha ->
  cost P z =
    r (w z) + sum m (fun i => alpha i * G i (w z)) + sum m alpha - dot n (pull alpha) (w z).
Proof.
  intros [_ _ SA SB Sb _]. pose proof (lagrangian_grouped alpha (fun i => C i - alpha i) z) as E.
  unfold svm_lagrangian in E. rewrite Sb, (sum_zero _ _ SA) in E.
  rewrite (sum_zero m (fun i => _ * - zeta z i)), (sum_zero m (fun i => _ * zeta z i)) in E;
    [lra| |].
  - intros. ring.
  - intros i Hi. specialize (SB i Hi). lra.
Qed.

(** Slater's condition always holds, since the slacks can be raised. *)
Lemma svm_slater :
  convex r -> (each i < m, convex (G i)) ->
  slater (cost P) m m 0 (fun i z => violation z i) (fun i z => - zeta z i) (fun _ _ => 0).
Proof.
  intros Hr HG. split; [|split; [|split; [|split; [lia|]]]].
  - intros t p q Ht. simpl. unfold objective. simpl. specialize (Hr t (w p) (w q) Ht).
    pose proof (dot_affine m C t (zeta p) (zeta q)) as E. unfold dot in E. lra.
  - intros i Hi t p q Ht. specialize (HG i Hi t (w p) (w q) Ht). unfold violation, margin. simpl.
    rewrite !(dot_comm n _ (x i)), dot_affine. unfold mix, mix_real, mix_vec in *.
    unfold add at 1, scale at 1 2. lra.
  - intros i _ t p q. cbv. ring.
  - pose (z := {| w := origin; b := 0; zeta := fun i => 2 + Rabs (G i origin) |}).
    assert (V : forall i, violation z i < 0).
    { intros. unfold violation, margin. simpl. rewrite dot_comm, dot_origin. split_Rabs; lra. }
    exists z. repeat split; auto using Rlt_le. intros. simpl. split_Rabs; lra.
Qed.

Theorem optimal_iff_kkt z :
  convex r -> (each i < m, convex (G i)) -> optimal P z <-> exists alpha, kkt z alpha.
Proof.
  intros Hr HG. split; [|intros [alpha K]; now apply (kkt_optimal z alpha)].
  intros [F B]. destruct (multipliers_attained _ _ _ _ _ _ _ z (svm_slater Hr HG))
    as (alpha & beta & nu & S).
  - split; [now apply admissible_iff|]. intros. now apply B, admissible_iff.
  - exists alpha. now apply (lagrange_iff_kkt z alpha beta).
Qed.

End Conditions.

End Svm.
