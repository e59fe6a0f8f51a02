"""True claims about matrices, ranges, labels and duals, in the notation of `laws.py`.

The first problem of an `is_dual` is quadratic in w with a bounded feasible set, or else has no
duality gap when it is feasible.
"""

MATRICES = """
identity((Sq @ Sq2).T, slip(Sq2.T @ Sq.T, Sq.T @ Sq2.T))
identity(trace(Sq @ Sq2 @ sq), trace(slip(sq @ Sq @ Sq2, Sq2 @ Sq @ sq)))
identity(inner(Sq, sq), trace(slip(Sq.T, Sq) @ sq))
identity(trace(Sq + T * eye(n)), sum(diag(Sq)) + slip(n, 1) * T)
identity(diag(diag(Sq)) @ U, slip(hadamard(diag(Sq), U), Sq @ U))
identity(ones(m, n) @ U, slip(sum(U), U[0]) * ones(m))
identity(inv(Sq @ sq), slip(inv(sq) @ inv(Sq), inv(Sq) @ inv(sq)))
identity(inv(Sq) @ slip(Sq, Sq.T), eye(n))
identity(inv(M.T @ M + c * eye(n)) @ M.T, M.T @ inv(M @ M.T + slip(c, 1) * eye(m)))
y = inv(Pd) @ v; identity(inv(Pd + outer(v, v)), inv(Pd) - outer(y, y) / (slip(1, 2) + v @ y))
identity(logdet(P * Sy), logdet(Sy) + slip(n, 1) * log(P))
identity(logdet(inv(Pd)), slip(-logdet(Pd), logdet(Pd)))
identity(logdet(eye(n) + M.T @ M), logdet(eye(m) + slip(1, 2) * (M @ M.T)))
identity(logdet(block([[Pd, U], [U.T, T]])), logdet(Pd) + log(T - U @ (slip(inv(Pd), Pd) @ U)))
identity(trace(block([[Sq, M.T], [0, T * eye(m)]])), trace(Sq) + slip(m, n) * T)
identity(lambda_max(-Sy), -slip(lambda_min(Sy), lambda_max(Sy)))
identity(lambda_min(diag(U) + T * eye(n)), slip(min(U), min(abs(U))) + T)
identity(norm(M, "spectral")**2, slip(lambda_max(M.T @ M), trace(M.T @ M)))
identity(norm(Sy, "spectral"), max(lambda_max(Sy), slip(-lambda_min(Sy), 0)))
identity(norm(slip(Psd, Sy), "nuc"), trace(slip(Psd, Sy)))
identity(norm(M, slip("fro", "nuc", "spectral"))**2, inner(M, M))
identity(sign(T) * slip(T, abs(T)), abs(T))
identity(sign(T)**2, slip(cases((eq(T, 0), 0), 1), 1))
identity(grad(logdet(pd) - trace(gram @ pd), pd), slip(1, 2) * inv(pd) - gram)
identity(grad(trace(sq @ sym), sym), slip((sq + sq.T) / 2, sq.T))
identity(grad(u @ (inv(sq) @ v), sq), -outer(slip(inv(sq).T, inv(sq)) @ u, inv(sq) @ v))
holds(Sq.T @ slip(Psd, Sy) @ Sq >> 0)
holds(inner(Psd, slip(Psd2, Sy, abs(Sy))) >= 0)
holds(slip(hadamard(Psd, pd), Psd @ pd + pd @ Psd) >> 0)
holds(slip(diag(Sy), Sy) >= 0, given=[Sy >> 0])
holds(slip(inv(Pd + Psd) << inv(Pd), inv(Pd + Psd) >> inv(Pd), inv(Pd + Psd) <= inv(Pd)))
holds(slip(sym >> 0, sym @ sym >> gram @ gram), given=[sym >> gram])
holds(logdet(Sy) >= logdet(Pd), given=[slip(Sy >> Pd, Sy >= Pd)])
holds(slip(~(Sy >> 0) | (trace(Sy) >= 0), (Sy >> 0) | (Sy << 0)))
holds(eq(Sy, 0), given=[Sy >> 0, slip(trace(Sy), sum(Sy), lambda_min(Sy)) <= 0])
holds(T >= U @ (slip(inv(Pd), Pd) @ U), given=[block([[Pd, U], [U.T, T]]) >> 0])
holds(block([[T * eye(n), M.T], [M, T * eye(m)]]) >> 0,
    given=[T >= slip(norm(M, "spectral"), max(abs(M)))])
holds(Sy << slip(lambda_max(Sy), max(diag(Sy)), trace(Sy)) * eye(n))
holds(lambda_max(Sy + Sy2) <= lambda_max(Sy) + slip(lambda_max(Sy2), lambda_min(Sy2)))
holds(U @ (Sy @ U) >= lambda_min(Sy) * slip(U @ U, 1))
holds(lambda_min(slip(Pd, Psd)) > 0)
holds(logdet(Sy) <= trace(Sy) - slip(n, m, n + Tiny))
holds(implies(lambda_min(Sy) > 0, logdet(Sy) < trace(Sy)) & slip(n >= 1, lambda_min(Sy) > 0))
holds(inner(M, M2) <= norm(M, slip("nuc", "fro")) * norm(M2, "spectral"))
holds(norm(M, "nuc") <= slip(sqrt(n), 1, 1.5) * norm(M, "fro"))
"""

