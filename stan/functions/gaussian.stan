/**
 * Turns standard normals z into a draw from the normal with this precision and mean precision^-1 * pull.
 *
 * Returns the draw and the log Jacobian.
 */
tuple(vector, real) from_precision(matrix precision, vector pull, vector z) {
  matrix[rows(z), rows(z)] L = cholesky_decompose(precision);
  return (mdivide_right_tri_low((mdivide_left_tri_low(L, pull) + z)', L)', -sum(log(diagonal(L))));
}
