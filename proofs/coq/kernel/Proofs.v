(** The lemma of each axiom, under the one name [Proofs] that the generated theorems cite. *)

From Rsvm Require NumberAxioms SumAxioms DerivativeAxioms ScalarAxioms VectorAxioms.
From Rsvm Require PositionAxioms.

Include NumberAxioms.
Include SumAxioms.
Include DerivativeAxioms.
Include ScalarAxioms.
Include VectorAxioms.
Include PositionAxioms.