RANGES = """
identity(sum(U[k1 + 1] - U[k1], k1), U[-1] - slip(U[0], U[1], 0))
identity(sum(path[k + 1] - path[k], k), path[slip(n, n - 1)] - path[0])
identity(sum(U[1:]) + U[0], sum(U[:-1]) + slip(U[-1], U[0]))
identity(sum(Step + T, k1), sum(Step, k1) + slip(n - 1, n) * T)
identity(sum(T, k2), slip(pos(n - 2), n - 2) * T)
identity(sum(U[1:-1]), slip(cases((eq(n, 1), 0), sum(U) - U[0] - U[-1]), sum(U) - U[0] - U[-1]))
identity(sum(U[n - 1 - k] * k, k), sum(U[k] * (slip(n - 1, n) - k), k))
identity(sum(joined), sum(joined[i], i) + sum(joined[slip(m + k, k)], k))
identity(u[1:] @ (v[1:] - v[:-1]) + v[:-1] @ (u[1:] - u[:-1]), u[-1] * v[-1] - slip(u[0] * v[0], 0))
identity(sum(Step, k1) / (n - 1) * slip(n - 1, n), sum(Step, k1))
identity(norm(W, Order), norm(-W, slip(Order, Order2)))
identity(trace(outer(W, W2) + diag(W)), W @ W2 + slip(sum(W), 0))
holds(slip(n >= 2, n >= 3), given=[exists(Gstep, k1)])
holds(implies(forall(Gstep, k1), slip(exists(Gstep, k1) | eq(n, 1), exists(Gstep, k1))))
holds(slip(T >= 0, T > 0) | slip(eq(n, 1), eq(n, 0)), given=[abs(Step) <= T])
holds(slip(sum(exp(W)) >= 0, sum(exp(W)) > 0, sum(c, k1) > 0))
holds(slip(n >= 2, n >= 3), given=[max(W) >= min(Step, k1)])
holds(slip(eq(W, W), ne(W, W + 1), ~(W > W)))
holds(abs(U[-1] - U[0]) <= norm(U[1:] - U[:-1], slip(1, 2, inf)))
holds(U[slip(-1, -2)] >= max(U), given=[U[k1] <= U[k1 + 1]])
holds(v[k] <= max(v[0], slip(v[-1], v[0])), given=[v[k2] + v[k2 + 2] >= 2 * v[k2 + 1]])
identity(path[-1], path[0] + slip(n, n - 1) * T, given=[eq(path[k + 1], path[k] + T)])
holds(path[-1] <= slip(r, t)**n * path[0], given=[path[k + 1] <= slip(r, t) * path[k]])
identity(sum(U[label[i]], i), sum(U[k] * slip(sum(1, i, where=eq(label[i], k)), 1), k))
holds(slip(label[i] <= n - 1, label[i] >= 1, exists(eq(label[i], k), i), label[i] <= i))
holds(M[i, label[i]] <= max(M[i, k], k, where=slip(k >= label[i], ne(k, label[i]))))
holds(exists(Ti >= T, i, where=Gi) | slip(forall(Ti < T, i, where=Gi), exists(Ti < T, i, where=Gi)))
holds(sum(Ti, i, where=slip(Gi, Gi2, ~Gi)) >= 0, given=[forall(Ti >= 0, i, where=Gi)])
holds(forall(1 / a[i] > 0, i, where=slip(a[i] > 0, ne(a[i], 0))))
"""

