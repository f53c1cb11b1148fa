// SYCL 1.2.1's header. Both `sycl::` and `cl::sycl::` work after it.
#pragma once
#include <sycl/sycl.hpp>

namespace cl {
namespace sycl = ::sycl;
}
