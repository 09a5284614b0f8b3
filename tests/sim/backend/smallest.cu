// Built once with each wrong set of flags.
__global__ void nothing() {}

int main() { nothing<<<1, 1>>>(); }
