// The arm-based model, with its covariance prior chosen by the data: a study's log odds eta are N(mu, Sigma) over the
// treatments that it has. Every element of z is close to a standard normal a posteriori: the covariance's by a
// location, scale and skew from a pilot run, and the rest by construction, as follows.
//
// If each arm's likelihood were N(y, V), then mu and eta would be jointly normal. With M = (Sigma + V)^-1 for a study,
// eta given mu has mean y - V M (y - mu) and covariance C C' = V - V M V. Both mu and eta are written as such a mean
// plus such a factor times z. The prior of eta and its Jacobian |C| come from the identity
//
//     N(eta | mu, Sigma) |C| = N(y | mu, Sigma + V) N(z | 0, I) / N(y | eta, V),
//
// which is exact whatever y and V are, and never inverts Sigma.
functions {
  #include functions/arms.stan
  #include functions/gaussian.stan
  #include functions/covariance.stan
}
data {
  int<lower=1> N;  // arms
  int<lower=2> T;  // treatments
  vector[N] events;
  vector[N] total;
  array[N] int<lower=1, upper=T> treatment;
  matrix[T, T] prior_precision;  // of mu

  int<lower=0, upper=T> sds;  // that are uniform: one each, one for all, or none to keep the inverse-Wishart's own
  real<lower=0> sd_upper;
  int<lower=0, upper=1> exchangeable;
  int<lower=0, upper=1> wishart;
  int<lower=1> H;  // parameters of the covariance: the SDs', and then the others
  vector[H] location;
  vector<lower=0>[H] spread;
  int<lower=1, upper=H> skewed;  // the leading ones, which the data bear on most
  vector<lower=-1, upper=1>[skewed] skew;
  int<lower=1> correlations;
  array[3, correlations] int<lower=1> below;  // row, column, position in the flattened matrix

  vector[N] y;  // each arm's likelihood is roughly N(y, V)
  vector<lower=0>[N] V;
  int<lower=0> bent;
  array[bent] int<lower=1, upper=N> one_sided;
  vector[bent] side;
  tuple(vector[bent], array[bent] int, array[N + 1] int) to_arms;

  // The studies' matrices, as laid out by nmareport/models/elimination.py.
  int<lower=N> E;  // entries of their lower triangles; the diagonals come first
  array[2, E] int<lower=1, upper=N> entry;  // the arms of its row and its column
  array[E - N] int<lower=1, upper=correlations> entry_correlation;  // of those off the diagonal
  tuple(vector[E], array[E] int, array[N + 1] int) entries_to_rows;
  int<lower=E> pairs;  // of arms, in both triangles
  array[2, pairs] int<lower=1> pair;  // its entry, and the arm of its column
  tuple(vector[pairs], array[pairs] int, array[N + 1] int) pairs_to_rows;
  int<lower=1> nonzeros;
  tuple(vector[nonzeros], array[nonzeros] int, array[T * T + T + 1] int) to_treatments;  // M to mu's precision and pull
  int<lower=1> inversion_rounds;
  array[inversion_rounds] int<lower=1> inversion_sizes;
  array[4, sum(inversion_sizes)] int<lower=1> inversion_operands;
  array[E] int<lower=1> inversion_result;
  array[N] int<lower=1> pivots;
  int<lower=0> factorisation_rounds;
  array[factorisation_rounds] int<lower=1> factorisation_sizes;
  array[4, sum(factorisation_sizes)] int<lower=1> factorisation_operands;
  array[E] int<lower=1> factorisation_result;
}
transformed data {
  array[T] int own_sd = sds == 1 ? ones_int_array(T) : linspaced_int_array(T, 1, T);
  array[E - N] int later = tail(treatment[entry[1]], E - N);
  array[E - N] int earlier = tail(treatment[entry[2]], E - N);
  // The 1e-12 outweighs rounding as an SD nears 0.
  vector[E] own_precision = append_row((1 + 1e-12) ./ V, zeros_vector(E - N));
}
parameters {
  vector[H] z_covariance;
  vector[T + N] z;
}
transformed parameters {
  vector[T] mu;
  vector[T] sd;
  vector[correlations] correlation;  // (2, 1), (3, 1), ..., (3, 2), ...
  vector[N] eta;
  {
    vector[H] theta = skewed_normal_jacobian(z_covariance, location, spread, skew);
    if (exchangeable) {  // uniform on (-1/(T - 1), 1)
      correlation = (T * unit_uniform_jacobian(tail(theta, 1)) - 1) / (T - 1);
    } else if (wishart) {
      matrix[T, T] Sigma = inverse_wishart_jacobian(tail(theta, H - sds), T);
      sd = sqrt(diagonal(Sigma));
      correlation = to_vector(Sigma)[below[3]] ./ (sd[below[1]] .* sd[below[2]]);
    } else {
      correlation = to_vector(uniform_correlation_jacobian(tail(theta, H - sds), T))[below[3]];
    }
    if (sds > 0) {
      sd = sd_upper * unit_uniform_jacobian(head(theta, sds))[own_sd];
    }

    vector[E + 2] entries;  // of Sigma + V, and the inversion's two constants
    entries[1 : N] = square(sd)[treatment] + V;
    if (E > N) {
      entries[N + 1 : E] = sd[later] .* sd[earlier] .* correlation[entry_correlation];
    }
    entries[E + 1] = 0;
    entries[E + 2] = -1;
    vector[E + 2 + sum(inversion_sizes)] swept = eliminated(entries, inversion_operands, inversion_sizes);
    vector[E] M = -swept[inversion_result];

    vector[T * T + T] sums = csr_matrix_times_vector(T * T + T, E, to_treatments.1, to_treatments.2,
                                                     to_treatments.3, M);
    mu = from_precision_jacobian(head(sums, T * T) + to_vector(prior_precision), tail(sums, T), head(z, T));
    vector[N] gap = mu[treatment] - y;
    vector[N] M_gap = csr_matrix_times_vector(N, pairs, pairs_to_rows.1, pairs_to_rows.2, pairs_to_rows.3,
                                              M[pair[1]] .* gap[pair[2]]);

    vector[N] z_arm = tail(z, N);
    if (bent > 0) {
      // V M is V over the variance of y given the study's other arms.
      vector[bent] own_z = z_arm[one_sided];
      vector[bent] moved = bent_jacobian(own_z, inv_sqrt(V[one_sided] .* M[one_sided]) - 1, side) - own_z;
      z_arm += csr_matrix_times_vector(N, bent, to_arms.1, to_arms.2, to_arms.3, moved);
    }

    // C / V is the Cholesky factor of V^-1 - M.
    vector[E] factor = eliminated(own_precision - M, factorisation_operands, factorisation_sizes)[factorisation_result];
    vector[N] scaled = z_arm ./ sqrt(head(factor, N));
    vector[N] shift = M_gap + csr_matrix_times_vector(N, E, entries_to_rows.1, entries_to_rows.2, entries_to_rows.3,
                                                      factor .* scaled[entry[2]]);
    eta = fma(V, shift, y);
    jacobian += 0.5 * (dot_product(shift, eta - y) - dot_product(gap, M_gap) - dot_self(z_arm)
                       - dot_product(mu, prior_precision * mu) - sum(log(swept[pivots])));
  }
}
model {
  target += logit_log_likelihood(eta, events, total);
}
