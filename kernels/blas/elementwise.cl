// The kernels that touch each element once. A work-group covers `lanes` work-items down by GROUP / lanes columns, and
// each work-item takes EACH rows. A CPU has groups of one.

// Unrolling is a hint. A driver that ignores it should not print warnings in the user's program.
#pragma clang diagnostic ignored "-Wpass-failed"

INLINE int2 first_element(int rows, int lanes) {
  const uint chunks = CEIL_DIV((uint)rows, (uint)lanes * EACH), group = get_group_id(0), item = get_local_id(0);
  return (int2)(group % chunks * lanes * EACH + item % lanes, group / chunks * (GROUP / lanes) + item / lanes);
}
