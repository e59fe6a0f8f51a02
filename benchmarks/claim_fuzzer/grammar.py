"""The productions of random terms.

A name that starts with a capital is a nonterminal. Within one text, it stands for the same draw
each time, and a digit after it asks for another draw. Only `A` and `Ai` can be undefined, with the
conditions made of them: an entry of an array that is partly undefined has no stated meaning.
"""

import random
from typing import NamedTuple

from benchmarks.claim_fuzzer.trees import Tree, name, parse


class Productions(NamedTuple):
    """The `leaves` end the recursion, and the `branches` carry it on. Semicolons part them."""

    leaves: str
    branches: str = ""


GRAMMAR = {
    # Positive numbers: ordinary, large and small ones, and sizes at which something changes.
    "K": Productions("1; 2; 2; 3; 5; 0.5; 0.1; 1.5; 7/3"),
    "Big": Productions("1000; 1000000; 1000000; 1000000000"),
    "Tiny": Productions("0.001; 1e-6; 1e-9; 1e-9"),
    "Size": Productions("2; 3; 4; 7; 20; 50; 100"),
    # The order of a norm.
    "Q": Productions("1; 2; 2; inf; 3; 1.5; q; dual_exponent(q)"),
    # Scalars that are defined everywhere: positive, not negative, and of any sign.
    "P": Productions(
        "c; c; h; K; n; m; 1 - rho",
        "P + N; P * P2; exp(T); softplus(T); 1 / P; sum(b); P**T; cosh(T)",
    ),
    "N": Productions(
        "r; r; c; o; K; theta; 1 - theta",
        """abs(T); pos(T); T**2; norm(U, Q); norm(U); U @ U; sqrt(N); N + N2; huber(T);
        huber(T, R); N**1.5; v @ (gram @ v); sum(g); max(N, T)""",
    ),
    "T": Productions(
        "s; t; t; s; r; c; z; K; -K; n; v[0]",
        """T + T2; T - T2; T * T2; -T; K * T; T / P; T**3; N; N; P; max(T, T2); min(T, T2);
        U @ U2; dot(U, U2); sum(U); max(U); min(U); sum(Ti, i); sum(Ti, i, where=Gi); max(Ti, i);
        sum(Tk, k); cases((G, T), T2); logsumexp(U); log(P); entropy(N); define(T); f(U); U[0];
        x[0, 0]; smooth(V); Big * T; Tiny * T; sign(T); U[-1]; sum(Step, k1); sum(W); trace(Sq);
        lambda_max(Sy); logdet(Pd); norm(M, "fro")""",
    ),
    # Scalars that may be undefined.
    "A": Productions(
        "T",
        """T; T; T; T; A + A2; A * T; T / T2; 1 / T; sqrt(T); log(T); entropy(T); T**-2; N**T;
        T**0.5; T**(1/3); v[1]; max(Ti, i, where=Gi); min(Ti, i, where=Gi); sum(Ai, i); 0 * A;
        cases((H, A), A2)""",
    ),
    # Scalars in which the index i, or k, is free.
    "Ti": Productions(
        "a[i]; a[i]; b[i]; y[i]; i",
        """Ti * Ti2; Ti + T; T * Ti; abs(Ti); pos(Ti); Ti**2; x[i] @ U; y[i] * a[i]; K**i; T**i;
        norm(x[i], Q); (M @ U)[i]; max(Ti, T); sum(x[i, k], k); cases((Gi, Ti), T); Ti / b[i];
        sum(a[j], j, where=j <= i); sum(Ti, i) * a[i]; U[label[i]]""",
    ),
    "Ai": Productions("Ti", "Ti; Ti; 1 / Ti; log(Ti); sqrt(Ti); Ti / Ti2"),
    "Tk": Productions(
        "u[k]; v[k]; g[k]; k", "Tk * Tk2; U[k]; abs(Tk); Tk + T; sum(x[:, k]); gram[k, k]"
    ),
    # Vectors of size n, and matrices of m rows and n columns.
    "U": Productions(
        "u; v; v; w; g",
        """U + U2; U - U2; T * U; -U; U + T; U / P; abs(U); pos(U); U**2; hadamard(U, U2); M.T @ a;
        y @ M; gram @ U; stack(Tk, k); sum(Ti * x[i], i); sum(x[i], i, where=Gi); x[0]; exp(U);
        max(U, U2); min(U, T); max(x[i], i); define(U)""",
    ),
    "M": Productions(
        "x", "outer(a, U); M + M2; T * M; abs(M); hadamard(M, M2); M @ gram; stack(Ti * Tk, i, k)"
    ),
    # Matrices of n rows and columns: any, symmetric, semidefinite and definite.
    "Sq": Productions(
        "sq; sq; sq.T; sym; pd; outer(u, v)",
        "Sq + Sq2; Sq @ Sq2; T * Sq; Sq.T; x.T @ M; hadamard(Sq, Sq2); Sy",
    ),
    "Sy": Productions(
        "sym; sym; sym; gram; sq + sq.T; diag(v); outer(u, v) + outer(v, u)",
        "Sy + Sy2; Sy - Psd; T * Sy; Sq.T @ Sy @ Sq; Sq + Sq.T; abs(Sy); diag(U); Psd",
    ),
    "Psd": Productions(
        "gram; gram; pd; outer(v, v); x.T @ x; diag(g); ones(n, n)",
        "Psd + Psd2; N * Psd; Sq.T @ Psd @ Sq; Sy @ Sy; Pd; sum(b[i] * outer(x[i], x[i]), i)",
    ),
    "Pd": Productions("pd; pd; c * eye(n); gram + eye(n)", "Pd + Psd; inv(Pd); P * Pd"),
    # Over the range n − 1, which may be empty: vectors, scalars and conditions.
    "W": Productions(
        "gap; v[1:]; u[:-1]", "W - W2; T * W; abs(W); U[1:]; stack(Step, k1); x[0, 1:]"
    ),
    "Step": Productions(
        "gap[k1]; v[k1]; v[k1 + 1]; k1", "Step * Step2; Step + T; W[k1]; U[k1 + 1]; Sq[k1, k1 + 1]"
    ),
    "Gstep": Productions(
        "gap[k1] > 0; v[k1] <= v[k1 + 1]", "Step > T; ~Gstep; Gstep & G; Gstep | G"
    ),
    # Conditions: defined everywhere, perhaps undefined, and with i free.
    "G": Productions(
        "t > 0; s <= t; eq(t, 0); ne(s, 0); n >= 2; eq(o, 1); t >= K",
        """T <= T2; T > T2; T < K; G & G2; G | G2; ~G; implies(G, G2); forall(Gi, i); exists(Gi, i);
        U >= 0; eq(U, 0); ne(U, U2)""",
    ),
    "H": Productions("G", "A <= A2; A > 0; H & H2; H | H2; ~H; implies(H, H2); exists(Ai > T, i)"),
    "Gi": Productions(
        "y[i] > 0; y[i] > 0; eq(y[i], -1); a[i] >= 0; ne(a[i], 0); i >= 1",
        "Ti > T; Gi & Gi2; Gi | Gi2; ~Gi",
    ),
    # A radius, an interval, a set of vectors, and a set that can stand only in a problem.
    "R": Productions("r; c; K; 1"),
    "Interval": Productions(
        "box(-1, 2); box(0, 1); box(0.9, 1.1); box(-R, R); box(-3, -1); box(t, t + R); ball(2, R)"
    ),
    "S": Productions(
        """ball(Q, R); ball(2, R); Interval; Interval; box(u, u + g); box(-g, g); ellipsoid(x.T);
        ellipsoid(gram, R); hull""",
        "S + S2",
    ),
    "Lifted": Productions(
        """budget(R); budget(K, g); box(-1, 2) & ball(1, R); box(0, 1) & box(-R, R2);
        polyhedron(x, b) & box(-R, R); budget(1.5) + ball(2, R)"""
    ),
    # The data of problems, where a solver needs moderate numbers.
    "D": Productions("t; s; t; K; -K; 2 * t; s + t; 0"),
    "C": Productions("c; c; h; K; 2 * c; 1 - rho"),
    "V": Productions("v; v; u; 2 * v; u + v; g"),
    "Cost": Productions("sym; sym; gram; -pd; sq + sq.T; diag(v)"),
    "Order": Productions("1; 2; inf"),
    # Convex functions, not negative, of the variables z and w, which are least somewhere.
    "Lossz": Productions(
        "(z - D)**2; abs(z - D); huber(z - D); pos(D - z); max(z - D, D2 - z, 0)",
        "Lossz + Lossz2; C * Lossz",
    ),
    "Lossw": Productions(
        """(w - V) @ (w - V); norm(w - V, Order); norm(x @ w - a)**2; sum(huber(w - V));
        sum(pos(1 - y[i] * (x[i] @ w)), i); sum(abs(x[i] @ w - a[i]), i, where=y[i] > 0)""",
        "Lossw + C * norm(w, Order); Lossw + C * (w @ w)",
    ),
    "Lossmat": Productions(
        """norm(mat - Cost, "fro")**2; norm(mat - sq, "nuc"); norm(mat - Cost, "spectral");
        lambda_max(mat - Cost); sum(abs(mat - Cost)); inner(pd, mat) - logdet(mat)""",
        "Lossmat + C * trace(mat)",
    ),
    # Convex functions of z, and of w, that no solver is asked about.
    "Convexz": Productions(
        "z**2; abs(z - D); exp(z); softplus(D * z); z**4; D * z; huber(z, K); pos(z)**2",
        "Convexz + Convexz2; R * Convexz; max(Convexz, Convexz2); exp(Convexz)",
    ),
    "Convexw": Productions(
        "Lossw; norm(w, Q); logsumexp(w); f(w); w @ (gram @ w); max(w); v @ w",
        "Convexw + Convexw2; max(Convexw, Convexw2); pos(Convexw)**2",
    ),
    # Variations of z and of t, for laws that need one to be present.
    "Z": Productions("z; z; z - D; 2 * z; z**2 - K; abs(z) - K"),
    "X": Productions("t; t; s; t - K; s - t; r; v[0]; s * t; o; rho; 1 - theta"),
}

