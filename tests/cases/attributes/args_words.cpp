// A word is an identifier or a string; an unknown one is ignored with a warning.
// modes: 2020
// kernel K1: named_sub_group_size(primary)
// kernel K2: none
#include <sycl/sycl.hpp>
void launch(sycl::queue &q) {
  q.single_task<class K1>([]() [[intel::named_sub_group_size("primary")]] {});
  q.single_task<class K2>([]() [[intel::named_sub_group_size(largest)]] {});  // warning
}
