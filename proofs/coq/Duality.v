(** Lagrange duality: weak duality, sufficiency of saddle points, and existence of multipliers
    under Slater's condition. *)

From Coq Require Import Classical.
From Rsvm Require Export Convexity.

Section Duality.
Context {X : Type} `{Mix X}.

(** * One constraint at a time *)

(** The segment from a point with g > 0 to one with g < 0 meets g <= 0, and g = 0 if g is affine. *)
Lemma crossing (f g : X -> R) v x y :
  convex f -> 0 < g x -> g y < 0 ->
  (forall t, 0 <= t <= 1 -> t * g x + (1 - t) * g y = 0 -> v <= f (mix t x y)) ->
  (v - f x) / g x <= (v - f y) / g y.
Proof.
  intros F Hx Hy B. pose (t := - g y / (g x - g y)).
  assert (E : t * (g x - g y) = - g y) by (unfold t; field; lra).
  assert (Ht : 0 < t < 1) by nra.
  specialize (B t ltac:(lra) ltac:(lra)). specialize (F t x y ltac:(lra)).
  set (a := (v - f x) / g x). set (b := (v - f y) / g y).
  assert (Ea : f x = v - a * g x) by (unfold a; field; lra).
  assert (Eb : f y = v - b * g y) by (unfold b; field; lra).
  rewrite Ea, Eb in F. assert (0 < t * g x) by nra.
  assert (b * (t * g x + (1 - t) * g y) = 0) by (apply Rmult_eq_0_compat_l; lra). nra.
Qed.

Lemma slope_bound v a b c :
  (0 < b -> (v - a) / b <= c) -> (b < 0 -> c <= (v - a) / b) -> (b = 0 -> v <= a) ->
  v <= a + c * b.
Proof.
  intros P N Z. destruct (Rtotal_order b 0) as [Hb|[Hb|Hb]]; [|subst; lra|];
    assert ((v - a) / b * b = v - a) by (field; lra); [specialize (N Hb)|specialize (P Hb)]; nra.
Qed.

Lemma separate (A B : R -> Prop) :
  (exists a, A a) -> (exists b, B b) -> (forall a b, A a -> B b -> a <= b) ->
  exists c, (forall a, A a -> a <= c) /\ (forall b, B b -> c <= b).
Proof.
  intros HA [b0 HB] L. destruct (completeness A) as (c & Up & Least); auto.
  - exists b0. intros a. auto.
  - exists c. split; [easy|]. intros b Hb. apply Least. intros a. auto.
Qed.

Lemma one_inequality (S : X -> Prop) f g v x0 :
  convex_set S -> convex f -> convex g -> S x0 -> g x0 < 0 ->
  (forall x, S x -> g x <= 0 -> v <= f x) ->
  exists c, 0 <= c /\ forall x, S x -> v <= f x + c * g x.
Proof.
  intros HS F G S0 G0 B.
  destruct (separate (fun a => a = 0 \/ exists x, S x /\ 0 < g x /\ a = (v - f x) / g x)
                     (fun b => exists y, S y /\ g y < 0 /\ b = (v - f y) / g y))
    as (c & Low & High); eauto.
  - intros a b [->|(x & Sx & Gx & ->)] (y & Sy & Gy & ->).
    + specialize (B y Sy ltac:(lra)). pose proof (Rinv_lt_0_compat _ Gy). unfold Rdiv. nra.
    + apply crossing; auto. intros t Ht E. apply B; [auto|]. rewrite <- E. now apply G.
  - exists c. split; [auto|]. intros x Sx. apply slope_bound; intros; eauto 6. apply B; [easy|lra].
Qed.

Lemma one_equation (S : X -> Prop) f h v x0 :
  affine_set S -> convex f -> affine h -> S x0 -> h x0 = 0 ->
  (forall x, S x -> h x = 0 -> v <= f x) ->
  exists c, forall x, S x -> v <= f x + c * h x.
Proof.
  intros HS F A S0 H0 B. destruct (classic (exists x, S x /\ h x <> 0)) as [(x1 & S1 & H1)|Null].
  - assert (Any : forall a, exists x, S x /\ h x = a).
    { intros a. exists (mix (a / h x1) x1 x0). split; [auto|]. rewrite A, H0. now field. }
    destruct (separate (fun a => exists x, S x /\ 0 < h x /\ a = (v - f x) / h x)
                       (fun b => exists y, S y /\ h y < 0 /\ b = (v - f y) / h y))
      as (c & Low & High).
    + destruct (Any 1) as (x & ? & ?). eexists. exists x. repeat split; auto; lra.
    + destruct (Any (-1)) as (x & ? & ?). eexists. exists x. repeat split; auto; lra.
    + intros a b (x & Sx & Gx & ->) (y & Sy & Gy & ->).
      apply crossing; auto. intros t Ht E. apply B; [auto|]. now rewrite A.
    + exists c. intros x Sx. apply slope_bound; intros; eauto 6.
  - exists 0. intros x Sx. enough (v <= f x) by lra. apply B; [easy|]. apply NNPP. eauto.
Qed.

(** * Families of constraints *)

Lemma each_succ m (P : nat -> Prop) : (each i < m, P i) -> P m -> each i < (S m), P i.
Proof. intros B L i Hi. destruct (Nat.eq_dec i m) as [->|]; [easy|apply B; lia]. Qed.

Lemma update_nonneg m a c : (each i < m, 0 <= a i) -> 0 <= c -> each i < (S m), 0 <= update a m c i.
Proof. intros. unfold update. destruct Nat.eq_dec; [easy|]. apply H0. lia. Qed.

Lemma strict_inequalities (D : X -> Prop) (g : nat -> X -> R) v x0 m : forall f,
  convex_set D -> convex f -> (each i < m, convex (g i)) -> D x0 -> (each i < m, g i x0 < 0) ->
  (forall x, D x -> (each i < m, g i x <= 0) -> v <= f x) ->
  exists a, (each i < m, 0 <= a i) /\ forall x, D x -> v <= f x + sum m (fun i => a i * g i x).
Proof.
  induction m; intros f HD F G D0 G0 B.
  - exists origin. split; [lia|]. intros. simpl. rewrite Rplus_0_r. apply B; [easy|lia].
  - destruct (one_inequality (fun x => D x /\ each i < m, g i x <= 0) f (g m) v x0)
      as (c & Hc & Bc); auto using sublevel_convex.
    { split; [easy|]. intros. left. auto. }
    { intros x [? ?] ?. apply B; [easy|now apply each_succ]. }
    destruct (IHm (fun x => f x + c * g m x)) as (a & Ha & Ba);
      auto using convex_plus, convex_scale.
    exists (update a m c). split; [now apply update_nonneg|].
    intros x Dx. rewrite sum_update. specialize (Ba x Dx). lra.
Qed.

Lemma affine_scale_convex c (h : X -> R) : affine h -> convex (fun x => c * h x).
Proof. intros A t x y _. rewrite A. lra. Qed.

Lemma affine_equations (D : X -> Prop) (h : nat -> X -> R) v x0 m : forall f,
  affine_set D -> convex f -> (each i < m, affine (h i)) -> D x0 -> (each i < m, h i x0 = 0) ->
  (forall x, D x -> (each i < m, h i x = 0) -> v <= f x) ->
  exists a, forall x, D x -> v <= f x + sum m (fun i => a i * h i x).
Proof.
  induction m; intros f HD F A D0 Z B.
  - exists origin. intros. simpl. rewrite Rplus_0_r. apply B; [easy|lia].
  - destruct (one_equation (fun x => D x /\ each i < m, h i x = 0) f (h m) v x0) as (c & Bc);
      auto using level_affine.
    { intros x [? ?] ?. apply B; [easy|now apply each_succ]. }
    destruct (IHm (fun x => f x + c * h m x)) as (a & Ba);
      auto using convex_plus, affine_scale_convex.
    exists (update a m c). intros x Dx. rewrite sum_update. specialize (Ba x Dx). lra.
Qed.

(** Affine inequalities need no strict point. If the last one is strict nowhere, it acts as an
    equation, and a certificate of that fact repairs the sign of the equation's multiplier. *)
Lemma affine_inequalities (g : nat -> X -> R) x0 m : forall (D : X -> Prop) f v,
  affine_set D -> convex f -> (each i < m, affine (g i)) -> D x0 -> (each i < m, g i x0 <= 0) ->
  (forall x, D x -> (each i < m, g i x <= 0) -> v <= f x) ->
  exists a, (each i < m, 0 <= a i) /\ forall x, D x -> v <= f x + sum m (fun i => a i * g i x).
Proof.
  induction m; intros D f v HD F A D0 G0 B.
  { exists origin. split; [lia|]. intros. simpl. rewrite Rplus_0_r. apply B; [easy|lia]. }
  destruct (classic (exists x, (D x /\ each i < m, g i x <= 0) /\ g m x < 0))
    as [(x1 & D1 & G1)|Never].
  - destruct (one_inequality (fun x => D x /\ each i < m, g i x <= 0) f (g m) v x1)
      as (c & Hc & Bc); auto using affine_convex.
    { apply sublevel_convex; auto using affine_convex. intros t x y _. apply HD. }
    { intros x [? ?] ?. apply B; [easy|now apply each_succ]. }
    destruct (IHm D (fun x => f x + c * g m x) v) as (a & Ha & Ba);
      auto using convex_plus, affine_scale_convex.
    exists (update a m c). split; [now apply update_nonneg|].
    intros x Dx. rewrite sum_update. specialize (Ba x Dx). lra.
  - assert (Tight : forall x, D x -> (each i < m, g i x <= 0) -> 0 <= g m x)
      by (intros; apply Rnot_lt_le; intro; apply Never; eauto).
    assert (Z : g m x0 = 0) by (apply Rle_antisym; auto).
    destruct (IHm D (g m) 0) as (b & Hb & Bb); auto using affine_convex.
    destruct (IHm (fun x => D x /\ g m x = 0) f v) as (a & Ha & Ba); auto.
    { intros t x y [? Ex] [? Ey]. split; [auto|]. rewrite A, Ex, Ey by auto. ring. }
    { intros x [? ?] ?. apply B; [easy|apply each_succ; [easy|lra]]. }
    destruct (one_equation D (fun x => f x + sum m (fun i => a i * g i x)) (g m) v x0)
      as (c & Bc); auto.
    { apply convex_plus, convex_weighted_sum; auto using affine_convex. }
    pose proof (Rabs_pos c).
    exists (update (fun i => a i + Rabs c * b i) m (c + Rabs c)). split.
    + apply update_nonneg; [|split_Rabs; lra]. intros i Hi.
      specialize (Ha i Hi). specialize (Hb i Hi). nra.
    + intros x Dx. rewrite sum_update. specialize (Bc x Dx). specialize (Bb x Dx).
      replace (sum m (fun i => (a i + Rabs c * b i) * g i x))
        with (sum m (fun i => a i * g i x) + Rabs c * sum m (fun i => b i * g i x))
        by (termwise; intros; ring).
      nra.
Qed.

(** * The problem: minimise f subject to g_i <= 0 (i < k), a_i <= 0 (i < l), h_i = 0 (i < e)

    The two families of inequalities differ only in [slater], where the a_i are affine. *)

Variables (f : X -> R) (k l e : nat) (g a h : nat -> X -> R).

Definition admissible (x : X) : Prop :=
  (each i < k, g i x <= 0) /\ (each i < l, a i x <= 0) /\ (each i < e, h i x = 0).

Definition minimiser (x : X) : Prop := admissible x /\ forall y, admissible y -> f x <= f y.

Definition lagrangian (lambda mu nu : nat -> R) (x : X) : R :=
  f x + sum k (fun i => lambda i * g i x) + sum l (fun i => mu i * a i x)
      + sum e (fun i => nu i * h i x).

Definition dual_feasible (lambda mu : nat -> R) : Prop :=
  (each i < k, 0 <= lambda i) /\ (each i < l, 0 <= mu i).

Definition complementary (lambda mu : nat -> R) (x : X) : Prop :=
  (each i < k, lambda i * g i x = 0) /\ (each i < l, mu i * a i x = 0).

(** The KKT conditions, with stationarity read as: x minimises the Lagrangian. *)
Definition saddle_point (x : X) (lambda mu nu : nat -> R) : Prop :=
  admissible x /\ dual_feasible lambda mu /\ complementary lambda mu x /\
  forall y, lagrangian lambda mu nu x <= lagrangian lambda mu nu y.

Lemma penalty_nonpos m (c u : nat -> R) :
  (each i < m, 0 <= c i) -> (each i < m, u i <= 0) -> sum m (fun i => c i * u i) <= 0.
Proof.
  intros C U. apply sum_nonpos. intros i Hi. specialize (C i Hi). specialize (U i Hi). nra.
Qed.

Lemma penalty_zero m (c u : nat -> R) :
  (each i < m, 0 <= c i) -> (each i < m, u i <= 0) -> 0 <= sum m (fun i => c i * u i) ->
  each i < m, c i * u i = 0.
Proof.
  intros C U S i Hi. enough (-1 * (c i * u i) = 0) by lra. revert i Hi.
  apply sum_zero_terms; [|rewrite sum_scale; lra].
  intros i Hi. specialize (C i Hi). specialize (U i Hi). nra.
Qed.

Lemma equations_vanish nu x : admissible x -> sum e (fun i => nu i * h i x) = 0.
Proof. intros (_ & _ & Z). apply sum_zero. intros. rewrite Z by easy. ring. Qed.

(** A lower bound of the Lagrangian bounds the problem. No convexity is needed. *)
Theorem weak_duality lambda mu nu v :
  dual_feasible lambda mu -> (forall y, v <= lagrangian lambda mu nu y) ->
  forall x, admissible x -> v <= f x.
Proof.
  intros [L M] B x Hx. specialize (B x). unfold lagrangian in B.
  rewrite equations_vanish in B by easy. destruct Hx as (G & A & _).
  pose proof (penalty_nonpos _ _ _ L G). pose proof (penalty_nonpos _ _ _ M A). simpl in *. lra.
Qed.

Theorem saddle_point_sufficient x lambda mu nu : saddle_point x lambda mu nu -> minimiser x.
Proof.
  intros (Hx & D & [L M] & B). split; [easy|]. apply (weak_duality lambda mu nu); [easy|].
  intros y. eapply Rle_trans; [|apply B]. unfold lagrangian.
  rewrite equations_vanish, (sum_zero _ _ L), (sum_zero _ _ M) by easy. lra.
Qed.

(** A convex problem with a feasible point at which the non-affine constraints are strict. *)
Definition slater : Prop :=
  convex f /\ (each i < k, convex (g i)) /\ (each i < l, affine (a i)) /\
  (each i < e, affine (h i)) /\ exists x0, admissible x0 /\ each i < k, g i x0 < 0.

(** Every lower bound of the problem, so its infimum too, is attained by the dual. *)
Theorem strong_duality v :
  slater -> (forall x, admissible x -> v <= f x) ->
  exists lambda mu nu, dual_feasible lambda mu /\ forall x, v <= lagrangian lambda mu nu x.
Proof.
  intros (F & G & A & E & x0 & (_ & A0 & E0) & G0) B.
  pose (Plane := fun x => True /\ each i < e, h i x = 0).
  assert (HP : affine_set Plane) by now apply level_affine.
  destruct (strict_inequalities (fun x => Plane x /\ each i < l, a i x <= 0) g v x0 k f)
    as (lambda & L & B1); try easy.
  { apply sublevel_convex; auto using affine_convex. intros t x y _. apply HP. }
  { intros x [[_ ?] ?] ?. now apply B. }
  pose (f1 := fun x => f x + sum k (fun i => lambda i * g i x)).
  assert (F1 : convex f1) by now apply convex_plus, convex_weighted_sum.
  destruct (affine_inequalities a x0 l Plane f1 v) as (mu & M & B2); try easy.
  { intros. now apply B1. }
  destruct (affine_equations (fun _ => True) h v x0 e
              (fun x => f1 x + sum l (fun i => mu i * a i x)))
    as (nu & B3); try easy.
  { apply convex_plus, convex_weighted_sum; auto using affine_convex. }
  { intros. now apply B2. }
  exists lambda, mu, nu. split; [easy|]. intros. now apply B3.
Qed.

Theorem multipliers_attained x :
  slater -> minimiser x -> exists lambda mu nu, saddle_point x lambda mu nu.
Proof.
  intros S [Hx B]. destruct (strong_duality (f x) S B) as (lambda & mu & nu & [L M] & Low).
  exists lambda, mu, nu. pose proof (Low x) as At. pose proof Hx as (G & A & _).
  pose proof (penalty_nonpos _ _ _ L G) as PG. pose proof (penalty_nonpos _ _ _ M A) as PA.
  unfold lagrangian in At. rewrite equations_vanish in At by easy. simpl in PG, PA.
  repeat split; try easy; try apply Hx; try (apply penalty_zero; auto; lra).
  intros y. eapply Rle_trans; [|apply Low]. unfold lagrangian.
  rewrite equations_vanish by easy. lra.
Qed.

End Duality.
