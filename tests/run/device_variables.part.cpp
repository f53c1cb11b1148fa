#include <sycl/sycl.hpp>

SYCL_EXTERNAL sycl::ext::oneapi::experimental::device_global<int> elsewhere{40};
static sycl::ext::oneapi::experimental::device_global<int> hidden{50};

SYCL_EXTERNAL int bump_own_hidden() { return ++hidden.get(); }
