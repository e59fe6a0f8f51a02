(** The axioms of rsvm_sym/kernel/axioms/derivatives.py. *)

From Rsvm Require Import Operators.
From Rsvm Require Statements.

Lemma slope_like f g a b : slope f a -> (forall t, f t = g t) -> a = b -> slope g b.
Proof. intros F E <-. now apply (derivable_pt_lim_ext f). Qed.

(** A function that is positive at 0 stays so nearby, so a slope may ignore the other points. *)
Lemma slope_where_positive p c f g a b :
  slope p c -> 0 < p 0 -> slope f a -> (forall t, 0 < p t -> f t = g t) -> a = b -> slope g b.
Proof.
  intros P Hp F E <-.
  destruct (derivable_continuous_pt p 0 (exist _ c P) _ Hp) as (d & Hd & Near).
  apply (derivable_pt_lim_locally_ext f g 0 (- d) d); [lra| |easy]. intros t Ht. apply E.
  destruct (Req_dec 0 t) as [<-|]; [easy|]. simpl in Near. unfold R_dist in Near.
  assert (Rabs (p t - p 0) < p 0) by (apply Near; repeat split; [easy|split_Rabs; lra]).
  split_Rabs; lra.
Qed.

Lemma chain h f a c : slope f a -> derivable_pt_lim h (f 0) c -> slope (fun t => h (f t)) (c * a).
Proof. apply derivable_pt_lim_comp. Qed.

Lemma slope_of_a_line : Statements.slope_of_a_line.
Proof.
  intros a b e He. exists (mkposreal e He). intros h Hh _.
  replace (_ - b) with 0 by now field. now rewrite Rabs_R0.
Qed.

Lemma sum_rule : Statements.sum_rule.
Proof. intros a b f g []. now apply derivable_pt_lim_plus. Qed.

Lemma product_rule : Statements.product_rule.
Proof. intros a b f g []. now apply (derivable_pt_lim_mult f g). Qed.

Lemma finite_sum_rule : Statements.finite_sum_rule.
Proof.
  intros n f v F. unfold sum.
  induction (Pos.to_nat n - 1)%nat; simpl; [apply F|apply sum_rule; auto].
Qed.

Lemma slope_by_cases : Statements.slope_by_cases.
Proof. intros a b c f g. by_cases; tauto. Qed.

Lemma slope_of_a_reciprocal : Statements.slope_of_a_reciprocal.
Proof.
  intros a f [F N]. eapply slope_like.
  - apply (derivable_pt_lim_div _ f _ _ _ (derivable_pt_lim_const 1 0) F N).
  - intros. rewrite power_minus_one. apply Rmult_1_l.
  - unfold fct_cte, Rsqr, power. simpl. now field.
Qed.

Lemma power_rule : Statements.power_rule.
Proof.
  intros a f s [F P].
  assert (E : forall x d, 0 < x -> Rpower x d = raise x d)
    by (intros; rewrite raise_is_power, Rabs_pos_eq, power_Rpower; lra).
  apply (slope_where_positive f a _ _ _ _ F P (chain _ f _ _ F (derivable_pt_lim_power _ s P)));
    [auto|now rewrite E].
Qed.

Lemma slope_of_exp : Statements.slope_of_exp.
Proof. intros a f F. rewrite Rmult_comm. apply (chain exp f _ _ F), derivable_pt_lim_exp. Qed.

Lemma slope_of_log : Statements.slope_of_log.
Proof.
  intros a f [F P].
  apply (slope_where_positive f a _ _ _ _ F P (chain _ f _ _ F (derivable_pt_lim_ln _ P))).
  - intros. now rewrite log_is_ln.
  - rewrite power_minus_one. ring.
Qed.

Lemma slope_of_a_magnitude : Statements.slope_of_a_magnitude.
Proof.
  intros a f [F N]. rewrite power_minus_one.
  replace (a * _ * _) with (f 0 / Rabs (f 0) * a) by (unfold Rdiv; ring).
  apply (chain Rabs f _ _ F).
  destruct (Rdichotomy _ _ N).
  - replace (_ / _) with (-1) by (rewrite Rabs_left by easy; now field). now apply Rabs_derive_2.
  - replace (_ / _) with 1 by (rewrite Rabs_right by lra; now field). now apply Rabs_derive_1.
Qed.

Lemma slope_of_a_maximum : Statements.slope_of_a_maximum.
Proof.
  intros a b f g [[F G] N]. by_cases.
  - apply (slope_where_positive _ _ f _ a _ (derivable_pt_lim_minus f g _ _ _ F G));
      unfold minus_fct; intros; by_maxima; easy || lra.
  - apply (slope_where_positive _ _ g _ b _ (derivable_pt_lim_minus g f _ _ _ G F));
      unfold minus_fct; intros; by_maxima; easy || lra.
Qed.

Lemma slope_of_a_squared_hinge : Statements.slope_of_a_squared_hinge.
Proof.
  intros a f F. apply (chain (fun x => power (Rmax x 0) 2) f _ _ F). generalize (f 0).
  intros x e He. exists (mkposreal e He). cbn [pos]. intros h Hh Small. rewrite !power_two.
  set (q := _ / h).
  assert (E : q * h = Rmax (x + h) 0 * Rmax (x + h) 0 - Rmax x 0 * Rmax x 0)
    by (unfold q; now field).
  assert (0 <= (q - 2 * Rmax x 0) * h <= h * h) by (by_maxima; nra).
  clear E. split_Rabs; nra.
Qed.

Lemma rising_function : Statements.rising_function.
Proof.
  intros a b f g [[L| ->] S]; [|lra].
  destruct (MVT_cor2 f g a b L) as (z & E & Z).
  - intros z Z e He. destruct (proj1 (S z Z) e He) as (d & D). exists d. intros h H0 Hd.
    specialize (D h H0 Hd). now rewrite Rplus_0_l, Rplus_0_r in D.
  - assert (0 <= g z) by (apply S; lra). nra.
Qed.
