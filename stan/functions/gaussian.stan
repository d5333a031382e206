/**
 * Turns standard normals z into a draw from the normal with this precision and mean precision^-1 * pull.
 *
 * Returns the draw and the log Jacobian.
 */
tuple(vector, real) from_precision(matrix precision, vector pull, vector z) {
  matrix[rows(z), rows(z)] L = cholesky_decompose(precision);
  return (mdivide_right_tri_low((mdivide_left_tri_low(L, pull) + z)', L)', -sum(log(diagonal(L))));
}

/**
 * location + spread * z, where the first values of z are bent to have slopes 1 - skew and 1 + skew in their two tails.
 *
 * Returns the values and the log Jacobian, less its constant.
 */
tuple(vector, real) skewed_normal(vector z, data vector location, data vector spread, data vector skew) {
  vector[rows(skew)] first = head(z, rows(skew));
  vector[rows(skew)] bend = sqrt(1 + square(first));
  vector[rows(z)] bent = z;
  bent[ : rows(skew)] = fma(skew, bend, first);
  return (fma(spread, bent, location), sum(log1p(skew .* first ./ bend)));
}
