// In 2020 a named sub-group size on a callee must be the kernel's.
// modes: 2020
#include <sycl/sycl.hpp>
[[intel::named_sub_group_size(primary)]] void matched() {}
[[intel::named_sub_group_size(automatic)]] void unmatched() {}  // error
void launch(sycl::queue &q) {
  q.single_task([]() [[intel::named_sub_group_size(primary)]] { matched(), unmatched(); });
}
