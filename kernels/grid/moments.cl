// What both rules use to sum a plane's moments.

// Adds a line's moments in y to a plane's moments in y and z. integrate.cl describes the first arguments.
INLINE void add_line(double sums[POWERS][POWERS], int powers, bool is_block, int power_z, const double* moments,
                     double weight, double distance_z) {
  if (is_block) weight = times_power(weight, distance_z, power_z);
  UNROLLED for (int z = 0; z < POWERS; ++z) {
    UNROLLED for (int y = 0; y < POWERS; ++y) {
      if (is_block || y + z < powers) sums[y][z] += moments[y] * weight;
    }
    weight *= distance_z;
  }
}

// NVIDIA's compiler would add the parts of this pointer up again for every load.
INLINE global const double* computed_once(global const double* pointer) {
#if USES_PTX
  ulong address = (ulong)pointer;
  __asm__("" : "+l"(address));
  pointer = (global const double*)address;
#endif
  return pointer;
}
