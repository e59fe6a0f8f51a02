"""The proof kernel: the only code that can make a `proved` verdict.

`facts` holds the rules about conditions, `optima` those about optimisation problems, and
`theorem` says what each kind of claim requires. The search only calls their public methods, each
of which checks its step or raises `Stuck`.
"""
