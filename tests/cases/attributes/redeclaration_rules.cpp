// A later declaration adds an attribute, one after the definition does not, and a specialisation inherits.
// modes: 2017
// kernel Later: num_simd_work_items(2)
// kernel TooLate: none
// kernel Special: num_simd_work_items(4) max_global_work_dim(1)
#include <sycl/sycl.hpp>
void later();
void too_late() {}
[[intel::num_simd_work_items(2)]] void too_late();  // warning
template <class T> [[intel::num_simd_work_items(4)]] void generic() {}
template <> [[intel::max_global_work_dim(1)]] void generic<int>() {}
void launch(sycl::queue &q) {
  q.single_task<class Later>([] { later(); });
  q.single_task<class TooLate>([] { too_late(); });
  q.single_task<class Special>([] { generic<int>(); });
}
[[intel::num_simd_work_items(2)]] void later() {}
