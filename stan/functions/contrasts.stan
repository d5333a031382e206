/**
 * The contrast-based model given tau. Arm i of study k has the linear predictor
 *
 *     eta[i] = alpha[k] + d[effect[i]] + s * u[i],    s = tau / sqrt(2),    u ~ N(0, 1),
 *
 * so a study's contrasts have SD tau and correlation 1/2. If each arm's likelihood were N(y, 1/w), then d, alpha and u
 * would be jointly normal. Each is written as its conditional mean under that approximation plus its conditional scale
 * times a free z, which shapes the geometry and leaves the posterior exact.
 *
 * `by_study` sums arms into studies. `by_pair` takes the weights of the pairs of arms within studies to the precision
 * of d (block by block) followed by its pull. Both are sparse matrices in CSR form.
 *
 * Returns d, eta, and the log prior of d, u and the baselines plus the log Jacobian.
 */
tuple(vector, vector, real) contrasts_given_tau(
    real tau, vector z, data vector y, data vector w, array[] int study, array[] int effect, array[] int first_arm,
    array[,] int pair, array[] int block_size, data vector prior_precision, data real baseline_sd,
    data tuple(vector, array[] int, array[] int) by_study, data tuple(vector, array[] int, array[] int) by_pair,
    array[] int one_sided, data vector side) {
  int N = rows(y);
  int K = size(first_arm);
  int P = sum(block_size);
  int cells = rows(prior_precision);
  real s = tau / sqrt(2);
  vector[N] inflation = fma(square(s), w, 1);
  vector[N] shrink = inv_sqrt(inflation);
  vector[N] o = w ./ inflation;
  vector[K] O = csr_matrix_times_vector(K, N, by_study.1, by_study.2, by_study.3, o);
  real log_density = -0.5 * (sum(log(inflation)) + sum(log(O)));

  vector[cells + P] sums = csr_matrix_times_vector(cells + P, size(pair[1]), by_pair.1, by_pair.2, by_pair.3,
                                                   o[pair[1]] .* o[pair[2]] ./ O[pair[3]]);
  vector[P + 1] d;  // the last is every reference's 0
  d[P + 1] = 0;
  int cell = 1;
  int start = 1;
  for (b in block_size) {
    matrix[b, b] prior = to_matrix(segment(prior_precision, cell, b * b), b, b);
    tuple(vector[b], real) drawn = from_precision(to_matrix(segment(sums, cell, b * b), b, b) + prior,
                                                  segment(sums, cells + start, b), segment(z, start, b));
    d[start : start + b - 1] = drawn.1;
    log_density += drawn.2 - 0.5 * dot_product(drawn.1, prior * drawn.1);
    cell += b * b;
    start += b;
  }

  vector[K] alpha = (csr_matrix_times_vector(K, N, by_study.1, by_study.2, by_study.3, o .* (y - d[effect]))
                     + sqrt(O) .* segment(z, P + 1, K)) ./ O;
  vector[N] centre = alpha[study] + d[effect];
  vector[N] z_arm = tail(z, N);
  if (size(one_sided) > 0) {
    tuple(vector[size(one_sided)], real) bent = bend_one_sided(z_arm[one_sided], inv(shrink[one_sided]) - 1, side);
    z_arm[one_sided] = bent.1;
    log_density += bent.2;
  }
  vector[N] u = fma(shrink, z_arm, s * o .* (y - centre));
  vector[N] eta = fma(s, u, centre);
  log_density -= 0.5 * (dot_self(u) + dot_self(eta[first_arm]) / square(baseline_sd));
  return (head(d, P), eta, log_density);
}
