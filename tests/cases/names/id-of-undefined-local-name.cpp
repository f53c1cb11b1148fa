// A name with internal linkage that the file gives no kernel is a link error too.
// modes: 2020
// link-error: OnlyHere
#include <sycl/sycl.hpp>
int main() { sycl::get_kernel_id<class OnlyHere>(); }
