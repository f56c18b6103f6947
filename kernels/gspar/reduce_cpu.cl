// Like reduce_portable.cl, but a group is one work-item, whose independent lanes the compiler turns into vectors.
#define XS_LANES 16

__attribute__((reqd_work_group_size(1, 1, 1))) kernel void XS_KERNEL(global const XS_INPUT* from, ulong from_stride,
                                                                     ulong first, ulong count, ulong chunk,
                                                                     global xs_result* to, ulong to_stride, int folds) {
  const ulong begin = get_group_id(0) * chunk, length = min(chunk, count - begin);
  from += get_group_id(1) * from_stride + first + begin;

  xs_result all = XS_TERM(from[0]);
  ulong at = 1;
  if (length >= XS_LANES) {
    xs_result lanes[XS_LANES];
#pragma unroll
    for (int k = 0; k < XS_LANES; ++k) lanes[k] = XS_TERM(from[k]);
    for (at = XS_LANES; at + XS_LANES <= length; at += XS_LANES) {
#pragma unroll
      for (int k = 0; k < XS_LANES; ++k) lanes[k] = xs_combine(lanes[k], XS_TERM(from[at + k]));
    }
    all = lanes[0];
#pragma unroll
    for (int k = 1; k < XS_LANES; ++k) all = xs_combine(all, lanes[k]);
  }
  for (; at < length; ++at) all = xs_combine(all, XS_TERM(from[at]));

  to += get_group_id(1) * to_stride + get_group_id(0);
  *to = folds ? xs_combine(*to, all) : all;
}
