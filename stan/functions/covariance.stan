// Priors on a T x T covariance matrix. Each function takes unconstrained values, returns what they stand for, and adds
// their log density (Jacobian included, constants dropped).

/** Values uniform on (0, 1). */
vector unit_uniform_jacobian(vector x) {
  jacobian += sum(x) - 2 * sum(log1p_exp(x));
  return inv_logit(x);
}

/**
 * LKJ(1), from the partial correlations tanh(x), column by column. Those of column j are independent
 * Beta(b, b) on (-1, 1) with b = (T + 1 - j) / 2, which makes the density of x cosh(x)^(-2 b).
 */
matrix uniform_correlation_jacobian(vector x, int T) {
  vector[rows(x)] stretch = cosh(x);
  vector[rows(x)] log_stretch = log(stretch);
  vector[rows(x)] partial = tanh(x);
  real zero = 0 * x[1];
  matrix[T, T] L = rep_matrix(zero, T, T);
  L[ : , 1] = rep_vector(zero + 1, T);
  int start = 1;
  for (j in 1 : T - 1) {
    int stop = start + T - j - 1;
    vector[T - j] remaining = L[j + 1 : T, j];
    L[j + 1 : T, j + 1] = remaining ./ stretch[start : stop];
    L[j + 1 : T, j] = remaining .* partial[start : stop];
    jacobian += -(T + 1 - j) * sum(log_stretch[start : stop]);
    start = stop + 1;
  }
  return multiply_lower_tri_self_transpose(L);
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
matrix inverse_wishart_jacobian(vector x, int T) {
  int U = T - 1;
  vector[U] a = head(x, U);
  real sigma = exp(x[T]);
  vector[U] g = sinh(a);
  vector[T] first_column;
  first_column[1] = sigma;
  first_column[2 : T] = g;
  vector[U] b = g / sigma;
  real length2 = dot_self(b);
  vector[U] log_diagonal = segment(x, T + 1, U);
  matrix[U, U] B_transposed = diag_pre_multiply(exp(log_diagonal), identity_matrix(U));
  int start = T + U + 1;
  for (i in 2 : U) {
    B_transposed[1 : i - 1, i] = x[start : start + i - 2];
    start += i - 1;
  }
  jacobian += sum(log(cosh(a))) - (T + 1) * x[T] - 0.5 / square(sigma) - 0.5 * (T + 2) * log1p(length2)
              + dot_product(linspaced_vector(U, 4, U + 3), log_diagonal) - 0.5 * dot_self(to_vector(B_transposed));
  matrix[U, U] root = identity_matrix(U) + (b / (1 + sqrt(1 + length2))) * b';
  matrix[U, U] others = g * g' + root * mdivide_left_spd(tcrossprod(B_transposed), root);
  matrix[T, T] Sigma = first_column * first_column';
  Sigma[2 : T, 2 : T] = others;
  return Sigma;
}
