// Between matrix blocks and each task's polynomial about the centre of its Gaussian. A work-item has one task.
// lib/grid/functions.hpp describes the terms.

#define TERM_BITS 20
#define TIMES_DISTANCE 4
#define IS_NEGATIVE (1 << 18)
#define TIMES_EXPONENT (1 << 19)
#define OPERATOR_AT(side, axis) (9 * (side) + 3 * (axis))

typedef struct {
  double exponent[2];
  double shift[2][3];  // from each atom to the centre
  double prefactor;
  global const Monomial* monomials[2];
  global const Weight* weights;
  int count[2], stride[2], degree;
} Product;

INLINE void describe_product(Product* product, global const char* list, global const Pair* pair, int raise) {
  global const Primitive* a = TABLE(Primitive, list, PRIMITIVES) + pair->primitive[0];
  global const Primitive* b = TABLE(Primitive, list, PRIMITIVES) + pair->primitive[1];
  const double share = b->exponent / (a->exponent + b->exponent);
  const bool a_has_rows = pair->atom[0] <= pair->atom[1];
  double square = 0;
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const double rab = pair->rab[axis];
    product->shift[0][axis] = share * rab, product->shift[1][axis] = share * rab - rab;
    square += rab * rab;
  }
  product->exponent[0] = a->exponent, product->exponent[1] = b->exponent;
  product->prefactor = exp(-a->exponent * share * square);
  product->monomials[0] = TABLE(Monomial, list, MONOMIALS) + a->first_monomial;
  product->monomials[1] = TABLE(Monomial, list, MONOMIALS) + b->first_monomial;
  product->weights = TABLE(Weight, list, WEIGHTS);
  product->count[0] = a->monomials, product->count[1] = b->monomials;
  product->stride[0] = a_has_rows ? 1 : b->functions, product->stride[1] = a_has_rows ? a->functions : 1;
  product->degree = a->lmax + b->lmax + raise;
}

// The element of the density matrix for two Cartesian primitives.
INLINE double density_of(const Product* product, global const Monomial* a, global const Monomial* b,
                         global const double* block) {
  global const Weight *left = product->weights + a->first_weight, *right = product->weights + b->first_weight;
  double sum = 0;
  ROLLED for (int s = 0; s < a->weights; ++s) {
    global const double* line = block + left[s].function * product->stride[0];
    ROLLED for (int t = 0; t < b->weights; ++t) {
      sum += left[s].value * right[t].value * line[right[t].function * product->stride[1]];
    }
  }
  return sum;
}

// Multiplies the polynomial p of that degree in t by (t + shift)^power.
INLINE void multiply_by_power(double* p, int degree, double shift, int power) {
  ROLLED for (const int end = degree + power; degree < end; ++degree) {
    double lower = 0;
    ROLLED for (int k = 0; k <= degree; ++k) {
      const double old = p[k];
      p[k] = old * shift + lower;
      lower = old;
    }
    p[degree + 1] = lower;
  }
}

// Multiplies p by what the operator makes of s^l exp(-exponent s^2), without the exponential, where s = t + shift.
// That is a sum of every second power of s, which Horner's rule applies. Returns the new degree.
INLINE int multiply_by_factor(double* p, int degree, double shift, double exponent, int l, int operator_bits) {
  const int derivatives = operator_bits & 3, lowest = l - derivatives + (operator_bits & TIMES_DISTANCE ? 1 : 0);
  int power = lowest;
  if (derivatives > 0) {
    double original[MAX_DEGREE + 1];
    const double slope = -2 * exponent, leading = derivatives == 1 ? slope : slope * slope;
    const int length = degree + 1;
    ROLLED for (int k = 0; k < length; ++k) original[k] = p[k], p[k] *= leading;
    // Powers below 0 have no weight.
    ROLLED for (power = lowest + 2 * derivatives; power - 2 >= max(lowest, 0); power -= 2) {
      const double weight = derivatives == 1 ? l : power - 2 > lowest ? slope * (2 * l + 1) : l * (l - 1);
      multiply_by_power(p, degree, shift, 2);
      degree += 2;
      ROLLED for (int k = 0; k < length; ++k) p[k] += weight * original[k];
    }
  }
  multiply_by_power(p, degree, shift, power);
  return degree + power;
}

