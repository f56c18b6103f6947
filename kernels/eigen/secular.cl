// The eigenvalues of diag(poles) + z z', which are the roots of f(x) = 1 + sum of z[i]^2 / (poles[i] - x). The poles
// ascend, and deflation has kept them apart and z away from zero. A root is held as the nearer pole and an offset from
// it, so that its distance to every pole has full relative accuracy.

typedef struct {
  global const real* poles;
  global const real* z;
  int count;
} Secular;

// The terms of f for the poles from, from + skip, ... before `end`, and their derivative.
typedef PASTE(REAL, 2) real2;
INLINE real2 sum_terms(Secular f, real origin, real offset, int from, int end, int skip) {
  real2 sum = 0;
  UNROLLED_BY(4) for (int i = from; i != end; i += skip) {
    const real ratio = f.z[i] / ((f.poles[i] - origin) - offset);
    sum += (real2)(ratio * f.z[i], ratio * ratio);
  }
  return sum;
}

// The root in (0, 1) of the model c - near / y + far / (1 - y), with c such that the model has `value` at y.
INLINE real root_of_model(real y, real value, real near, real far) {
  const real c = value + near / y - far / (1 - y), b = c + near + far, difference = c - near + far;
  const real root = sqrt(difference * difference + 4 * near * far);
  return b > 0 ? 2 * near / (b + root) : (b - root) / (2 * c);
}

// The width of the interval above pole k, which holds root k. The last root lies within z'z of its pole. It gets four
// times that, so that find_root() always measures it from below.
INLINE real gap_above(Secular f, int k) {
  if (k + 1 < f.count) return f.poles[k + 1] - f.poles[k];
  real squares = 0;
  for (int i = 0; i < f.count; ++i) squares += f.z[i] * f.z[i];
  return 4 * squares;
}

// The origin and the offset of root k; NaN if there is no convergence. The unknown y is the distance from the origin
// in units of the gap, and lies in (0, 1/2]. f is modelled with two poles, whose weights either match the slope on
// each side, or keep the origin's true weight; when one way is slow, the other takes over.
INLINE real2 find_root(Secular f, int k, int most_iterations) {
  const int kBisectionsFrom = 30;  // the model converges in far fewer, unless it stalls
  const real gap = gap_above(f, k);
  real low = SMALLEST, high = (real)0.5f, y = high, previous = INFINITY;
  bool is_from_above = false, keeps_weight = false;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const int nearest = is_from_above ? k + 1 : k;
    const real origin = f.poles[nearest], offset = is_from_above ? -y * gap : y * gap;
    // The small terms first.
    const real2 below = sum_terms(f, origin, offset, 0, k + 1, 1),
                above = sum_terms(f, origin, offset, f.count - 1, k, -1);
    const real value = (1 + below.x + above.x) * (is_from_above ? -1 : 1);
    if (fabs(value) <= 2 * EPSILON * (1 - below.x + above.x)) return (real2)(origin, offset);
    if (iteration == 0 && value < 0) {
      is_from_above = true;
      continue;
    }
    if (value < 0) low = y;
    if (value > 0) high = y;
    if (high - low <= 4 * EPSILON * high) return (real2)(origin, offset);

    if (value * previous > 0 && 10 * fabs(value) > fabs(previous)) keeps_weight = !keeps_weight;
    previous = value;
    const real ratio = f.z[nearest] / offset, own_slope = ratio * ratio;
    const real near_slope = is_from_above ? above.y : below.y, far_slope = is_from_above ? below.y : above.y;
    const real moved_slope = keeps_weight ? fmax(near_slope - own_slope, 0) : 0;
    const real next = root_of_model(y, value, (keeps_weight ? own_slope : near_slope) * y * gap * y,
                                    (far_slope + moved_slope) * gap * (1 - y) * (1 - y));
    if (fabs(next - y) <= 2 * EPSILON * y) return (real2)(origin, offset);
    // Forced bisections bound the count of iterations.
    const bool is_forced = iteration >= kBisectionsFrom && iteration % 2 == 0;
    y = next > low && next < high && !is_forced ? next : sqrt(low) * sqrt(high);
  }
  return NAN;
}

// The z[i] for which the computed roots are exact, which makes the vectors orthogonal (Gu and Eisenstat).
INLINE real exact_weight(Secular f, global const real* origins, global const real* offsets, int i) {
  const real pole = f.poles[i];
  real product = (origins[i] - pole) + offsets[i];
  UNROLLED_BY(4) for (int k = 0; k < f.count; ++k) {
    const real distance = (origins[k] - pole) + offsets[k];
    product *= k == i ? 1 : distance / (f.poles[k] - pole);
  }
  return sqrt(product);
}
