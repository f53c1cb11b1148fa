#include <sycl/sycl.hpp>

// Squares each value in place. No exception may reach Rust, so a failure is printed and gives false.
extern "C" bool square_all(float *values, std::size_t count) try {
  sycl::buffer<float> buffer(values, count);
  sycl::queue().submit([&](sycl::handler &handler) {
    sycl::accessor value(buffer, handler);
    handler.parallel_for(sycl::range(count), [=](sycl::id<1> i) { value[i] *= value[i]; });
  });
  return true;
} catch (const sycl::exception &error) {
  std::cerr << error.what() << '\n';
  return false;
}
