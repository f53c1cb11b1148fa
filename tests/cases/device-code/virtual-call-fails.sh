# The virtual calls that cannot be made fail the launch, and say why. Two files agree on a class that both make.
cat > shapes.hpp <<'END'
#include <sycl/sycl.hpp>
struct Shape { virtual int corners() const = 0; };
struct Triangle : Shape { int corners() const override { return 3; } };
Shape *make_elsewhere(sycl::queue &q, void *room, int which);
END
cat > other.cpp <<'END'
#include "shapes.hpp"
struct Pentagon : Shape { int corners() const override { return 5; } };
namespace { struct Own : Shape { int corners() const override { return 6; } }; }
Shape *make_elsewhere(sycl::queue &q, void *room, int which) {
  q.single_task([=] { if (which == 0) new (room) Triangle; else if (which == 1) new (room) Pentagon; else new (room) Own; }).wait();
  return static_cast<Shape *>(room);
}
END
cat > main.cpp <<'END'
#include "shapes.hpp"
namespace { struct Own final : Shape { int corners() const override { return 7; } }; }
struct Twice : Shape {
  Shape *inner;
  Twice(Shape *inner) : inner(inner) {}
  int corners() const override { return 2 * inner->corners(); }
};
int main(int, char **argv) {
  sycl::queue q{sycl::cpu_selector_v, [](sycl::exception_list all) { for (auto &each : all) std::rethrow_exception(each); }};
  const std::string what = argv[1];
  int *out = sycl::malloc_shared<int>(1, q);
  void *room = sycl::malloc_shared(64, q);
  Shape *shape = what == "host" || what == "cast" ? new (room) Own : make_elsewhere(q, room, (what == "unknown") + 2 * (what == "internal"));
  const int depth = what == "recursive" ? 2 : what == "known" ? 1 : what == "cast" ? 3 : 0;
  try {
    q.single_task([=] {
      Triangle triangle;
      Own own;
      Twice twice(shape), four_times(&twice);
      Shape *all[] = {shape, &twice, &four_times, &triangle, &own};
      *out = depth == 3 ? dynamic_cast<Own *>(shape) != nullptr : all[depth]->corners();
    });
    q.wait_and_throw();
    std::printf("%d\n", *out);
  } catch (const sycl::exception &error) {
    std::puts(error.what());
  }
}
END
attrcc -fsycl-targets=spir64_x86_64 -O0 -g main.cpp other.cpp -o program 2> messages
test ! -s messages
test "$(./program known)" = 6
for what in host unknown internal cast; do ./program $what | grep -q "main.cpp:21: virtual call: .*device code made the object"; done
./program recursive | grep -q "main.cpp:6: virtual call: .*Twice::corners() const is not called recursively"
echo ok
