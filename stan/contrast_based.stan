// The contrast-based model, sampled under an umbrella density for tau. It knows no heterogeneity prior: each is
// applied afterwards as weights. Every element of z is close to a standard normal a posteriori.
functions {
  #include functions/arms.stan
  #include functions/gaussian.stan
  #include functions/spline.stan
  #include functions/contrasts.stan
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
  vector[cells] prior_precision;
  real<lower=0> baseline_sd;
  tuple(vector[N], array[N] int, array[K + 1] int) by_study;
  int<lower=1> nonzeros;
  tuple(vector[nonzeros], array[nonzeros] int, array[cells + P + 1] int) by_pair;

  vector[N] y;  // each arm's likelihood is roughly N(y, 1/w)
  vector<lower=0>[N] w;
  int<lower=0> bent;
  array[bent] int<lower=1, upper=N> one_sided;
  vector[bent] side;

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
model {
  real x = piecewise_cubic(z[1], quantile_starts, quantile_coefficients);
  tuple(vector[P], vector[N], real) given = contrasts_given_tau(
      exp(x), z[2 : ], y, w, study, effect, first_arm, pair, block_size, prior_precision, baseline_sd,
      by_study, by_pair, one_sided, side);
  // The umbrella: dividing the likelihood out leaves z[1] a standard normal.
  target += -0.5 * square(z[1]) - piecewise_cubic(x, likelihood_starts, likelihood_coefficients);
  target += given.3 + arms_log_likelihood(given.2, events, total, likelihood, sharpness);
}
generated quantities {
  real z_tau = z[1];
  real new_study = std_normal_rng();  // for prediction intervals
  vector[P] d;
  vector[N] eta;
  {
    tuple(vector[P], vector[N], real) given = contrasts_given_tau(
        exp(piecewise_cubic(z[1], quantile_starts, quantile_coefficients)), z[2 : ], y, w, study, effect, first_arm,
        pair, block_size, prior_precision, baseline_sd, by_study, by_pair, one_sided, side);
    d = given.1;
    eta = given.2;
  }
}
