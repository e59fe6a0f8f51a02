(** Subgradients of compositions: with affine maps, powers, positive parts, absolute values,
    differentiable scalar functions and maxima. *)

From Rsvm Require Export Subgradients.

(** c is a subgradient of the scalar function phi at t. *)
Definition slope (phi : R -> R) (t c : R) : Prop := forall s, phi t + c * (s - t) <= phi s.

Definition nondecreasing (phi : R -> R) : Prop := forall s t, s <= t -> phi s <= phi t.

Lemma slope_nonneg phi t c : nondecreasing phi -> slope phi t c -> 0 <= c.
Proof. intros M S. specialize (S (t - 1)). specialize (M (t - 1) t). lra. Qed.

Theorem chain_rule n phi f w u :
  convex phi -> (nondecreasing phi /\ convex f) \/ affine f -> on_size n f ->
  subgradient n (fun v => phi (f v)) w u <->
  exists c s, slope phi (f w) c /\ subgradient n f w s /\ each j < n, u j = c * s j.
Proof.
  intros P Inner N.
  assert (T : forall c, slope phi (f w) c -> convex_term c f)
    by (intros c S; destruct Inner as [[? ?]|?]; [left|now right]; eauto using slope_nonneg).
  split.
  - intros S. pose (F := fun z : vec * R => phi (snd z) - dot n u (fst z)).
    pose (G := fun z : vec * R => f (fst z) - snd z).
    assert (CF : convex F).
    { intros t [x a] [y b] Ht. unfold F. simpl. rewrite dot_affine. specialize (P t a b Ht). lra. }
    assert (Dual : exists c, forall z, True -> phi (f w) - dot n u w <= F z + c * G z).
    { destruct Inner as [[M Cf]|A].
      - destruct (one_inequality (fun _ => True) F G (phi (f w) - dot n u w) (w, f w + 1))
          as (c & _ & B); eauto; try easy; unfold F, G.
        + intros t [x a] [y b] Ht. simpl. specialize (Cf t x y Ht). unfold mix at 2, mix_real. lra.
        + simpl. lra.
        + intros [x a] _. simpl. specialize (S x). specialize (M (f x) a). simpl in S. lra.
      - apply (one_equation (fun _ => True) F G _ (w, f w)); try easy; unfold F, G.
        + intros t [x a] [y b]. simpl. rewrite A. unfold mix, mix_real. ring.
        + simpl. ring.
        + intros [x a] _. simpl. intros. replace a with (f x) by lra. specialize (S x).
          simpl in S. lra. }
    destruct Dual as (c & B). unfold F, G in B.
    assert (Sc : slope phi (f w) c) by (intros s; specialize (B (w, s) I); simpl in B; lra).
    assert (Su : subgradient n (fun v => c * f v) w u)
      by (intros v; specialize (B (v, f w) I); simpl in B; lra).
    apply subgradient_scale in Su as (s & ?); eauto.
  - intros (c & s & Sc & S & E) v.
    assert (Su : subgradient n (fun v => c * f v) w u) by (apply subgradient_scale; eauto).
    specialize (Su v). specialize (Sc (f v)). simpl in Su. lra.
Qed.

(** The subgradients of f (B v + c) are B^T s. The matrix B has the rows B_0, ..., B_(k-1). *)
Theorem subgradient_affine_map n k f (B : nat -> vec) (c w u : vec) :
  convex f -> on_size k f ->
  let image := fun v i => dot n (B i) v + c i in
  subgradient n (fun v => f (image v)) w u <->
  exists s, subgradient k f (image w) s /\ each j < n, u j = combination k s B j.
Proof.
  intros F N image.
  assert (Adjoint : forall s v, dot k s (image v) = dot n (combination k s B) v + dot k s c).
  { intros. rewrite dot_combination. unfold dot at 1 3. termwise. intros. unfold image. ring. }
  split.
  - intros S.
    destruct (affine_equations (fun _ => True) (fun i (z : vec * vec) => image (fst z) i - snd z i)
                (f (image w) - dot n u w) (w, image w) k (fun z => f (snd z) - dot n u (fst z)))
      as (s & Low); try easy.
    + intros t [x x'] [y y'] Ht. simpl. rewrite dot_affine. specialize (F t x' y' Ht). lra.
    + intros i _ t [x x'] [y y']. unfold image. simpl. rewrite dot_affine.
      unfold mix, mix_vec, add, scale. ring.
    + intros. simpl. ring.
    + intros [x y] _ E. simpl in *. rewrite (N y (image x)); [specialize (S x); simpl in S; lra|].
      intros i Hi. specialize (E i Hi). lra.
    + exists s. split.
      * intros y. specialize (Low (w, y) I). rewrite dot_difference in Low. simpl in Low. lra.
      * apply (subgradient_linear n _ 0 w). intros v. specialize (Low (v, image w) I).
        rewrite dot_difference in Low. simpl in Low. rewrite !Adjoint in Low. lra.
  - intros (s & S & E) v. specialize (S (image v)). rewrite !Adjoint in S.
    rewrite !(dot_ext n u _ _ E). lra.