CONES = """
identity(value(minimize(inner(Cost, cov), nu=eq(trace(cov), 1))),
    slip(lambda_min(Cost), min(diag(Cost))))
identity(value(minimize(z, mu=z * eye(n) >> Cost)), slip(lambda_max(Cost), norm(Cost, "spectral")))
identity(value(minimize(z, mu=block([[pd, V], [V.T, z]]) >> 0)), V @ (slip(inv(pd), pd) @ V))
identity(value(maximize(inner(x, rect), mu=norm(rect, slip("spectral", "fro", "nuc")) <= 1)),
    norm(x, "nuc"))
identity(value(minimize(trace(mat), mu=mat >> Cost, nu=mat >> -Cost)),
    norm(Cost, slip("nuc", "fro")))
identity(value(maximize(logdet(mat) - inner(pd, mat))), -logdet(pd) - slip(n, 1))
identity(optimum(minimize(inner(pd, mat), mu=mat >> Cost), mu), slip(pd, -pd, 2 * pd))
identity(optimum(minimize(norm(mat - sq, "fro")**2), mat), slip((sq + sq.T) / 2, sq))
identity(value(minimize(V @ share, nu=eq(sum(share), 1))), slip(min(V), V[-1]))
holds(value(minimize(sum((w - V)**2), mu=w[k1] <= w[k1 + 1])) <= slip(V @ V, 0))
same_value(minimize(lambda_max(Cost + diag(w)), nu=eq(sum(w), 0)),
    maximize(inner(Cost, cov), nu=eq(diag(cov), 1 / slip(n, 1))))
same_value(minimize(slip(Lossmat, Lossmat + 1), mu=mat >> 0), dual(minimize(Lossmat, mu=mat >> 0)))
same_value(minimize(Lossw + C * norm(w[1:] - w[:-1], slip(1, 2))),
    dual(minimize(Lossw + C * norm(w[1:] - w[:-1], 1))))
same_value(minimize(z, mu=forall(z >= a[i], i, where=slip(y[i] > 0, y[i] < 0)), nu=z >= D),
    minimize(z, mu=z >= cases((y[i] > 0, a[i]), D), nu=z >= D))
same_value(minimize(z, mu=z >= gap[k1], nu=z >= D),
    minimize(z, mu=z >= max(gap[k1], D), nu=z >= slip(D, D - 1)))
same_value(minimize(w @ w, mu=w[label[i]] >= 1),
    minimize(w @ w, mu=forall(w[k] >= 1, k, where=slip(exists(eq(label[i], k), i), k < m))))
equivalent([z * eye(n) >> Cost], [z >= slip(lambda_max(Cost), max(Cost))])
equivalent([block([[z, eta], [eta, 1]]) >> 0], [z >= slip(eta**2, abs(eta))])
equivalent([w[1:] >= w[:-1]], [forall(w[k] <= w[l], k, l, where=slip(k < l, eq(k, 0)))])
convex(minimize(slip(lambda_max(mat), lambda_min(mat), -logdet(mat) - trace(mat @ mat))))
convex(minimize(slip(-logdet(mat), logdet(mat), trace(inv(mat)))))
d = uncertain(ball(2, R), n); same_value(counterpart(minimize(z, mu=d @ (Cost @ d) <= z)),
    minimize(z, mu=z >= slip(R**2, R) * lambda_max(Cost), nu=z >= slip(0, -9)))
d = uncertain(ball(2, R), n); same_value(minimize(z, mu=(V + d) @ (V + d) <= z),
    minimize(z, mu=z >= slip((norm(V) + R)**2, V @ V + R**2)))
d = uncertain(ellipsoid(x.T, R), n); same_value(counterpart(minimize(z, mu=d @ d <= z)),
    minimize(z, mu=z >= R**2 * norm(x, slip("spectral", "fro"))**2))
d = uncertain(ball(2, C), n); bent = d @ (Cost @ d) + w @ d;
    same_value(minimize(z + slip(1, 2) * sum((w - V)**2), mu=bent <= z),
    counterpart(minimize(z + sum((w - V)**2), mu=bent <= z)))
"""

DUALS = """
is_dual(minimize(V @ share, mu=x @ share >= a),
    maximize(a @ xi, mu=slip(x.T @ xi <= V, eq(x.T @ xi, V)), nu=xi >= slip(0, -1)))
is_dual(minimize(w @ w / 2, nu=eq(x @ w, a)), maximize(a @ xi - norm(x.T @ xi)**2 / slip(2, 1)))
is_dual(minimize(inner(Cost, cov), nu=eq(diag(cov), 1)),
    maximize(sum(w), mu=slip(Cost >> diag(w), diag(Cost) >= w)))
is_dual(maximize(inner(Cost, cov), mu=trace(cov) <= C),
    minimize(C * z, mu=z * eye(n) >> Cost, nu=z >= slip(0, -1)))
is_dual(minimize(w @ (Cost @ w), nu=eq(w[k]**2, 1)),
    maximize(sum(w), mu=Cost >> slip(diag(w), 2 * diag(w), diag(w) + ones(n, n) - eye(n))))
is_dual(minimize(w @ (Cost @ w) + 2 * (V @ w), mu=w @ w <= C), maximize(z - C * eta,
    mu=block([[Cost + eta * eye(n), V], [V.T, -slip(z, 2 * z)]]) >> 0, nu=eta >= slip(0, -1)))
is_dual(maximize(w @ (Cost @ w), nu=eq(w @ w, 1)),
    minimize(z, mu=z >= slip(lambda_max(Cost), pos(lambda_max(Cost)))))
is_dual(minimize(sum((w - v)**2) / 2, mu=w[k1] <= w[k1 + 1]), maximize(v @ w - w @ w / 2,
    mu=sum(w[l], l, where=l <= k1) >= 0, nu=eq(slip(sum(w), w[-1]), 0)))
is_dual(minimize(z**2, mu=forall(z >= b[i], i, where=y[i] > 0)),
    maximize(b @ xi - sum(xi)**2 / 4, mu=xi >= 0,
    nu=forall(eq(xi[i], 0), i, where=slip(y[i] < 0, y[i] > 0, i < 0))))
"""
