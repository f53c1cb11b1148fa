// Only lambdas that do nothing may share a name across files.
// modes: 2020
// with: empty-tasks-share-a-name.b.part.cpp
// link-error: Idle
#include <sycl/sycl.hpp>
class Idle;
struct Nothing {
  void operator()() const {}
};
int main() { sycl::queue().single_task<Idle>(Nothing()); }
