// The contrast-based model, sampled under an umbrella density for tau. It knows no heterogeneity prior: each is
// applied afterwards as weights. Arm i of study k has the linear predictor
//
//     eta[i] = alpha[k] + d[effect[i]] + s * u[i],    s = tau / sqrt(2),    u ~ N(0, 1),
//
// so a study's contrasts have SD tau and correlation 1/2. If each arm's likelihood were N(y, 1/w), then d, alpha and u
// would be jointly normal given tau. Each is written as its conditional mean under that approximation plus its
// conditional scale times a free z. That leaves the posterior exact, and makes every z close to a standard normal.
functions {
  #include functions/arms.stan
  #include functions/gaussian.stan
  #include functions/spline.stan
}
data {
  int<lower=1> N;  // arms
  int<lower=1> K;  // studies
  int<lower=1> P;  // effects
  vector[N] events;
  vector[N] total;  // patients, or person-time
  int<lower=1> likelihood;
  vector<lower=0>[N] sharpness;  // of the log link
  array[N] int<lower=1, upper=K> study;
  array[N] int<lower=1, upper=P + 1> effect;
  array[K] int<lower=1, upper=N> first_arm;
  int<lower=1> pairs;
  array[3, pairs] int<lower=1> pair;  // one arm, the other, their study
  int<lower=1> blocks;                // sets of effects that share no study
  array[blocks] int<lower=1> block_size;
  int<lower=1> cells;
  matrix[P, P] prior_precision;
  real<lower=0> baseline_sd;
  tuple(vector[N], array[N] int, array[K + 1] int) by_study;  // a sparse matrix that sums arms into studies
  // Another, from the pairs' weights to the precision of d, block by block, followed by its pull.
  int<lower=1> nonzeros;
  tuple(vector[nonzeros], array[nonzeros] int, array[cells + P + 1] int) by_pair;

  vector[N] y;  // each arm's likelihood is roughly N(y, 1/w)
  vector<lower=0>[N] w;
  int<lower=0> bent;
  array[bent] int<lower=1, upper=N> one_sided;
  vector[bent] side;
  tuple(vector[bent], array[bent] int, array[N + 1] int) to_arms;

  int<lower=1> quantile_pieces;  // log tau as an increasing function of a standard normal
  vector[quantile_pieces] quantile_starts;
  matrix[quantile_pieces, 4] quantile_coefficients;
  int<lower=1> likelihood_pieces;  // the approximate log marginal likelihood, as a function of log tau
  vector[likelihood_pieces] likelihood_starts;
  matrix[likelihood_pieces, 4] likelihood_coefficients;
}
parameters {
  vector[1 + P + K + N] z;
}
transformed parameters {
  vector[P + 1] d;  // the last is every reference's 0
  vector[N] eta;
  {
    real log_tau = piecewise_cubic(z[1], quantile_starts, quantile_coefficients);
    // The umbrella: dividing the likelihood out leaves z[1] a standard normal.
    jacobian += -0.5 * square(z[1]) - piecewise_cubic(log_tau, likelihood_starts, likelihood_coefficients);
    real s = exp(log_tau) / sqrt(2);
    vector[N] inflation = fma(rep_vector(square(s), N), w, 1);
    vector[N] spread = sqrt(inflation);
    vector[N] o = w ./ inflation;
    vector[K] O = csr_matrix_times_vector(K, N, by_study.1, by_study.2, by_study.3, o);
    jacobian += -0.5 * (sum(log(inflation)) + sum(log(O)));

    vector[cells + P] sums = csr_matrix_times_vector(cells + P, pairs, by_pair.1, by_pair.2, by_pair.3,
                                                     o[pair[1]] .* o[pair[2]] ./ O[pair[3]]);
    int cell = 1;
    int start = 1;
    for (b in block_size) {
      int stop = start + b - 1;
      d[start : stop] = from_precision_jacobian(
          segment(sums, cell, b * b) + to_vector(prior_precision[start : stop, start : stop]),
          segment(sums, cells + start, b), segment(z, 1 + start, b));
      cell += b * b;
      start += b;
    }
    d[P + 1] = 0;
    jacobian += -0.5 * dot_product(head(d, P), prior_precision * head(d, P));

    vector[N] own_effect = d[effect];
    vector[K] alpha = (csr_matrix_times_vector(K, N, by_study.1, by_study.2, by_study.3, o .* (y - own_effect))
                       + sqrt(O) .* segment(z, P + 2, K)) ./ O;
    vector[N] centre = alpha[study] + own_effect;
    vector[N] u = fma(s, o .* (y - centre), tail(z, N) ./ spread);
    if (bent > 0) {
      vector[bent] own_z = tail(z, N)[one_sided];
      vector[bent] own_spread = spread[one_sided];
      vector[bent] moved = (bent_jacobian(own_z, own_spread - 1, side) - own_z) ./ own_spread;
      vector[bent] excess = side .* (fma(s, u[one_sided] + moved, centre[one_sided]) - y[one_sided]);
      vector[bent] reach = s * o[one_sided];
      vector[bent] back = side .* reach .* held_back_jacobian(excess, s * reach);
      u += csr_matrix_times_vector(N, bent, to_arms.1, to_arms.2, to_arms.3, moved - back);
    }
    eta = fma(s, u, centre);
    jacobian += -0.5 * (dot_self(u) + dot_self(eta[first_arm]) / square(baseline_sd));
  }
}
model {
  target += arms_log_likelihood(eta, events, total, likelihood, sharpness);
}
generated quantities {
  real z_tau = z[1];
  real new_study = std_normal_rng();  // for prediction intervals
}
