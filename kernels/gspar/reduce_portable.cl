// Each group reduces one chunk of one item's input to one result. No neutral element is needed. Strides are in
// elements.
__attribute__((reqd_work_group_size(XS_GROUP, 1, 1))) kernel void XS_KERNEL(global const XS_INPUT* from,
                                                                            ulong from_stride, ulong first, ulong count,
                                                                            ulong chunk, global xs_result* to,
                                                                            ulong to_stride, int folds) {
  local xs_result results[XS_GROUP];
  const ulong begin = get_group_id(0) * chunk;
  const uint length = (uint)min(chunk, count - begin), lane = (uint)get_local_id(0);
  from += get_group_id(1) * from_stride + first + begin;

  xs_result own;
  uint at = lane;
  for (; at + 7 * XS_GROUP < length; at += 8 * XS_GROUP) {
    xs_result values[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) values[k] = XS_TERM((from + at)[k * XS_GROUP]);
#pragma unroll
    for (int k = 0; k < 4; ++k) values[k] = xs_combine(values[k], values[k + 4]);
    const xs_result all = xs_combine(xs_combine(values[0], values[2]), xs_combine(values[1], values[3]));
    own = at == lane ? all : xs_combine(own, all);
  }
  for (; at < length; at += XS_GROUP) {
    const xs_result value = XS_TERM(from[at]);
    own = at == lane ? value : xs_combine(own, value);
  }
  if (lane < length) results[lane] = own;

  for (uint reach = XS_GROUP / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach && lane + reach < length) results[lane] = xs_combine(results[lane], results[lane + reach]);
  }
  to += get_group_id(1) * to_stride + get_group_id(0);
  if (lane == 0) *to = folds ? xs_combine(*to, results[0]) : results[0];
}
