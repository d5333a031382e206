// Priors on a T x T covariance matrix. Each function takes unconstrained values and returns what they stand for,
// with their log density (Jacobian included, constants dropped).

/** Values uniform on (0, 1). */
tuple(vector, real) unit_uniform(vector x) {
  return (inv_logit(x), sum(x) - 2 * sum(log1p_exp(x)));
}

/** One correlation for all pairs, uniform on (-1/(T - 1), 1). */
tuple(matrix, real) exchangeable_correlation(vector x, int T) {
  tuple(vector[1], real) share = unit_uniform(x);
  matrix[T, T] R = rep_matrix((T * share.1[1] - 1) / (T - 1), T, T);
  for (t in 1 : T) {
    R[t, t] = 1;
  }
  return (R, share.2);
}

/**
 * LKJ(1), from the partial correlations tanh(x), column by column. Those of column j are independent
 * Beta(b, b) on (-1, 1) with b = (T + 1 - j) / 2, which makes the density of x cosh(x)^(-2 b).
 */
tuple(matrix, real) uniform_correlation(vector x, int T) {
  matrix[T, T] L = rep_matrix(0, T, T);
  vector[T] remaining = rep_vector(1, T);
  real log_density = 0;
  int start = 1;
  for (j in 1 : T - 1) {
    vector[T - j] column = segment(x, start, T - j);
    vector[T - j] stretch = cosh(column);
    L[j, j] = remaining[j];
    L[j + 1 : , j] = tanh(column) .* remaining[j + 1 : ];
    remaining[j + 1 : ] = remaining[j + 1 : ] ./ stretch;
    log_density -= (T + 1 - j) * sum(log(stretch));
    start += T - j;
  }
  L[T, T] = remaining[T];
  return (multiply_lower_tri_self_transpose(L), log_density);
}

/**
 * Inverse-Wishart(I, T + 1), built outwards from the first (best-connected) treatment, which the data know best.
 *
 * Its variance sigma^2 is inverse-gamma(1, 1/2). The others' regressions b on it are multivariate t; they are sampled as
 * sigma * b = sinh(a), with Jacobian prod(cosh(a)) / sigma^(T - 1). The others' residual covariance is then
 * inverse-Wishart(I + b b', T + 2), drawn through the Bartlett factor B of its standardised inverse.
 *
 * x holds a, log sigma, the logs of B's diagonal, and B's rows below the diagonal.
 */
tuple(matrix, real) inverse_wishart(vector x, int T) {
  int U = T - 1;
  vector[U] a = head(x, U);
  real sigma = exp(x[T]);
  vector[U] g = sinh(a);
  vector[U] b = g / sigma;
  real length2 = dot_self(b);
  vector[U] log_diagonal = segment(x, T + 1, U);
  matrix[U, U] B = diag_matrix(exp(log_diagonal));
  int start = T + U + 1;
  for (i in 2 : U) {
    B[i, 1 : i - 1] = segment(x, start, i - 1)';
    start += i - 1;
  }
  matrix[U, U] B_inverse = mdivide_left_tri_low(B, identity_matrix(U));
  matrix[U, U] residual = B_inverse + (b / (1 + sqrt(1 + length2))) * (b' * B_inverse);
  matrix[T, T] G = append_row(append_col(sigma, zeros_row_vector(U)), append_col(g, residual));
  real log_density = sum(log(cosh(a))) - (T + 1) * x[T] - 0.5 / square(sigma) - 0.5 * (T + 2) * log1p(length2)
                     + dot_product(linspaced_vector(U, 4, U + 3), log_diagonal) - 0.5 * dot_self(diagonal(B));
  if (U > 1) {
    log_density -= 0.5 * dot_self(x[T + U + 1 : ]);
  }
  return (tcrossprod(G), log_density);
}

/**
 * The covariance is diag(scale) * shape * diag(scale). theta holds `sds` values for SDs that are uniform on
 * (0, sd_upper) (one each, one for all, or none to keep the inverse-Wishart's own) and then the shape's values.
 *
 * Returns scale, shape and the log density.
 */
tuple(vector, matrix, real) covariance_prior(vector theta, int T, int sds, data real sd_upper, int exchangeable,
                                             int wishart) {
  vector[rows(theta) - sds] x = theta[sds + 1 : ];
  tuple(matrix[T, T], real) shape;
  if (exchangeable) {
    shape = exchangeable_correlation(x, T);
  } else if (wishart) {
    shape = inverse_wishart(x, T);
  } else {
    shape = uniform_correlation(x, T);
  }
  if (sds == 0) {
    return (rep_vector(1, T), shape.1, shape.2);
  }
  tuple(vector[sds], real) share = unit_uniform(head(theta, sds));
  vector[T] unit = sd_upper * inv_sqrt(diagonal(shape.1));
  if (sds == 1) {
    return (share.1[1] * unit, shape.1, shape.2 + share.2);
  }
  return (share.1 .* unit, shape.1, shape.2 + share.2);
}
