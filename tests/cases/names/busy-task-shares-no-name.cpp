// A task that captures nothing but does something is a kernel of its own.
// modes: 2020
// with: empty-tasks-share-a-name.b.part.cpp
// link-error: Idle
#include <sycl/sycl.hpp>
class Idle;
int main() { sycl::queue().single_task<Idle>([] { printf("busy"); }); }
