// A class marked as a kernel must be legal on a device with no launch in sight, each instantiation by itself.
// modes: 2020
struct [[sycl::kernel]] Throws { void operator()() const { throw 1; } };  // error
struct [[sycl::kernel]] Refers { int &cell; void operator()() const {} };  // error
template <class T> struct [[sycl::kernel]] Wide { T *v; void operator()() const noexcept { *v *= 2; } };  // error
Wide<float> fine;
Wide<long double> wide;
