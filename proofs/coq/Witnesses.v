(** Instances with one feature. They show that the theorems' hypotheses can be met, and that two
    printed statements are false. *)

From Coq Require Import List.
From Rsvm Require Export Proposition1 Corollary1 Corollary2.
Import ListNotations.

Definition entries (l : list R) : vec := fun i => nth i l 0.

Definition on_a_line (xs ys : list R) : dataset :=
  {| m := length xs; n := 1; x := fun i _ => entries xs i; y := entries ys |}.

Definition at_point (w0 b0 : R) (slacks : list R) : point :=
  {| w := fun _ => w0; b := b0; zeta := entries slacks |}.

Local Notation L2 := (Finite 2).
Local Arguments norm : simpl never.
Local Arguments dual : simpl never.

Ltac compute_instance :=
  unfold objective, violation, margin, pull, combination, dot, norm_powers, weight, ones; simpl;
  rewrite ?dual_2, ?norm_size_1, ?power_2 by (apply Rabs_pos || simpl; lra);
  unfold scale, entries; simpl.

Ltac every_sample := intros [|[|[|i]]] Hi; simpl in Hi; try lia; clear Hi.

Ltac check_kkt :=
  split; [every_sample..| |intros v]; compute_instance; try split_Rabs; try lra.

(** * x = (1, -1), y = (+, -), C = (2, 1), gamma = 1/2, r = |w|^2 / 2 *)

Definition pair := on_a_line [1; -1] [1; -1].
Definition pair_costs := entries [2; 1].
Definition pair_radii := entries [1/2; 1/2].
Definition pair_optimum := at_point 1 (1/2) [0; 1].
Definition square (eta : R) := norm_powers pair 1 (fun _ => eta) (fun _ => L2) (fun _ => 2).

Lemma pair_labelled : labelled pair.
Proof. every_sample; compute_instance; lra. Qed.

Lemma pair_radii_nonneg : each i < (m pair), 0 <= pair_radii i.
Proof. unfold pair_radii. every_sample; compute_instance; lra. Qed.

Example pair_kkt : kkt_I pair (square (1/2)) (dual L2) pair_radii pair_costs pair_optimum ones.
Proof.
  unfold square, pair_radii, pair_costs. check_kkt; pose proof (pow2_ge_0 (v O - 1)); nra.
Qed.

Example pair_optimal :
  let P3 := problem_3 pair (square (1/2)) L2 pair_radii pair_costs in
  optimal P3 pair_optimum /\ cost P3 pair_optimum = 3/2.
Proof.
  split; [|simpl; unfold square, pair_costs; compute_instance; split_Rabs; lra].
  rewrite (same_optimal _ _ _ (problem_3_is_5 _ _ _ _ pair_labelled valid_2 pair_radii_nonneg _)).
  exact (kkt_optimal _ _ _ _ _ _ pair_kkt).
Qed.

Lemma pair_largest : maximum (m pair) pair_radii = 1/2.
Proof. unfold pair_radii, entries. simpl. rewrite (Rmax_right 0), Rmax_right; lra. Qed.

Example pair_tau : tau pair L2 pair_radii pair_optimum = 2/3.
Proof. unfold tau. rewrite pair_largest. compute_instance. rewrite Rabs_R1. lra. Qed.

Lemma pair_costs_kept z alpha :
  each i < 2, costs pair L2 pair_radii pair_costs z alpha i = pair_costs i.
Proof.
  unfold costs, mapped_costs. rewrite pair_largest.
  every_sample; (destruct Rlt_dec as [Less|]; [cbv [pair_radii entries nth] in Less; lra|easy]).
Qed.

