// Inline PTX and NVIDIA's built-ins give on a GPU what plain C++ gives on the CPU.
#include <sycl/sycl.hpp>

#include <cmath>

#include "check.hpp"

#ifdef __NVPTX__
#define PTX(gpu, cpu) gpu
#else
#define PTX(gpu, cpu) cpu
#endif

struct Row {
  unsigned lane, thread, neighbour, votes, high, bytes, twice;
  float sum, down;
  double product;
  unsigned short half;
  long wide;
};

int main() {
  sycl::queue q;
  constexpr unsigned count = 128, group = 64;
  Row *rows = sycl::malloc_shared<Row>(count, q);
  int *total = sycl::malloc_shared<int>(1, q);
  *total = 0;
  q.parallel_for(sycl::nd_range<1>(count, group), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(32)]] {
     const unsigned i = item.get_global_id(0);
     Row row{};
     row.twice = i, row.wide = long(i) << 40;
#ifdef __NVPTX__
     asm volatile("mov.u32 %0, %%laneid;" : "=r"(row.lane));
     asm("add.u32 %[x], %[x], %[x];" : [x] "+r"(row.twice));
     asm("{ .reg .f32 t; mul.f32 t, %2, %2; add.f32 %0, t, %2; mul.f64 %1, %3, %3; }"
         : "=f"(row.sum), "=d"(row.product)
         : "f"(float(i)), "d"(i + 0.5));
     asm("add.u16 %0, %1, %2;" : "=h"(row.half) : "h"((unsigned short)i), "n"(7));
     asm("neg.s64 %0, %0;" : "+l"(row.wide));
     __syncthreads();
     __nvvm_atom_add_gen_i(total, 1);
#else
     row.lane = i % 32, row.twice *= 2, row.sum = float(i) * i + i, row.product = (i + 0.5) * (i + 0.5);
     row.half = i + 7, row.wide = -row.wide;
     sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total)++;
#endif
     row.thread = PTX(__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x(), i);
     row.neighbour = PTX(__nvvm_shfl_sync_bfly_i32(~0u, i, 1, 31), i ^ 1);
     row.votes = PTX(__nvvm_vote_ballot_sync(~0u, i % 2), 0xaaaaaaaau);
     row.high = PTX(__nvvm_mulhi_ui(i, 1u << 31), i / 2);
     row.bytes = PTX(__nvvm_prmt(i, 0, 0x0444), i << 24);
     row.down = PTX(__nvvm_add_rm_f(1.0f, -1e-30f), std::nextafter(1.0f, 0.0f));
     rows[i] = row;
   }).wait();
  CHECK(*total == count);
  for (unsigned i = 0; i < count; ++i) {
    const Row &row = rows[i];
    CHECK(row.lane == i % 32 && row.thread == i && row.neighbour == (i ^ 1) && row.votes == 0xaaaaaaaau);
    CHECK(row.high == i / 2 && row.bytes == i << 24 && row.twice == 2 * i && row.half == i + 7);
    CHECK(row.sum == float(i * i + i) && row.product == (i + 0.5) * (i + 0.5) && row.wide == -(long(i) << 40));
    CHECK(row.down == std::nextafter(1.0f, 0.0f));
  }

  // In a kernel over a range too, a work-item whose PTX reads the thread's registers is a thread.
  q.parallel_for(count, [=](size_t i) {
     rows[i].thread = PTX(__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x(), i) + 1;
   }).wait();
  for (unsigned i = 0; i < count; ++i) CHECK(rows[i].thread == i + 1);
}
