/**
 * The arm-based model given its covariance Sigma = diag(scale) * shape * diag(scale): a study's log odds eta are
 * N(mu, Sigma) over the treatments that it has.
 *
 * If each arm's likelihood were N(y, V), then mu and eta would be jointly normal. With M = (Sigma + V)^-1 for a study,
 * eta given mu has mean y - V M (y - mu) and covariance C C' = V - V M V. Both mu and eta are written as such a mean
 * plus such a factor times free values z. The prior of eta and its Jacobian |C| come from the identity
 *
 *     N(eta | mu, Sigma) |C| = N(y | mu, Sigma + V) N(z | 0, I) / N(y | eta, V),
 *
 * which is exact whatever y and V are, and never inverts Sigma.
 *
 * A study's arms are adjacent and in treatment order; `before[k]` arms precede study k. `cell` has a row for each arm,
 * and points, for each arm of its study up to itself, into the `cells` of Sigma that some study uses. Studies are so
 * small that scalar loops are several times faster than matrix functions.
 *
 * Returns mu, eta, and their log prior plus the log Jacobian.
 */
tuple(vector, vector, real) arms_given_covariance(
    vector scale, matrix shape, vector z, data vector y, data vector V, array[] int treatment, array[] int before,
    array[,] int cell, array[,] int cells, data matrix prior_precision, array[] int one_sided, data vector side) {
  int N = rows(y);
  int T = rows(scale);
  int widest = size(cell[1]);
  vector[size(cells[1])] Sigma = scale[cells[1]] .* scale[cells[2]] .* to_vector(shape)[cells[3]];
  matrix[widest, N] M;  // column a + i is column i of its study's M
  vector[N] pivot;
  vector[widest] slope;
  matrix[T, T] precision = prior_precision;
  vector[T] pull = zeros_vector(T);

  for (k in 1 : size(before) - 1) {
    int a = before[k];
    int m = before[k + 1] - a;
    for (i in 1 : m) {  // the inverse grows by one arm at a time
      pivot[a + i] = Sigma[cell[a + i, i]] + V[a + i];
      for (j in 1 : i - 1) {
        slope[j] = M[1, a + j] * Sigma[cell[a + i, 1]];
        for (l in 2 : i - 1) {
          slope[j] = fma(M[l, a + j], Sigma[cell[a + i, l]], slope[j]);
        }
        slope[j] = -slope[j];
        pivot[a + i] = fma(slope[j], Sigma[cell[a + i, j]], pivot[a + i]);
      }
      M[i, a + i] = inv(pivot[a + i]);
      for (j in 1 : i - 1) {
        M[j, a + i] = slope[j] * M[i, a + i];
        M[i, a + j] = M[j, a + i];
        for (l in 1 : j) {
          M[l, a + j] = fma(slope[l], M[j, a + i], M[l, a + j]);
          M[j, a + l] = M[l, a + j];
        }
      }
    }
    for (i in 1 : m) {
      int t = treatment[a + i];
      for (j in 1 : m) {
        pull[t] = fma(M[j, a + i], y[a + j], pull[t]);
      }
      for (j in 1 : i) {
        precision[t, treatment[a + j]] += M[j, a + i];
      }
    }
  }
  tuple(vector[T], real) mu = from_precision(symmetrize_from_lower_tri(precision), pull, head(z, T));
  real log_density = mu.2 - 0.5 * (dot_product(mu.1, prior_precision * mu.1) + sum(log(pivot)));

  vector[N] z_arm = tail(z, N);
  if (size(one_sided) > 0) {
    vector[size(one_sided)] own;  // V over the variance of y given the study's other arms
    int k = 1;
    for (i in 1 : size(one_sided)) {
      while (before[k + 1] < one_sided[i]) {
        k += 1;
      }
      own[i] = V[one_sided[i]] * M[one_sided[i] - before[k], one_sided[i]];
    }
    tuple(vector[size(one_sided)], real) bent = bend_one_sided(z_arm[one_sided], inv_sqrt(own) - 1, side);
    z_arm[one_sided] = bent.1;
    log_density += bent.2;
  }

  vector[N] gap = mu.1[treatment] - y;
  vector[N] M_gap;
  vector[N] shift;  // (eta - y) / V
  matrix[widest, widest] C;  // over V: the Cholesky factor of V^-1 - M
  for (k in 1 : size(before) - 1) {
    int a = before[k];
    int m = before[k + 1] - a;
    for (i in 1 : m) {
      M_gap[a + i] = M[1, a + i] * gap[a + 1];
      for (j in 2 : m) {
        M_gap[a + i] = fma(M[j, a + i], gap[a + j], M_gap[a + i]);
      }
      shift[a + i] = M_gap[a + i];
      for (j in 1 : i) {
        C[i, j] = M[j, a + i];
        for (l in 1 : j - 1) {
          C[i, j] = fma(C[i, l], C[j, l], C[i, j]);
        }
        if (j < i) {
          C[i, j] = -C[i, j] / C[j, j];
        } else {
          C[i, i] = sqrt((1 + 1e-12) / V[a + i] - C[i, i]);  // the 1e-12 outweighs rounding as an SD nears 0
        }
        shift[a + i] = fma(C[i, j], z_arm[a + j], shift[a + i]);
      }
    }
  }
  vector[N] eta = fma(V, shift, y);
  log_density += 0.5 * (dot_product(shift, V .* shift) - dot_product(gap, M_gap) - dot_self(z_arm));
  return (mu.1, eta, log_density);
}
