// Class templates, local classes and special members of special classes work; __finalize follows an early return.
// modes: 2020
// prints: 11 2.5 8 6
// prints: finalized 8
#include <sycl/sycl.hpp>
template <class T> struct [[clang::sycl_special_class]] Plus { T value; void __init(T v) { value = v + 1; } };
template <class T> struct [[clang::sycl_special_class]] Plus<T *> { T *value; void __init(T *const &v) { value = v + 1; } };
struct __attribute__((sycl_special_class)) Doubles {
  Plus<int> inner;
  void __init(Plus<int> given) { inner.value = 2 * given.value; }
};
struct Tail : Plus<long> { char after; };
int main() {
  class [[clang::sycl_special_class]] Counts {
    int *total = nullptr;
    void __init(int *where) { total = where; }
    void __finalize() {
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) += weight;
    }
  public:
    mutable int weight = 0;
    Counts(int *where = nullptr) : total(where) {}
  };
  sycl::queue q;
  float *v = sycl::malloc_shared<float>(5, q);
  int *total = sycl::malloc_shared<int>(1, q);
  *total = 0;
  Plus<int> grid[2][2] = {{{0}, {0}}, {{0}, {10}}};
  Plus<float *> out{v};
  Plus<float> real{1.5f};
  Doubles doubles{{3}};
  Tail tail{{1}, 4};
  Counts counts(total);
  q.parallel_for(4, [=](sycl::id<1> i) {
     counts.weight += 2;
     if (i != 0) return;
     out.value[0] = grid[1][1].value;
     out.value[1] = real.value;
     out.value[2] = doubles.inner.value;
     out.value[3] = tail.value + tail.after;
   }).wait();
  std::printf("%g %g %g %g\nfinalized %d\n", v[1], v[2], v[3], v[4], *total);
}
