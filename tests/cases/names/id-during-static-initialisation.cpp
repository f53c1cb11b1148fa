// An id can be had before main, for a kernel of a file that is initialised later.
// modes: 2020
// with: id-from-another-file.b.part.cpp
// prints: Cube
#include <sycl/sycl.hpp>
class Cube;
const sycl::kernel_id early = sycl::get_kernel_id<Cube>();
int main() { std::puts(early.get_name()); }
