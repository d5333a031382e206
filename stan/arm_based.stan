// The arm-based model, with its covariance prior chosen by the data. Every element of z is close to a standard normal
// a posteriori: the covariance's by a location, scale and skew from a pilot run, the rest by construction.
functions {
  #include functions/arms.stan
  #include functions/gaussian.stan
  #include functions/covariance.stan
  #include functions/arm_effects.stan
}
data {
  int<lower=1> N;  // arms
  int<lower=1> K;  // studies
  int<lower=2> T;  // treatments
  vector[N] events;
  vector[N] total;
  array[N] int<lower=1, upper=T> treatment;
  array[K + 1] int<lower=0, upper=N> before;
  int<lower=1> widest;
  int<lower=1> used_cells;
  array[N, widest] int<lower=0, upper=used_cells> cell;
  array[3, used_cells] int<lower=1> cells;  // row, column, position in the flattened matrix
  matrix[T, T] prior_precision;             // of mu

  int<lower=0, upper=T> sds;
  real<lower=0> sd_upper;
  int<lower=0, upper=1> exchangeable;
  int<lower=0, upper=1> wishart;
  int<lower=1> H;  // parameters of the covariance
  vector[H] location;
  vector<lower=0>[H] spread;
  int<lower=1, upper=H> skewed;  // the leading ones, which the data bear on most
  vector<lower=-1, upper=1>[skewed] skew;

  vector[N] y;  // each arm's likelihood is roughly N(y, 1/w)
  vector<lower=0>[N] w;
  int<lower=0> bent;
  array[bent] int<lower=1, upper=N> one_sided;
  vector[bent] side;
}
transformed data {
  vector[N] V = inv(w);
  int correlations = exchangeable ? 1 : (T * (T - 1)) %/% 2;
}
parameters {
  vector[H] z_covariance;
  vector[T + N] z;
}
model {
  tuple(vector[H], real) theta = skewed_normal(z_covariance, location, spread, skew);
  tuple(vector[T], matrix[T, T], real) covariance = covariance_prior(theta.1, T, sds, sd_upper, exchangeable, wishart);
  tuple(vector[T], vector[N], real) given = arms_given_covariance(
      covariance.1, covariance.2, z, y, V, treatment, before, cell, cells, prior_precision, one_sided, side);
  target += theta.2 + covariance.3 + given.3 + logit_log_likelihood(given.2, events, total);
}
generated quantities {
  vector[T] mu;
  vector[T] sd;
  vector[correlations] correlation;  // (2, 1), (3, 1), ..., (3, 2), ...
  vector[N] eta;
  {
    tuple(vector[T], matrix[T, T], real) covariance = covariance_prior(
        skewed_normal(z_covariance, location, spread, skew).1, T, sds, sd_upper, exchangeable, wishart);
    tuple(vector[T], vector[N], real) given = arms_given_covariance(
        covariance.1, covariance.2, z, y, V, treatment, before, cell, cells, prior_precision, one_sided, side);
    vector[T] norm = sqrt(diagonal(covariance.2));
    int next = 1;
    mu = given.1;
    sd = covariance.1 .* norm;
    eta = given.2;
    for (j in 1 : T - 1) {
      for (i in j + 1 : T) {
        if (next <= correlations) {
          correlation[next] = covariance.2[i, j] / (norm[i] * norm[j]);
        }
        next += 1;
      }
    }
  }
}
