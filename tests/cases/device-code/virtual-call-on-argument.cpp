// The host makes a kernel's arguments, even those of a class that kernels make too.
// checked: by reading
// modes: 2020
template <class Name, class... Args> void sycl_kernel_launch(const char *, Args...) {}

struct Shape { virtual int corners() const { return 0; } };
struct Triangle : Shape { int corners() const override { return 3; } };
int count(const Shape &s) {
  return s.corners();  // error
}
[[clang::sycl_kernel_entry_point(struct Both)]] void both(Triangle given, int *out) { *out = count(given) + count(Triangle()); }
