(** The axioms of rsvm_sym/kernel/axioms/positions.py. *)

From Coq Require Import Lia.
From Rsvm Require Import Operators.
From Rsvm Require Statements.

Lemma whole_is_integer a : odd (2 * a + 1) <-> exists k, a = IZR k.
Proof. split; intros (k & E); exists k; lra. Qed.

Lemma whole_is_natural a : odd (2 * a + 1) -> 0 <= a -> exists k, a = INR k.
Proof.
  rewrite whole_is_integer. intros (k & ->) P. apply le_IZR in P. exists (Z.to_nat k).
  now rewrite INR_IZR_INZ, Znat.Z2Nat.id.
Qed.

Lemma size_is_natural n : size n = INR (Pos.to_nat n).
Proof. unfold size. now rewrite INR_IZR_INZ, Znat.positive_nat_Z. Qed.

Lemma whole_numbers : Statements.whole_numbers.
Proof.
  unfolded. intros n a b i. rewrite !whole_is_integer. repeat split.
  - now exists 1%Z.
  - now exists (Zpos n).
  - unfold position. rewrite INR_IZR_INZ. eauto.
  - intros ((j & ->) & (k & ->)). exists (j - k)%Z. rewrite minus_IZR. lra.
Qed.

Lemma position_exists : Statements.position_exists.
Proof.
  unfolded. intros n a (W & P & B). destruct (whole_is_natural a W P) as (k & ->).
  rewrite size_is_natural, <- S_INR in B. apply INR_le in B. now exists (exist _ k B).
Qed.

Lemma entry_at_a_position : Statements.entry_at_a_position.
Proof.
  unfolded. intros n a i v <-. rewrite <- (sum_basis v i). apply sum_ext. intros j.
  assert (Same : position j = position i <-> proj1_sig j = proj1_sig i).
  { unfold position. split; [apply INR_eq|congruence]. }
  unfold basis, single, update. by_cases; destruct Nat.eq_dec; try lra; intuition congruence.
Qed.

Lemma sum_of_positions n (f : R -> R) :
  sum (fun i : index n => f (position i)) = Sums.sum (Pos.to_nat n) (fun k => f (INR k)).
Proof.
  rewrite sum_flat. apply Sums.sum_ext. intros. unfold flat, position. now rewrite position_nth.
Qed.

Lemma telescoping : Statements.telescoping.
Proof.
  unfolded. intros n b f <-.
  rewrite (sum_of_positions n (fun t => f (t + 1))), (sum_of_positions n (fun t => f (t + 0))).
  rewrite size_is_natural. induction (Pos.to_nat n) as [|k IH]; [simpl; lra|].
  rewrite S_INR. simpl Sums.sum. rewrite Rplus_0_r. lra.
Qed.

Lemma last_term : Statements.last_term.
Proof.
  unfolded. intros m n b f (<- & E). rewrite !(sum_of_positions _ (fun t => f (t + 0))).
  rewrite !size_is_natural, <- S_INR in *. apply INR_eq in E. rewrite E. simpl Sums.sum.
  now rewrite Rplus_0_r.
Qed.

Lemma induction : Statements.induction.
Proof.
  unfolded. intros n P a (Start & Step & W & Low & B).
  destruct (whole_is_natural a W Low) as (k & ->). rewrite size_is_natural in B.
  apply INR_le in B. clear W Low. induction k as [|k IH]; [easy|].
  rewrite S_INR. apply (Step (exist _ k B)), IH. lia.
Qed.
