// An error shows the calls from the kernel, and one inside a system header is put down to the user's call.
// modes: 2020
#include <sycl/sycl.hpp>
#include <vector>
int inner(int n) { return std::vector<int>(n).size(); }  // error
int outer(int n) { return inner(n) + 1; }  // error
void launch(sycl::queue &q, int *v) {
  q.single_task<class Chain>([=] { *v = outer(*v); });  // error
}