// One term of a function of two Cartesian primitives: a polynomial along each axis.
typedef struct {
  double along[3][MAX_DEGREE + 1];
  int degree[3];
} Factors;

INLINE void factorize(Factors* factors, const Product* product, global const Monomial* a, global const Monomial* b,
                      int term) {
  ROLLED for (int axis = 0; axis < 3; ++axis) {
    int degree = 0;
    factors->along[axis][0] = 1;
    ROLLED for (int side = 0; side < 2; ++side) {
      degree = multiply_by_factor(factors->along[axis], degree, product->shift[side][axis], product->exponent[side],
                                  (side == 0 ? a : b)->powers[axis], term >> OPERATOR_AT(side, axis) & 7);
    }
    factors->degree[axis] = degree;
  }
}

// The general rule's kernels have polynomials in the grid's own coordinates. A level has a matrix for each total
// degree, whose rows are the Cartesian monomials in those coordinates.
INLINE void change_coordinates(global const double* matrix, bool to_cartesian, int degree, global const double* from,
                               global double* to) {
  ROLLED for (int total = 0; total <= degree; ++total) {
    const int count = (total + 1) * (total + 2) / 2, outer = to_cartesian ? count : 1, inner = to_cartesian ? 1 : count;
    ROLLED for (int i = 0, y = 0, z = 0; i < count; ++i) {
      double sum = 0;
      ROLLED for (int j = 0, v = 0, w = 0; j < count; ++j) {
        sum += matrix[i * outer + j * inner] * from[coefficient_index(degree, total - v - w, v, w)];
        if (v + ++w > total) ++v, w = 0;
      }
      to[coefficient_index(degree, total - y - z, y, z)] = sum;
      if (y + ++z > total) ++y, z = 0;
    }
    matrix += count * count;
  }
}

INLINE global const double* transform_of(global const char* list, int level) {
  return TABLE(double, list, TRANSFORMS) + TABLE(Level, list, LEVELS)[level].transform;
}

// The Cartesian coefficients lie `spare` elements behind the final ones. That is 0 for the orthorhombic rule.
kernel void expand(global const char* list, long list_at, int level, int first, int count, int raise, uint base,
                   global double* coefficients, long coefficients_at, int spare, long terms, int term_count,
                   double scale, global const double* pab, long pab_at) {
  if (get_global_id(0) >= count) return;
  list += list_at;
  const int task = first + get_global_id(0);
  global const Pair* pair = TABLE(Pair, list, PAIRS) + task;
  Product product;
  describe_product(&product, list, pair, raise);
  coefficients += coefficients_at + (first_coefficient(TABLE(Sphere, list, SPHERES) + task, task, raise) - base);
  global double* cartesian = coefficients + spare;
  ROLLED for (int at = coefficient_count(product.degree) - 1; at >= 0; --at) cartesian[at] = 0;
  scale *= (pair->atom[0] == pair->atom[1] ? 1 : 2) * product.prefactor;

  ROLLED for (int i = 0; i < product.count[0]; ++i) {
    ROLLED for (int j = 0; j < product.count[1]; ++j) {
      global const Monomial *a = product.monomials[0] + i, *b = product.monomials[1] + j;
      const double density = scale * density_of(&product, a, b, pab + pab_at + pair->block);
      ROLLED for (int index = 0; index < term_count; ++index) {
        const int term = (int)(terms >> TERM_BITS * index);
        const double weight =
            (term & IS_NEGATIVE ? -density : density) * (term & TIMES_EXPONENT ? 2 * product.exponent[0] : 1);
        Factors f;
        factorize(&f, &product, a, b, term);
        ROLLED for (int y = 0; y <= f.degree[1]; ++y) {
          ROLLED for (int z = 0; z <= f.degree[2]; ++z) {
            const double outer = weight * f.along[1][y] * f.along[2][z];
            global double* line = cartesian + coefficient_index(product.degree, 0, y, z);
            ROLLED for (int x = 0; x <= f.degree[0]; ++x) line[-x] += outer * f.along[0][x];
          }
        }
      }
    }
  }
  if (IS_GENERAL) change_coordinates(transform_of(list, level), false, product.degree, cartesian, coefficients);
}

