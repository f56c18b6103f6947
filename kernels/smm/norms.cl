// Squared Frobenius norms, a work-group to a block. GROUP is a power of two.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void squared_norms(global const double* data, long data_at,
                                                                             global const int* offsets, long offsets_at,
                                                                             global const int* lengths, long lengths_at,
                                                                             global float* norms, long norms_at) {
  local double sums[GROUP];
  const int item = get_local_id(0), block = get_group_id(0), length = lengths[lengths_at + block];
  data += data_at + offsets[offsets_at + block];
  double sum = 0;
  for (long at = item; at < length; at += GROUP) sum += data[at] * data[at];
  sums[item] = sum;
  for (int distance = GROUP / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) sums[item] += sums[item + distance];
  }
  if (item == 0) norms[norms_at + block] = (float)sums[0];
}
