// For the cost of a launch.
kernel void empty(void) {}
