"""The trial that suits each kind of claim."""

from rsvm_sym.check.trials.convex import ConvexTrial
from rsvm_sym.check.trials.dual_value import DualValueTrial
from rsvm_sym.check.trials.equivalent import problems_trial, systems_trial
from rsvm_sym.check.trials.holds import HoldsTrial
from rsvm_sym.check.trials.same_value import SameValueTrial
from rsvm_sym.check.trials.transfer import TransferTrial
from rsvm_sym.check.trials.trial import Trial
from rsvm_sym.claims import claim as kinds
from rsvm_sym.claims.claim import Claim
from rsvm_sym.errors import ModelError
from rsvm_sym.language.program import UniqueOptimum


def trial_of(claim: Claim, reference: bool) -> Trial:
    match claim:
        case kinds.Holds():
            return HoldsTrial(claim, claim.condition, reference)
        case kinds.Unique():
            return HoldsTrial(
                claim, UniqueOptimum.make((), (claim.program, claim.names)), reference
            )
        case kinds.Transfer():
            return TransferTrial(claim, reference)
        case kinds.DualValue():
            return DualValueTrial(claim, reference)
        case kinds.SameValue():
            return SameValueTrial(claim, reference)
        case kinds.EquivalentSystems():
            return systems_trial(claim, reference)
        case kinds.EquivalentProblems():
            return problems_trial(claim, reference)
        case kinds.Convex():
            return ConvexTrial(claim, reference)
    raise ModelError(f"{type(claim).__name__} is no kind of claim. Make one, as in rs.holds(…).")
