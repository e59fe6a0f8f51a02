(** Subdifferential rules. Each describes the whole subdifferential, not only a part of it. *)

From Rsvm Require Export Norms Duality.

(** u is a subgradient of f at w: f v >= f w + u . (v - w) for every v. *)
Definition subgradient (n : nat) (f : vec -> R) (w u : vec) : Prop :=
  forall v, f w + (dot n u v - dot n u w) <= f v.

Lemma subgradient_ext n f g w u :
  (forall v, f v = g v) -> subgradient n f w u -> subgradient n g w u.
Proof. intros E S v. rewrite <- !E. apply S. Qed.

Lemma dot_ext n u u' v : (each j < n, u j = u' j) -> dot n u v = dot n u' v.
Proof. intros E. apply sum_ext. intros. now rewrite E. Qed.

Lemma dot_determines n u u' : (forall v, dot n u v = dot n u' v) -> each j < n, u j = u' j.
Proof.
  intros E j Hj. specialize (E (single j 1)). unfold dot in E.
  rewrite !sum_single in E by easy. lra.
Qed.

Lemma subgradient_entries n f w u u' :
  (each j < n, u j = u' j) -> subgradient n f w u' -> subgradient n f w u.
Proof. intros E S v. rewrite !(dot_ext n u u') by easy. apply S. Qed.

Theorem fermat n f w : subgradient n f w origin <-> forall v, f w <= f v.
Proof.
  split; intros S v; specialize (S v); rewrite ?(dot_comm n origin), ?dot_origin in *; lra.
Qed.

(** * Homogeneous functions and norms *)

Theorem subgradient_homogeneous n f w u :
  homogeneous f -> subgradient n f w u <-> (forall v, dot n u v <= f v) /\ dot n u w = f w.
Proof.
  intros Hf. split; [intros S|intros [B E] v; specialize (B v); lra].
  pose proof (S (scale 2 w)) as Up. pose proof (S (scale (/ 2) w)) as Down.
  rewrite Hf, dot_scale_r in Up, Down by lra. split; [intros v; specialize (S v)|]; lra.
Qed.

Theorem subgradient_norm n p w u :
  valid p -> subgradient n (norm n p) w u <-> norm n (dual p) u <= 1 /\ dot n u w = norm n p w.
Proof.
  intros Hp. rewrite subgradient_homogeneous by now apply norm_homogeneous.
  split; intros [B E]; (split; [|easy]).
  - destruct (holder_attained n p u Hp) as (d & Hd & <-). specialize (B d). lra.
  - intros v. pose proof (holder n p u v Hp). pose proof (norm_nonneg n p v). nra.
Qed.

Lemma subgradient_perspective n t r h w u :
  0 < t -> homogeneous h -> subgradient n (fun v => r v + h v) w u ->
  subgradient n (fun v => perspective t r v + h v) (scale t w) u.
Proof.
  intros Ht Hh S v. replace v with (scale t (scale (/ t) v))
    by (apply vec_ext; intros; unfold scale; field; lra).
  specialize (S (scale (/ t) v)). rewrite !perspective_at, !(Hh t), !(dot_scale_r n t) by easy. nra.
Qed.

(** * Existence, affine functions, multiples and sums *)

Lemma dot_difference n u v w : sum n (fun j => u j * (v j - w j)) = dot n u v - dot n u w.
Proof. unfold dot. termwise. intros. ring. Qed.

Theorem subgradient_exists n f w : convex f -> on_size n f -> exists u, subgradient n f w u.
Proof.
  intros F N.
  destruct (affine_equations (fun _ => True) (fun j (v : vec) => w j - v j) (f w) w n f) as (u & B);
    try easy.
  - intros j _ t x y. cbv. ring.
  - intros. ring.
  - intros v _ E. right. apply N. intros j Hj. specialize (E j Hj). lra.
  - exists u. intros v. specialize (B v I). rewrite dot_difference in B. lra.
Qed.

Theorem subgradient_affine n f w u :
  affine f -> subgradient n f w u <-> forall v, f v = f w + (dot n u v - dot n u w).
Proof.
  intros A. split; intros S v; [|rewrite (S v); lra].
  pose proof (S (mix 2 w v)) as Mirror. rewrite A, dot_affine in Mirror. specialize (S v). lra.
Qed.

Theorem subgradient_linear n a c w u :
  subgradient n (fun v => dot n a v + c) w u <-> each j < n, u j = a j.
Proof.
  rewrite subgradient_affine by (intros t x y; rewrite dot_affine; ring). split; intros E.
  - apply dot_determines. intros v. pose proof (E origin) as Z. rewrite !dot_origin in Z.
    specialize (E v). lra.
  - intros. rewrite !(dot_ext n u a) by easy. ring.
Qed.

(** The terms c f that keep a sum convex. *)
Definition convex_term (c : R) (f : vec -> R) : Prop := (0 <= c /\ convex f) \/ affine f.

Lemma convex_term_convex c f : convex_term c f -> convex (fun v => c * f v).
Proof. intros [[? ?]|?]; [now apply convex_scale|now apply affine_scale_convex]. Qed.

Theorem subgradient_scale n c f w u :
  convex_term c f -> on_size n f ->
  subgradient n (fun v => c * f v) w u <->
  exists s, subgradient n f w s /\ each j < n, u j = c * s j.
Proof.
  intros T N. split.
  - intros S. assert (Cases : 0 < c \/ convex f /\ (c = 0 \/ affine f))
      by (destruct T as [[[?|?] ?]|?]; auto using affine_convex).
    destruct Cases as [Hc|[F Flat]].
    + exists (scale (/ c) u). split; [|intros; unfold scale; field; lra].
      intros v. rewrite !dot_scale_l. apply Rmult_le_reg_l with c; [easy|].
      eapply Rle_trans; [|apply S]. right. field. lra.
    + destruct (subgradient_exists n f w F N) as (s & Hs). exists s. split; [easy|].
      apply (subgradient_linear n (scale c s) (c * (f w - dot n s w)) w).
      revert S. apply subgradient_ext. intros v. rewrite dot_scale_l.
      destruct Flat as [->|A]; [ring|]. rewrite (proj1 (subgradient_affine n f w s A) Hs v). ring.
  - intros (s & S & E). apply (subgradient_entries n _ w u (scale c s) E). intros v.
    rewrite !dot_scale_l. destruct T as [[? _]|A]; [specialize (S v); nra|].
    rewrite (proj1 (subgradient_affine n f w s A) S v). lra.
Qed.

(** The sum rule of Moreau and Rockafellar. *)
Theorem subgradient_plus n f g w u :
  convex f -> convex g -> on_size n f ->
  subgradient n (fun v => f v + g v) w u <->
  exists s t, subgradient n f w s /\ subgradient n g w t /\ each j < n, u j = s j + t j.
Proof.
  intros F G N. split.
  - intros S.
    destruct (affine_equations (fun _ => True) (fun j (z : vec * vec) => snd z j - fst z j)
                (f w + g w - dot n u w) (w, w) n (fun z => f (fst z) + g (snd z) - dot n u (snd z)))
      as (s & B); try easy.
    + intros t [x x'] [y y'] Ht. simpl. rewrite dot_affine.
      specialize (F t x y Ht). specialize (G t x' y' Ht). lra.
    + intros j _ t [x x'] [y y']. cbv. ring.
    + intros. simpl. ring.
    + intros [x y] _ E. simpl in *. rewrite (N x y); [specialize (S y); simpl in S; lra|].
      intros j Hj. specialize (E j Hj). lra.
    + exists s, (add u (scale (-1) s)). split; [|split; [|intros; unfold add, scale; ring]];
        intros v.
      * specialize (B (v, w) I). rewrite dot_difference in B. simpl in B. lra.
      * specialize (B (w, v) I). rewrite dot_difference in B. simpl in B.
        rewrite !dot_add_l, !dot_scale_l. lra.
  - intros (s & t & S & T & E). apply (subgradient_entries n _ w u (add s t) E). intros v.
    rewrite !dot_add_l. specialize (S v). specialize (T v). lra.
Qed.

Theorem subgradient_sum n m c (f : nat -> vec -> R) w : forall u,
  (each i < m, convex_term (c i) (f i)) -> (each i < m, on_size n (f i)) ->
  subgradient n (fun v => sum m (fun i => c i * f i v)) w u <->
  exists s, (each i < m, subgradient n (f i) w (s i)) /\ each j < n, u j = combination m c s j.
Proof.
  unfold combination. induction m; intros u T N; simpl.
  - assert (Z : subgradient n (fun _ => 0) w u <-> each j < n, u j = origin j).
    { rewrite <- (subgradient_linear n origin 0 w).
      split; apply subgradient_ext; intros; rewrite dot_comm, dot_origin; ring. }
    rewrite Z. split; [intros; exists (fun _ => origin); split; [lia|easy]|now intros (s & _ & E)].
  - rewrite subgradient_plus; auto using convex_term_convex.
    2: { apply (convex_sum m (fun i v => c i * f i v)). auto using convex_term_convex. }
    2: { intros x y E. apply sum_ext. intros. f_equal. apply N; auto. }
    split.
    + intros (a & b & A & B & E). apply IHm in A as (s & A & Ea); auto.
      apply subgradient_scale in B as (t & B & Eb); auto. exists (update s m t). split.
      * apply each_succ; [intros; rewrite update_below; auto|now rewrite update_same].
      * intros j Hj. rewrite update_same, E, Ea, Eb by easy. f_equal.
        apply sum_ext. intros. now rewrite update_below.
    + intros (s & A & E). exists (combination m c s), (scale (c m) (s m)).
      split; [apply IHm; auto; exists s; auto|split; [|easy]].
      apply subgradient_scale; auto. exists (s m). auto.
Qed.

(** * The KKT conditions with subgradients, for the problem of Duality.v on R^n *)

Section KKT.
Variables (n : nat) (f : vec -> R) (k l e : nat) (g a h : nat -> vec -> R).

Definition stationary (w : vec) (lambda mu nu : nat -> R) : Prop :=
  exists df dg da dh,
    subgradient n f w df /\ (each i < k, subgradient n (g i) w (dg i)) /\
    (each i < l, subgradient n (a i) w (da i)) /\ (each i < e, subgradient n (h i) w (dh i)) /\
    each j < n,
      df j + combination k lambda dg j + combination l mu da j + combination e nu dh j = 0.

Definition kkt_point (w : vec) (lambda mu nu : nat -> R) : Prop :=
  admissible k l e g a h w /\ dual_feasible k l lambda mu /\ complementary k l g a lambda mu w /\
  stationary w lambda mu nu.

Definition convex_program : Prop :=
  (convex f /\ on_size n f) /\ (each i < k, convex (g i) /\ on_size n (g i)) /\
  (each i < l, convex (a i) /\ on_size n (a i)) /\ (each i < e, affine (h i) /\ on_size n (h i)).

Lemma subgradient_plus_sum F m c (G : nat -> vec -> R) w u :
  convex F /\ on_size n F -> (each i < m, convex_term (c i) (G i) /\ on_size n (G i)) ->
  let Total := fun v => F v + sum m (fun i => c i * G i v) in
  (convex Total /\ on_size n Total) /\
  (subgradient n Total w u <->
   exists d s, subgradient n F w d /\ (each i < m, subgradient n (G i) w (s i)) /\
               each j < n, u j = d j + combination m c s j).
Proof.
  intros [CF NF] HG Total.
  assert (T : each i < m, convex_term (c i) (G i)) by apply HG.
  assert (N : each i < m, on_size n (G i)) by apply HG.
  assert (CS : convex (fun v => sum m (fun i => c i * G i v)))
    by (apply (convex_sum m (fun i v => c i * G i v)); auto using convex_term_convex).
  split; [split; [now apply convex_plus|]|].
  - intros x y E. unfold Total. f_equal; [auto|]. apply sum_ext. intros. f_equal. now apply N.
  - unfold Total. rewrite subgradient_plus by easy. split.
    + intros (d & t & D & S & E). apply subgradient_sum in S as (s & S & Es); auto.
      exists d, s. repeat split; auto. intros. now rewrite E, Es.
    + intros (d & s & D & S & E). exists d, (combination m c s). repeat split; auto.
      apply subgradient_sum; eauto.
Qed.

Theorem stationary_iff w lambda mu nu :
  convex_program -> dual_feasible k l lambda mu ->
  stationary w lambda mu nu <->
  forall v, lagrangian f k l e g a h lambda mu nu w <= lagrangian f k l e g a h lambda mu nu v.
Proof.
  intros (F & G & A & E) [L M]. rewrite <- (fermat n).
  assert (TG : each i < k, convex_term (lambda i) (g i) /\ on_size n (g i))
    by (intros i Hi; destruct (G i Hi); unfold convex_term; auto).
  assert (TA : each i < l, convex_term (mu i) (a i) /\ on_size n (a i))
    by (intros i Hi; destruct (A i Hi); unfold convex_term; auto).
  assert (TE : each i < e, convex_term (nu i) (h i) /\ on_size n (h i))
    by (intros i Hi; destruct (E i Hi); unfold convex_term; auto).
  pose proof (fun u => subgradient_plus_sum _ _ _ _ w u F TG) as R1.
  pose proof (fun u => subgradient_plus_sum _ _ _ _ w u (proj1 (R1 u)) TA) as R2.
  pose proof (fun u => subgradient_plus_sum _ _ _ _ w u (proj1 (R2 u)) TE) as R3.
  split.
  - intros (df & dg & da & dh & Df & Dg & Da & Dh & Z). apply (proj2 (R3 _)).
    exists (add (add df (combination k lambda dg)) (combination l mu da)), dh.
    split; [|split; [easy|intros; symmetry; now apply Z]].
    apply (proj2 (R2 _)). exists (add df (combination k lambda dg)), da. split; [|easy].
    apply (proj2 (R1 _)). now exists df, dg.
  - intros S. apply (proj2 (R3 _)) in S as (d2 & dh & S & Dh & E3).
    apply (proj2 (R2 _)) in S as (d1 & da & S & Da & E2).
    apply (proj2 (R1 _)) in S as (df & dg & Df & Dg & E1).
    exists df, dg, da, dh. repeat split; auto. intros. now rewrite <- E1, <- E2, <- E3.
Qed.

Theorem kkt_sufficient w lambda mu nu :
  convex_program -> kkt_point w lambda mu nu -> minimiser f k l e g a h w.
Proof.
  intros P (A & D & C & S). apply (saddle_point_sufficient _ _ _ _ _ _ _ w lambda mu nu).
  repeat (split; [easy|]). now apply stationary_iff.
Qed.

Theorem kkt_necessary w :
  convex_program -> slater f k l e g a h -> minimiser f k l e g a h w ->
  exists lambda mu nu, kkt_point w lambda mu nu.
Proof.
  intros P S M.
  destruct (multipliers_attained _ _ _ _ _ _ _ w S M) as (lambda & mu & nu & A & D & C & B).
  exists lambda, mu, nu. repeat (split; [easy|]). now apply stationary_iff.
Qed.

End KKT.
