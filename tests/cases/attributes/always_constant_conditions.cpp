// Calls under a constant condition count; a discarded `if constexpr` branch does not.
// modes: 2017
// kernel IfFalse: num_simd_work_items(2)
// kernel Dependent: num_simd_work_items(2)
// kernel ShortCircuit: max_global_work_dim(1)
// kernel Conditional: max_global_work_dim(1)
// kernel Discarded: none
#include <sycl/sycl.hpp>
[[intel::num_simd_work_items(2)]] inline void step() {}
[[intel::max_global_work_dim(1)]] inline bool probe() { return true; }
template <int N> void when_large() { if (N > 4) step(); }
template <int N> void only_if_large() { if constexpr (N > 4) step(); }
void launch(sycl::queue &q, int *v) {
  q.single_task<class IfFalse>([] { if (false) step(); });
  q.single_task<class Dependent>([] { when_large<1>(); });
  q.single_task<class ShortCircuit>([=] { *v = false && probe(); });
  q.single_task<class Conditional>([=] { *v = true ? 1 : probe(); });
  q.single_task<class Discarded>([] { only_if_large<1>(); });
}
