// With one short body for each work-item, a GPU has too few loads in flight to fill its memory bus. Here each has
// XS_WIDTH of them, a constant distance apart and on `restrict` arrays, so that the compiler issues all loads first.
kernel void xs_wide(XS_PARAMETERS) {
  const size_t xs_id = get_group_id(0) * get_local_size(0) + get_local_id(0), xs_count = xs_end_0 - xs_first_0;
  const size_t xs_start = xs_id / XS_LANES * (XS_LANES * XS_WIDTH) + xs_id % XS_LANES;
  if (xs_start + (XS_WIDTH - 1) * XS_LANES < xs_count) {
#pragma unroll
    for (int xs_k = 0; xs_k < XS_WIDTH; ++xs_k) xs_body(XS_ARGUMENTS, get_group_id(2), xs_start + xs_k * XS_LANES);
  } else {
#pragma unroll 1
    for (size_t xs_at = xs_start; xs_at < xs_count; xs_at += XS_LANES) xs_body(XS_ARGUMENTS, get_group_id(2), xs_at);
  }
}
