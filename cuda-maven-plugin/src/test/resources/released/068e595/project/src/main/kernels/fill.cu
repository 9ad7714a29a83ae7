extern "C" __global__ void fill(int *p) { p[threadIdx.x] = BASE; }