Qed.

(** * Slopes of the outer functions *)

Theorem slope_pos t c : slope (Rmax 0) t c <-> 0 <= c <= 1 /\ c * t = Rmax 0 t.
Proof.
  split.
  - intros S. pose proof (S 0). pose proof (S (2 * t)). pose proof (S (t + 1)).
    pose proof (S (t - 1)).
    unfold Rmax in *. repeat destruct Rle_dec; lra.
  - intros [Hc E] s. rewrite <- E. unfold Rmax. destruct Rle_dec; nra.
Qed.

Theorem slope_abs t c : slope Rabs t c <-> -1 <= c <= 1 /\ c * t = Rabs t.
Proof.
  split.
  - intros S. pose proof (S 0). pose proof (S (2 * t)). pose proof (S (t + 1)).
    pose proof (S (t - 1)).
    split_Rabs; lra.
  - intros [Hc E] s. rewrite <- E. clear E. split_Rabs; nra.
Qed.

Lemma slopes_convex phi : (forall t, exists c, slope phi t c) -> convex phi.
Proof.
  intros S t x y Ht. destruct (S (mix t x y)) as (c & Sc).
  pose proof (Rmult_le_compat_l t _ _ ltac:(lra) (Sc x)).
  pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (Sc y)). unfold mix, mix_real in *. lra.
Qed.

Lemma pos_convex : convex (Rmax 0) /\ nondecreasing (Rmax 0).
Proof.
  split; [|intros s t; apply Rle_max_compat_l].
  apply (convex_max (fun _ => 0) (fun t => t)); [apply convex_constant|intros t x y _; now right].
Qed.

Lemma abs_convex : convex Rabs.
Proof. intros t x y Ht. unfold mix, mix_real. split_Rabs; nra. Qed.

Lemma slope_unique phi t c d : derivable_pt_lim phi t d -> slope phi t c -> c = d.
Proof.
  intros D S. pose (tilted := (phi - mult_real_fct c id)%F).
  assert (T : derivable_pt_lim tilted t (d - c * 1))
    by (apply derivable_pt_lim_minus, derivable_pt_lim_scal, derivable_pt_lim_id; easy).
  enough (d - c * 1 = 0) by lra.
  apply (deriv_minimum tilted (t - 1) (t + 1) t (exist _ _ T)); try lra.
  intros s _ _. specialize (S s). unfold tilted, minus_fct, mult_real_fct, id. lra.
Qed.

Theorem slope_derivative phi t c d :
  convex phi -> derivable_pt_lim phi t d -> slope phi t c <-> c = d.
Proof.
  intros P D. split; [now apply slope_unique|intros ->].
  destruct (one_equation (fun _ => True) phi (fun s => t - s) (phi t) t) as (c & B); try easy.
  - intros a x y. cbv. ring.
  - ring.
  - intros s _ ?. right. f_equal. lra.
  - assert (S : slope phi t c) by (intros s; specialize (B s I); lra).
    now rewrite <- (slope_unique phi t c d D S).
Qed.

(** * Powers *)

Lemma power_of_nonpos s d : s <= 0 -> d <> 0 -> power s d = 0.
Proof. intros. unfold power. destruct Rlt_dec; [lra|now destruct Req_EM_T]. Qed.

Lemma power_slope t d : 1 < d -> slope (fun s => power s d) t (d * power t (d - 1)).
Proof.
  intros Hd s. pose proof (power_nonneg s d). destruct (Rle_dec t 0).
  - rewrite !(power_of_nonpos t) by lra. lra.
  - destruct (Rle_dec 0 s); [apply power_tangent; lra|].
    pose proof (power_tangent t 0 d ltac:(lra) ltac:(lra) ltac:(lra)) as T.
    rewrite power_of_0 in T by lra. pose proof (power_nonneg t (d - 1)).
    assert (0 <= d * power t (d - 1)) by nra. nra.
Qed.

