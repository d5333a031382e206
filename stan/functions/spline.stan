/**
 * A piecewise cubic in SciPy's PPoly layout: row i of `coefficients` holds the powers 3 to 0 of x - starts[i].
 * The first and last pieces run on without end.
 */
real piecewise_cubic(real x, data vector starts, data matrix coefficients) {
  int i = 1;
  while (i < rows(starts) && starts[i + 1] <= x) {
    i += 1;
  }
  real h = x - starts[i];
  return ((coefficients[i, 1] * h + coefficients[i, 2]) * h + coefficients[i, 3]) * h + coefficients[i, 4];
}
