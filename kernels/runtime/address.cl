// Tells the host where a word lies in the device's address space, or what it holds.
kernel void locate(global const ulong* buffer, long offset, int reads, global ulong* result) {
  *result = reads ? buffer[offset] : (ulong)(buffer + offset);
}