Lemma power_nondecreasing d : 0 < d -> nondecreasing (fun s => power s d).
Proof.
  intros Hd s t ?. destruct (Rle_dec s 0); [|apply power_le; lra].
  rewrite power_of_nonpos by lra. apply power_nonneg.
Qed.

Lemma power_slope_unique t d c :
  1 < d -> 0 <= t -> slope (fun s => power s d) t c -> c = d * power t (d - 1).
Proof.
  intros Hd [Ht| <-] S.
  - revert S. apply slope_unique. rewrite power_Rpower by easy.
    apply (derivable_pt_lim_locally_ext (fun s => Rpower s d) _ t 0 (t + 1)); [lra| |].
    + intros. now rewrite power_Rpower.
    + now apply derivable_pt_lim_power.
  - rewrite power_of_0 by lra.
    destruct (slope_nonneg _ _ _ (power_nondecreasing d ltac:(lra)) S) as [Hc|]; [|lra].
    pose proof (power_pos (c / 2) (/ (d - 1)) ltac:(lra)) as Hs.
    specialize (S (power (c / 2) (/ (d - 1)))). simpl in S.
    rewrite power_of_0, (power_pred _ d), power_of_power, Rinv_l, power_1 in S by lra. nra.
Qed.

Theorem subgradient_power n f d w u :
  convex f -> on_size n f -> (forall v, 0 <= f v) -> 1 <= d ->
  subgradient n (fun v => power (f v) d) w u <->
  exists s, subgradient n f w s /\ each j < n, u j = d * power (f w) (d - 1) * s j.
Proof.
  intros F N P [Hd| <-].
  - rewrite (chain_rule n (fun s => power s d)); auto.
    + split; [intros (c & s & Sc & ?)|intros (s & ?)]; [|eauto using power_slope].
      rewrite <- (power_slope_unique _ _ _ Hd (P w) Sc). eauto.
    + apply slopes_convex. eauto using power_slope.
    + left. split; [apply power_nondecreasing; lra|easy].
  - replace (1 - 1) with 0 by ring.
    rewrite power_0, Rmult_1_l, <- subgradient_scale; [|left; split; [lra|easy]|easy].
    split; apply subgradient_ext; intros; rewrite power_1 by easy; ring.
Qed.

(** * Maxima *)

(** With the rules for sums, this gives the mixtures of the subgradients of the active branches. *)
Theorem subgradient_max n f g w u :
  convex f -> convex g ->
  subgradient n (fun v => Rmax (f v) (g v)) w u <->
  exists c, 0 <= c <= 1 /\ c * f w + (1 - c) * g w = Rmax (f w) (g w) /\
            subgradient n (fun v => c * f v + (1 - c) * g v) w u.
Proof.
  intros F G.
  assert (Below : forall c v, 0 <= c <= 1 -> c * f v + (1 - c) * g v <= Rmax (f v) (g v))
    by (intros; unfold Rmax; destruct Rle_dec; nra).
  split; [intros S|
    intros (c & Hc & E & S) v; specialize (S v); specialize (Below c v Hc); simpl in S; lra].
  set (top := Rmax (f w) (g w)).
  destruct (one_inequality (fun z : vec * R => g (fst z) <= snd z)
    (fun z => snd z - dot n u (fst z))
              (fun z => f (fst z) - snd z) (top - dot n u w) (w, top + 1)) as (c & Hc & B).
  - intros t [x a] [y b] Ht. simpl. specialize (G t x y Ht). unfold mix at 2, mix_real. nra.
  - intros t [x a] [y b] Ht. simpl. rewrite dot_affine. unfold mix, mix_real. lra.
  - intros t [x a] [y b] Ht. simpl. specialize (F t x y Ht). unfold mix at 2, mix_real. lra.
  - simpl. pose proof (Rmax_r (f w) (g w) : _ <= top). lra.
  - simpl. pose proof (Rmax_l (f w) (g w) : _ <= top). lra.
  - intros [x a]. simpl. specialize (S x). simpl in S. fold top in S.
    pose proof (Rmax_lub (f x) (g x) a). lra.
  - pose proof (Rmax_r (f w) (g w) : _ <= top). pose proof (Rmax_l (f w) (g w) : _ <= top).
    assert (c <= 1) by (specialize (B (w, top + 1)); simpl in B; specialize (B ltac:(lra)); nra).
    specialize (Below c w ltac:(lra)). fold top in Below.
    pose proof (fun v => B (v, g v) (Rle_refl _)) as At. simpl in At.
    exists c. split; [lra|split; [specialize (At w)|intros v; specialize (At v)]; lra].
Qed.