// The sum over the grid of the terms, each with the further operators in `extra`.
INLINE double integral_of(const Product* product, global const Monomial* a, global const Monomial* b, long terms,
                          int term_count, int extra, global const double* moments) {
  double sum = 0;
  ROLLED for (int index = 0; index < term_count; ++index) {
    Factors f;
    factorize(&f, product, a, b, (int)(terms >> TERM_BITS * index) + extra);
    ROLLED for (int y = 0; y <= f.degree[1]; ++y) {
      ROLLED for (int z = 0; z <= f.degree[2]; ++z) {
        const double outer = f.along[1][y] * f.along[2][z];
        global const double* line = moments + coefficient_index(product->degree, 0, y, z);
        ROLLED for (int x = 0; x <= f.degree[0]; ++x) sum += outer * f.along[0][x] * line[-x];
      }
    }
  }
  return sum;
}

INLINE void add_to_block(const Product* product, global const Monomial* a, global const Monomial* b, double value,
                         global double* block) {
  global const Weight *left = product->weights + a->first_weight, *right = product->weights + b->first_weight;
  ROLLED for (int s = 0; s < a->weights; ++s) {
    global double* line = block + left[s].function * product->stride[0];
    ROLLED for (int t = 0; t < b->weights; ++t) {
      add_real_if(true, line + right[t].function * product->stride[1], value * left[s].value * right[t].value);
    }
  }
}

// Adds to hab, and to the first `derivatives` of each atom's PER_ATOM sums: its force, then its share of the virial.
kernel void contract(global const char* list, long list_at, int level, int first, int count, int raise, uint base,
                     global double* moments, long moments_at, int spare, long terms, int term_count, double scale,
                     global const double* pab, long pab_at, global double* hab, long hab_at, int derivatives,
                     global double* atoms, long atoms_at) {
  if (get_global_id(0) >= count) return;
  list += list_at;
  const int task = first + get_global_id(0);
  global const Pair* pair = TABLE(Pair, list, PAIRS) + task;
  Product product;
  describe_product(&product, list, pair, raise);
  moments += moments_at + (first_coefficient(TABLE(Sphere, list, SPHERES) + task, task, raise) - base);
  if (IS_GENERAL) change_coordinates(transform_of(list, level), true, product.degree, moments, moments + spare);
  scale *= product.prefactor;

  // Result -1 is hab.
  ROLLED for (int result = -1; result < 2 * derivatives; ++result) {
    const int side = result & 1, component = result >> 1;
    int extra = result < 0 ? 0 : 1 << OPERATOR_AT(side, component % 3);
    if (component >= 3) extra += TIMES_DISTANCE << OPERATOR_AT(side, component / 3 - 1);
    double sum = 0;
    ROLLED for (int i = 0; i < product.count[0]; ++i) {
      ROLLED for (int j = 0; j < product.count[1]; ++j) {
        global const Monomial *a = product.monomials[0] + i, *b = product.monomials[1] + j;
        const double value = scale * integral_of(&product, a, b, terms, term_count, extra, moments + spare);
        if (result < 0) {
          add_to_block(&product, a, b, value, hab + hab_at + pair->block);
        } else {
          sum += value * density_of(&product, a, b, pab + pab_at + pair->block);
        }
      }
    }
    if (result >= 0) {
      add_real_if(true, atoms + atoms_at + (long)PER_ATOM * pair->atom[side] + component,
                  (pair->atom[0] == pair->atom[1] ? -1 : -2) * sum);
    }
  }
}
