(** Convex and affine functions and sets. *)

From Rsvm Require Export Powers.

(** A space in which [mix t x y] stands for t x + (1 - t) y. No law about [mix] is needed,
    so the results hold in every real vector space. *)
Class Mix (X : Type) := mix : R -> X -> X -> X.

Global Instance mix_real : Mix R := fun t x y => t * x + (1 - t) * y.
Global Instance mix_vec : Mix vec := fun t u v => add (scale t u) (scale (1 - t) v).
Global Instance mix_pair {X Y} `{Mix X} `{Mix Y} : Mix (X * Y) :=
  fun t a b => (mix t (fst a) (fst b), mix t (snd a) (snd b)).

Section Convexity.
Context {X : Type} `{Mix X}.

Definition convex (f : X -> R) : Prop :=
  forall t x y, 0 <= t <= 1 -> f (mix t x y) <= t * f x + (1 - t) * f y.
Definition affine (f : X -> R) : Prop :=
  forall t x y, f (mix t x y) = t * f x + (1 - t) * f y.
Definition convex_set (S : X -> Prop) : Prop :=
  forall t x y, 0 <= t <= 1 -> S x -> S y -> S (mix t x y).
Definition affine_set (S : X -> Prop) : Prop :=
  forall t x y, S x -> S y -> S (mix t x y).

Lemma affine_convex f : affine f -> convex f.
Proof. intros A t x y _. rewrite A. lra. Qed.

Lemma convex_constant c : convex (fun _ => c).
Proof. intros t x y _. lra. Qed.

Lemma convex_plus f g : convex f -> convex g -> convex (fun x => f x + g x).
Proof. intros F G t x y Ht. specialize (F t x y Ht). specialize (G t x y Ht). lra. Qed.

Lemma convex_scale c f : 0 <= c -> convex f -> convex (fun x => c * f x).
Proof. intros Hc F t x y Ht. specialize (F t x y Ht). nra. Qed.

Lemma convex_sum m (f : nat -> X -> R) :
  (each i < m, convex (f i)) -> convex (fun x => sum m (fun i => f i x)).
Proof. induction m; simpl; intros; [apply convex_constant|apply convex_plus; auto]. Qed.

Lemma convex_weighted_sum m c (f : nat -> X -> R) :
  (each i < m, 0 <= c i) -> (each i < m, convex (f i)) ->
  convex (fun x => sum m (fun i => c i * f i x)).
Proof. intros. apply (convex_sum m (fun i x => c i * f i x)). auto using convex_scale. Qed.

Lemma convex_max f g : convex f -> convex g -> convex (fun x => Rmax (f x) (g x)).
Proof.
  intros F G t x y Ht. specialize (F t x y Ht). specialize (G t x y Ht).
  pose proof (Rmax_l (f x) (g x)). pose proof (Rmax_r (f x) (g x)).
  pose proof (Rmax_l (f y) (g y)). pose proof (Rmax_r (f y) (g y)). apply Rmax_lub; nra.
Qed.

Lemma convex_power f d :
  convex f -> (forall x, 0 <= f x) -> 1 <= d -> convex (fun x => power (f x) d).
Proof.
  intros F P Hd t x y Ht. pose (a := t * f x + (1 - t) * f y).
  assert (Ha : 0 <= a) by (unfold a; pose proof (P x); pose proof (P y); nra).
  apply Rle_trans with (power a d); [apply power_le; [lra|split; [apply P|now apply F]]|].
  pose proof (Rmult_le_compat_l t _ _ ltac:(lra) (power_tangent a (f x) d Ha (P x) Hd)).
  pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (power_tangent a (f y) d Ha (P y) Hd)).
  unfold a in *. lra.
Qed.

Lemma sublevel_convex S m (g : nat -> X -> R) :
  convex_set S -> (each i < m, convex (g i)) ->
  convex_set (fun x => S x /\ each i < m, g i x <= 0).
Proof.
  intros HS G t x y Ht [Sx Gx] [Sy Gy]. split; [auto|]. intros i Hi.
  specialize (G i Hi t x y Ht). specialize (Gx i Hi). specialize (Gy i Hi). nra.
Qed.

Lemma level_affine S m (h : nat -> X -> R) :
  affine_set S -> (each i < m, affine (h i)) -> affine_set (fun x => S x /\ each i < m, h i x = 0).
Proof.
  intros HS A t x y [Sx Hx] [Sy Hy]. split; [auto|]. intros i Hi. rewrite A, Hx, Hy by easy. ring.
Qed.

End Convexity.

Lemma dot_affine n u : affine (dot n u).
Proof. intros t x y. unfold mix, mix_vec. now rewrite dot_add_r, !dot_scale_r. Qed.

(** f (t w) = t f (w) for t > 0. *)
Definition homogeneous (f : vec -> R) : Prop := forall t w, 0 < t -> f (scale t w) = t * f w.

(** f is a function on R^n: it reads the first n entries only. *)
Definition on_size (n : nat) (f : vec -> R) : Prop :=
  forall u v, (each j < n, u j = v j) -> f u = f v.

(** The function w |-> t r (w / t). *)
Definition perspective (t : R) (r : vec -> R) (w : vec) : R := t * r (scale (/ t) w).

Lemma perspective_at t r w : 0 < t -> perspective t r (scale t w) = t * r w.
Proof.
  intros. unfold perspective. do 2 f_equal. apply vec_ext. intros. unfold scale. field. lra.
Qed.

Lemma perspective_convex t r : 0 < t -> convex r -> convex (perspective t r).
Proof.
  intros Ht F. apply convex_scale; [lra|]. intros s u v Hs.
  replace (scale (/ t) (mix s u v)) with (mix s (scale (/ t) u) (scale (/ t) v)); [now apply F|].
  apply vec_ext. intros. unfold mix, mix_vec, add, scale. ring.
Qed.
