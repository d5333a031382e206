/** As fmin and fmax, for which Stan has no fast form. */
vector at_most(vector x, real limit) {
  return 0.5 * (x + limit - abs(x - limit));
}

vector at_least(vector x, real limit) {
  return 0.5 * (x + limit + abs(x - limit));
}

/**
 * The log likelihoods of all arms, less their constants. Each has a twin in nmareport/outcomes/, which explains it.
 * Beyond 30 a tail is a straight line to the last digit, and is continued as one. Totals of 0 switch the logit off.
 */
real logit_log_likelihood(vector eta, data vector events, data vector total) {
  return dot_product(events, eta) - dot_product(total, log1p_exp(eta));
}

real cloglog_log_likelihood(vector eta, data vector events, data vector total) {
  vector[rows(eta)] hazard = exp(at_most(at_least(eta, -30), 30));
  return dot_product(events, log1m_exp(-hazard) + at_most(eta + 30, 0)) - dot_product(total - events, hazard);
}

real log_link_log_likelihood(vector eta, data vector events, data vector total, data vector sharpness) {
  vector[rows(eta)] steep = sharpness .* eta;
  vector[rows(eta)] log_risk = -log1p_exp(-at_most(steep, 30)) ./ sharpness;
  return dot_product(events, log_risk) + dot_product(total - events, log1m_exp(log_risk) - at_least(steep - 30, 0))
         - dot_product(floor(events ./ total), log1p_exp(steep));
}

real poisson_log_likelihood(vector eta, data vector events, data vector person_time) {
  return dot_product(events, eta) - dot_product(person_time, exp(eta));
}

/**
 * `likelihood` is an outcome's `stan_code`.
 */
real arms_log_likelihood(vector eta, data vector events, data vector total, int likelihood, data vector sharpness) {
  if (likelihood == 1) return logit_log_likelihood(eta, events, total);
  if (likelihood == 2) return cloglog_log_likelihood(eta, events, total);
  if (likelihood == 3) return log_link_log_likelihood(eta, events, total, sharpness);
  if (likelihood == 4) return poisson_log_likelihood(eta, events, total);
  reject("No likelihood has the code ", likelihood);
}

/**
 * An arm with no events bounds its eta from above only (side 1), and one with only events from below (side -1).
 * Its posterior is narrow at the bound and as wide as its prior away from it, so its standard normal z is bent to have
 * slope 1 towards the bound and slope 1 + stretch away from it.
 */
vector bent_jacobian(vector z, vector stretch, data vector side) {
  vector[rows(z)] away = -side .* z;
  jacobian += sum(log1p(stretch .* inv_logit(away)));
  return z - side .* stretch .* log1p_exp(away);
}

/**
 * Beyond such a bound the log likelihood falls like -exp(excess), a wall at which trajectories diverge. Holding eta back
 * by `share` times this makes it fall like a square, where `share` is how much of eta the arm's own z decides.
 */
vector held_back_jacobian(vector excess, vector share) {
  vector[rows(excess)] t = at_least(0.5 * (excess - 1), -30);
  vector[rows(excess)] softened = log1p_exp(t);
  jacobian += sum(log1p(share .* (inv_logit(t) ./ softened - 1)));
  return 2 * (t - log(softened));
}
