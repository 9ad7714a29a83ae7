#include "point.cuh"

enum class Mode { FLAT = 1, SOFT = 2 };
struct Brush { Mode mode; short colour[2]; Point at; };

__constant__ int palette[2];
__device__ float *canvas;

extern "C" __global__ void dab(Brush brush, bool wet) {
  canvas[palette[brush.colour[0]]] = wet ? brush.at.x : (int) brush.mode;
}

template <typename T> __global__ void fill(T *to, T value) { to[threadIdx.x] = value; }
template __global__ void fill<int>(int *, int);
template __global__ void fill<double>(double *, double);
