// Digraphs, line splices and spaces between the brackets are C++ too.
// kernel K1: max_concurrency(1000)
// kernel K2: max_concurrency(2)
// kernel K3: max_concurrency(3)
#include <sycl/sycl.hpp>
void launch(sycl::queue &q) {
  q.single_task<class K1>(<::>() <:<:intel::max_concurrency(1'000):>:> <% %>);
  q.single_task<class K2>([]() [[intel::max_con\
currency(2)]] {});
  q.single_task<class K3>([]() [ [ intel :: max_concurrency










    (3) ] ] {});
}
