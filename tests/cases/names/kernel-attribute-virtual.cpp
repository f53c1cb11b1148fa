// A kernel's call operator cannot be virtual.
// modes: 2020
int g;
struct [[sycl::kernel]] V { virtual void operator()() const { g = 1; } };  // error