# The chain rule. Each row is a function of `inner` with its derivative.
DERIVATIVES = """
    (inner**2, 2 * inner); (inner**3, 3 * inner**2); (1 / inner, -1 / inner**2);
    (sqrt(inner), 1 / (2 * sqrt(inner))); (inner**1.5, 1.5 * sqrt(inner));
    (exp(inner), exp(inner)); (log(inner), 1 / inner); (softplus(inner), 1 / (1 + exp(-inner)));
    (entropy(inner), -1 - log(inner)); (abs(inner), cases((inner >= 0, 1), -1));
    (pos(inner), cases((inner > 0, 1), 0)); (pos(inner)**2, 2 * pos(inner));
    (huber(inner), 2 * max(-1, min(1, inner))); (K * inner + s, K); (c**inner, log(c) * c**inner);
    (max(inner, s), cases((inner > s, 1), 0)); (inner * exp(inner), (1 + inner) * exp(inner));
    (cosh(inner), (exp(inner) - exp(-inner)) / 2);
    (define(inner + K), 1); (cases((inner > K, inner**2), inner), cases((inner > K, 2 * inner), 1))
"""
# Where it starts: a function, what it is differentiated in, and the gradient.
INNERMOST = """
    (t, t, 1); (z, z, 1); (r, r, 1); (r, r, 1); (h * z - K, z, h); (u @ w, w, u); (w @ w, w, 2 * w);
    (norm(w), w, w / norm(w)); (w @ (gram @ w), w, 2 * (gram @ w)); (sum(g), g, 0 * g + 1);
    (smooth(K * w), w, K * slope(K * w));
    (logsumexp(w), w, exp(w) / sum(exp(w))); (sum(b[i] * xi[i]**2, i), xi[j], 2 * b[j] * xi[j]);
    (a @ (x @ v), x, outer(a, v)); (norm(x @ w - a)**2, w, 2 * (x.T @ (x @ w - a)));
    (norm(w, 3)**3, w, 3 * hadamard(w, abs(w))); (norm(g, 1), g, 0 * g + 1);
    (sum(x[i] @ w, i, where=y[i] > 0), w, sum(x[i], i, where=y[i] > 0))
"""


def alternatives(texts: str) -> list[Tree]:
    return [parse(" ".join(text.split())) for text in texts.split(";") if text.strip()]


def expanded(tree: Tree, depth: int, rng: random.Random) -> Tree:
    """The tree with a random term, of at most this depth, for each nonterminal."""
    holes = [node.label for node in tree.walk() if node.op == "name" and node.label[0].isupper()]
    return tree.replace({name(hole): _term(hole, depth, rng) for hole in dict.fromkeys(holes)})


def _term(hole: str, depth: int, rng: random.Random) -> Tree:
    productions = GRAMMAR[hole.rstrip("0123456789")]
    if productions.branches and depth > 0 and rng.random() < 0.6:
        chosen = rng.choice(alternatives(productions.branches))
        return expanded(chosen, depth if chosen.op == "name" else depth - 1, rng)
    return expanded(rng.choice(alternatives(productions.leaves)), 0, rng)
