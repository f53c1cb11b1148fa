// A class's overriders are unknown where its table is only declared.
// checked: by reading
// modes: 2020
#include <new>
template <class Name, class... Args> void sycl_kernel_launch(const char *, Args...) {}

struct Base { virtual int inside() { return 0; } };
struct Elsewhere : Base { virtual int outside(); int inside() override { return 1; } };
[[clang::sycl_kernel_entry_point(struct Either)]] void either(int *out, void *room) {
  Base *object = *out ? new (room) Elsewhere : new (room) Base;
  *out = object->inside();  // error
}
