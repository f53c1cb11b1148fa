// A kernel may capture an object that is trivial to copy and to destroy, though it has an assignment of its own.
// checked: by reading
// modes: 2020
// prints: 7
#include <sycl/sycl.hpp>

class Counted {
public:
  Counted(int n) : n_(n) {}
  Counted(const Counted &) = default;
  Counted &operator=(const Counted &other) { return n_ = other.n_ + 1, *this; }
  int get() const { return n_; }

private:
  int n_;
};
struct Holder {
  Counted inner;
};

int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(1, q);
  Counted direct(3);
  Holder nested{4};
  q.single_task([=] { *v = direct.get() + nested.inner.get(); }).wait();
  std::printf("%d\n", *v);
}
