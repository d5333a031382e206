/**
 * Turns standard normals z into a draw from the normal with this precision, given column by column, and with the mean
 * precision^-1 * pull.
 */
vector from_precision_jacobian(vector columns, vector pull, vector z) {
  int n = rows(z);
  matrix[n, n] precision;
  for (j in 1 : n) {
    precision[ : , j] = columns[(j - 1) * n + 1 : j * n];
  }
  matrix[n, n] L = cholesky_decompose(precision);
  jacobian += -sum(log(diagonal(L)));
  return mdivide_left_spd(precision, pull + L * z);
}

/** location + spread * z, where the first values of z are bent to have slopes 1 - skew and 1 + skew in their tails. */
vector skewed_normal_jacobian(vector z, data vector location, data vector spread, data vector skew) {
  vector[rows(skew)] first = head(z, rows(skew));
  vector[rows(skew)] bend = sqrt(1 + square(first));
  vector[rows(z)] bent = spread .* z;
  bent[1 : rows(skew)] = head(spread, rows(skew)) .* fma(skew, bend, first);
  jacobian += sum(log1p(skew .* first ./ bend));
  return bent + location;
}

/**
 * Gaussian elimination on every study's small matrix at once, as planned by nmareport/models/elimination.py. Each new
 * value is a - b * c / d, from four earlier ones. Returns the given values, followed by those of every round.
 */
vector eliminated(vector given, array[,] int operands, array[] int rounds) {
  int n = rows(given);
  vector[n + size(operands[1])] values;
  values[1 : n] = given;
  int first = 1;
  for (more in rounds) {
    int last = first + more - 1;
    vector[more] next = values[operands[1, first : last]] - values[operands[2, first : last]]
                        .* values[operands[3, first : last]] ./ values[operands[4, first : last]];
    values[n + first : n + last] = next;
    first = last + 1;
  }
  return values;
}
