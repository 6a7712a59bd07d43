// Everyday HIP kernels. The first part stands in for the headers of ROCm.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(most) __attribute__((amdgpu_flat_work_group_size(1, most)))
#define INLINE static inline __device__ __attribute__((always_inline))

struct dim3 { unsigned x, y, z; };
#define XYZ(name) (dim3{(unsigned)name##_x(), (unsigned)name##_y(), (unsigned)name##_z()})
#define threadIdx XYZ(__builtin_amdgcn_workitem_id)
#define blockIdx XYZ(__builtin_amdgcn_workgroup_id)
#define blockDim XYZ(__builtin_amdgcn_workgroup_size)

INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
INLINE int lane() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }
INLINE int __shfl_xor(int value, int mask) {
  return __builtin_amdgcn_ds_bpermute((lane() ^ mask) << 2, value);
}
template <class T> INLINE T atomicAdd(T *to, T value) {
  return __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
INLINE int global_id() {
  return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
         __builtin_amdgcn_workitem_id_x();
}

__global__ void saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void grid_stride(double *out, const double *in, unsigned long n) {
  for (unsigned long i = global_id(); i < n; i += __builtin_amdgcn_grid_size_x())
    out[i] = __builtin_sqrt(in[i]) / 3.0;
}

__global__ __launch_bounds__(256) void reduce(int *out, const int *in) {
  __shared__ int part[256];
  unsigned t = threadIdx.x, n = blockDim.x;
  part[t] = in[global_id()];
  __syncthreads();
  for (unsigned step = 128; step; step /= 2) {
    if (t < step && t + step < n) part[t] += part[t + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, part[0]);
}

__global__ void reverse(float *data) {
  extern __shared__ float staged[];
  int t = threadIdx.x;
  staged[t] = data[t];
  __syncthreads();
  data[t] = staged[blockDim.x - 1 - t];
}

__global__ void tiled_product(float *c, const float *a, const float *b, int n) {
  __shared__ float left[4][4], right[4][4];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 4 + y, column = blockIdx.x * 4 + x;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 4) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 4; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void wave_sum(int *out, const int *in) {
  int sum = in[global_id()];
  for (int mask = 16; mask; mask /= 2) sum += __shfl_xor(sum, mask);
  out[global_id()] = sum;
}

__global__ void histogram(unsigned *bins, const unsigned char *data, int n) {
  __shared__ unsigned own[16];
  int t = threadIdx.x, count = blockDim.x;
  for (int i = t; i < 16; i += count) own[i] = 0;
  __syncthreads();
  for (int i = t; i < n; i += count) atomicAdd(&own[data[i] & 15], 1u);
  __syncthreads();
  for (int i = t; i < 16; i += count) atomicAdd(&bins[i], own[i]);
}

__global__ void compact(int *out, int *count, const int *in) {
  int value = in[global_id()];
  if (value > 3) out[atomicAdd(count, 1)] = value;
}

__constant__ float weights[3] = {0.25f, 0.5f, 0.25f};
__global__ void blur(float *out, const float *in, int width) {
  int x = global_id();
  if (x < 1 || x >= width - 1) return;
  float sum = 0;
  for (int k = 0; k < 3; k++) sum += weights[k] * in[x + k - 1];
  out[x] = sum;
}

struct Particles { float *position; const float *speed; float time; int count; };
__global__ void advance(Particles all) {
  int i = global_id();
  if (i < all.count) all.position[i] += all.speed[i] * all.time;
}

struct Row { int cells[20]; };
__device__ __attribute__((noinline)) Row counted(int first) {
  Row row;
  for (int i = 0; i < 20; i++) row.cells[i] = first ^ i;
  return row;
}
__device__ __attribute__((noinline)) int pick(Row row, int at) { return row.cells[at & 15]; }
__global__ void structures(int *out) { out[global_id()] = pick(counted(lane()), out[global_id()]); }

__device__ unsigned divisor(unsigned a, unsigned b) { return b ? divisor(b, a % b) : a; }
__global__ void recursion(unsigned *out, unsigned b) { out[global_id()] = divisor(out[global_id()], b); }

typedef _Float16 half2 __attribute__((ext_vector_type(2)));
__global__ void halves(half2 *out, const half2 *in, half2 scale) {
  out[global_id()] = __builtin_elementwise_max(in[global_id()] * scale, half2{0, 0});
}

extern "C" __device__ float __ocml_erf_f32(float);
__global__ void gelu(float *data) {
  float x = data[global_id()];
  data[global_id()] = 0.5f * x * (1 + __ocml_erf_f32(x * 0.70710678f));
}
