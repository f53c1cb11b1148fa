// What DPC++ rejects in device code draws -Wnon-portable-sycl. The same on the host does not.
// checked: DPC++ 2025.3, and by reading for the virtual call
// modes: 2020
// flags: -Wnon-portable-sycl -Wno-implicit-this-capture
#include <sycl/sycl.hpp>

#include <array>
#include <optional>
#include <typeinfo>

struct Shape { virtual int corners() const { return 0; } };
int count(const Shape &shape) { return shape.corners(); }  // warning
int twice(int x) { return 2 * x; }
int apply(int (*f)(int), int x) { return f(x); }  // warning
SYCL_EXTERNAL static int internal() { return 1; }  // warning

struct Owner {
  int *out;
  void launch(sycl::queue &q) {
    q.single_task([=] { *out = 1; });  // warning
    q.single_task([this] { *out = 1; });
  }
};

void launch(sycl::queue &q, int *v) {
  Owner{v}.launch(q);
  q.single_task([=] {
    v[0] = count(Shape()) + apply(twice, v[0]) + internal() + Shape().corners();
    try {  // warning
      v[1] = twice(v[1]);
    } catch (...) {}
    printf("%d\n", v[2]);  // warning
    sycl::ext::oneapi::experimental::printf("%d\n", v[2]);
    v[3] = __int128(v[3]) * v[4] >> 64;  // warning
    v[5] = typeid(int).name()[0];  // warning
    v[6] = std::array<int, 2>{}.at(v[6]);  // warning
    v[7] = std::optional<int>(v[7]).value();  // warning
    v[8] = std::array<int, 2>{}[v[8]] + *std::optional<int>(v[8]);
  });
  try {
    q.single_task([=] { *v = 1; });
    printf("%d\n", std::array<int, 2>{}.at(v[0]));
  } catch (...) {}
}
