// C becomes the whole of the matrix whose lower triangle A holds. With REAL_DIAGONAL that matrix is Hermitian.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void mirror(MATRIX_ARGUMENT(const, a), MATRIX_ARGUMENT(, c),
                                                                      int order, int lanes, int flags) {
  const int2 first = first_element(order, lanes);
  const bool is_hermitian = flags & REAL_DIAGONAL;
  if (first.y >= order) return;
  for (int e = 0, row = first.x; e < EACH && row < order; ++e, row += lanes) {
    const element stored = conjugated_if(flags & CONJUGATE_A, AT(a, max(row, first.y), min(row, first.y)));
    AT(c, row, first.y) = real_if(is_hermitian && row == first.y, conjugated_if(is_hermitian && row < first.y, stored));
  }
}
