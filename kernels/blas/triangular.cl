// C = alpha A C or alpha A^-1 C in place, for a lower triangle A of up to ORDER rows. Negative steps turn an upper
// triangle into a lower one. Solving is by substitution, and nothing is multiplied with the triangle's zeros.
#define TRIANGULAR_ARGUMENTS                                                                                   \
  MATRIX_ARGUMENT(const, a), MATRIX_ARGUMENT(, c), int order, int columns, SCALAR_ARGUMENT(alpha), int solves, \
      int has_unit_diagonal, int flags

#define A_AT(row, column) conjugated_if(flags& CONJUGATE_A, AT(a, row, column))

INLINE element times_diagonal(element x, element diagonal, bool is_unit) {
  return is_unit ? x : multiply_add(diagonal, x, (element)(0));
}
