// A type cannot be one file's implicit name and another's explicit one.
// modes: 2020
// with: ambiguous-across-files.b.part.cpp
// link-error: Clear
#include <sycl/sycl.hpp>
struct Clear;
int main() { sycl::queue().single_task<Clear>([] {}); }
