/**
 * Binomial log likelihood of all arms, less its constant. With totals of 0 it is switched off.
 */
real arms_log_likelihood(vector eta, data vector events, data vector total) {
  return dot_product(events, eta) - dot_product(total, log1p_exp(eta));
}

/**
 * An arm with no events bounds its log odds from above only (side 1), and one with only events from below (side -1).
 * Its posterior is narrow at the bound and as wide as its prior away from it, so its standard normal z is bent to have
 * slope 1 towards the bound and slope 1 + stretch away from it.
 *
 * Returns the bent values and the log Jacobian.
 */
tuple(vector, real) bend_one_sided(vector z, vector stretch, data vector side) {
  vector[rows(z)] away = -side .* z;
  return (z - side .* stretch .* log1p_exp(away), sum(log1p(stretch .* inv_logit(away))));
}