(** (4) as the map builds it for this instance, but with the weight eta' left open. *)
Definition pair_target (eta' : R) :=
  problem_4 pair (square eta') (weight pair pair_radii ones) (dual L2)
    (costs pair L2 pair_radii pair_costs pair_optimum ones).

Lemma pair_target_cost eta' z :
  cost (pair_target eta') z = eta' * w z O ^ 2 + Rabs (w z O) + 2 * zeta z O + zeta z 1%nat.
Proof.
  simpl. unfold objective. simpl. rewrite !pair_costs_kept by lia.
  unfold square, pair_radii, pair_costs. compute_instance. split_Rabs; lra.
Qed.

(** With the power 1 - d, eta' = 3/4, and (2/3, 1/3) is optimal with the value 5/3. *)
Example corrected_power :
  optimal (pair_target (3/4)) (mapped pair (2/3) pair_optimum) /\
  cost (pair_target (3/4)) (mapped pair (2/3) pair_optimum) = 5/3.
Proof.
  destruct pair_optimal as [O V].
  destruct (proposition_1_norm_powers pair L2 pair_radii pair_costs pair_labelled valid_2
              pair_radii_nonneg 1 (fun _ => 1/2) (fun _ => L2) (fun _ => 2) pair_optimum)
    as [_ T]; [simpl; intros; lra|exact O|].
  specialize (T ones pair_kkt). fold (square (1/2)) in T. rewrite V, pair_tau in T.
  replace (1/2 * power (2/3) (1 - 2)) with (3/4) in T
    by (replace (1 - 2) with (- (1)) by ring; rewrite power_opp, power_1; lra).
  destruct T as [O' V']. split; [exact O'|]. etransitivity; [exact V'|]. compute_instance. lra.
Qed.

(** With the printed power 2 - d, eta' = 1/2. Then (1, 0) costs 3/2, and every point on the
    robust hyperplane, whatever its scale and slacks, costs at least 14/9. *)
Example printed_power_misses z :
  b z = w z O / 2 -> feasible (pair_target (1/2)) z ->
  14/9 <= cost (pair_target (1/2)) z /\ ~ optimal (pair_target (1/2)) z.
Proof.
  intros Plane F. assert (Low : 14/9 <= cost (pair_target (1/2)) z).
  { rewrite pair_target_cost. generalize (F O ltac:(simpl; lia)), (F 1%nat ltac:(simpl; lia)).
    compute_instance. pose proof (pow2_ge_0 (w z O - 2/3)). split_Rabs; lra. }
  split; [easy|]. intros [_ B]. specialize (B (at_point 1 0 [0; 0])).
  rewrite (pair_target_cost _ (at_point _ _ _)) in B.
  enough (cost (pair_target (1/2)) z <= 3/2) by lra. eapply Rle_trans; [apply B|].
  - every_sample; compute_instance; lra.
  - compute_instance. split_Rabs; lra.
Qed.

(** Proposition 1 for the regulariser's weights eta_k tau^(e - d_k). *)
Definition proposition_1_with_power (e : R) : Prop :=
  forall D q gamma C l eta pk d z alpha,
    labelled D -> valid q -> (each i < (m D), 0 <= gamma i) ->
    (each k < l, 0 <= eta k /\ valid (pk k) /\ 1 <= d k) ->
    let r := norm_powers D l eta pk d in
    let t := tau D q gamma z in
    let r' := norm_powers D l (fun k => eta k * power t (e - d k)) pk d in
    optimal (problem_3 D r q gamma C) z -> kkt_I D r (dual q) gamma C z alpha ->
    optimal (problem_4 D r' (weight D gamma alpha) (dual q) (costs D q gamma C z alpha))
      (mapped D t z).

Theorem power_1_minus_d_is_true : proposition_1_with_power 1.
Proof.
  intros D q gamma C l eta pk d z alpha L Q G H r t r' O K.
  exact (proj1 (proj2 (proposition_1_norm_powers D q gamma C L Q G l eta pk d z H O) alpha K)).
Qed.

Theorem power_2_minus_d_is_false : ~ proposition_1_with_power 2.
Proof.
  intros Printed.
  specialize (Printed pair L2 pair_radii pair_costs 1%nat (fun _ => 1/2) (fun _ => L2) (fun _ => 2)
                pair_optimum ones pair_labelled valid_2 pair_radii_nonneg ltac:(simpl; intros; lra)
                (proj1 pair_optimal) pair_kkt).
  cbv beta in Printed. replace (2 - 2) with 0 in Printed by ring.
  rewrite power_0, Rmult_1_r in Printed.
  refine (proj2 (printed_power_misses _ _ (proj1 Printed)) Printed). compute_instance. lra.
Qed.

(** * The converse of Corollary 1 needs L > 0: x = (1, 1, -1), y = (+, +, -), R = 1 *)

Definition triple := on_a_line [1; 1; -1] [1; 1; -1].

Theorem corollary_1_converse_as_printed_is_false :
  let z := at_point 1 0 [0; 0; 0] in
  let alpha := entries [1/2; 0; 1/2] in
  labelled triple /\ kkt_7 triple L2 1 z alpha /\ optimal (problem_7 triple L2 1) z /\
  1 / sum 3 alpha = 1 /\ forall z', b z' = 0 -> ~ optimal (problem_6 triple L2 1) z'.
Proof.
  intros z alpha. assert (L : labelled triple) by (every_sample; compute_instance; lra).
  assert (K : kkt_7 triple L2 1 z alpha) by (unfold z, alpha; check_kkt).
  split; [easy|]. split; [easy|]. split; [apply optimal_7_iff_kkt; eauto using valid_2; lra|].
  split; [unfold alpha; compute_instance; lra|]. intros z' Plane O.
  apply (optimal_6_iff_kkt _ _ L valid_2) in O as [a O]; [|lra]. apply kkt_optimal in O as [F B].
  assert (Better : feasible (penalised_svm triple (fun _ => 0) (fun _ v => 1 * norm 1 (dual L2) v)
    ones)
                     (at_point 0 1 [0; 0; 2])) by (every_sample; compute_instance; split_Rabs; lra).
  generalize (B _ Better), (F O ltac:(simpl; lia)), (F 1%nat ltac:(simpl; lia)),
    (F 2%nat ltac:(simpl; lia)).
  simpl. compute_instance. split_Rabs; lra.
Qed.

(** * The corollaries' hypotheses can be met, with w <> 0 and L > 0 *)

Ltac check_example := split; [check_kkt|compute_instance; try split_Rabs; lra].

Example meets_6 : kkt_6 pair L2 1 (at_point 1 0 [1; 1]) ones.
Proof. check_kkt. Qed.

Example meets_7 :
  let z := at_point (1/2) 0 [1/2; 1/2] in kkt_7 pair L2 2 z ones /\ 0 < sum 2 (zeta z).
Proof. cbv zeta. check_example. Qed.

Example meets_10 :
  let z := at_point 1 0 [1; 1] in kkt_10 pair (1/2) (1/2) z ones /\ 0 < norm 1 L2 (w z).
Proof. cbv zeta. check_example. Qed.

Example meets_11 :
  let z := at_point (2/3) 0 [2/3; 2/3] in kkt_11 pair (3/4) (1/2) z ones /\ 0 < sum 2 (zeta z).
Proof. cbv zeta. check_example; pose proof (pow2_ge_0 (v O - 2/3)); lra. Qed.

Example meets_12 :
  let z := at_point (1/2) 0 [1/2; 1/2] in
  kkt_12 pair 1 2 z ones /\ 0 < sum 2 (zeta z) /\ 1 * norm 1 (Finite 1) (w z) < sum 2 ones.
Proof. cbv zeta. check_example; pose proof (pow2_ge_0 (v O - 1/2)); lra. Qed.
