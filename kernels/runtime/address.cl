// Tells the host where a buffer lies in the device's address space.
kernel void address_of(global const char* buffer, global ulong* result) { *result = (ulong)buffer; }
