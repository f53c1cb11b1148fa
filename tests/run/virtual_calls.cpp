// Virtual calls on objects that a kernel makes for itself, with classes that are chosen at run time.
// flags: -std=c++20
// on OpenCL: always
#include <sycl/sycl.hpp>

#include <memory>
#include <typeinfo>

#include "check.hpp"

struct Wide {
  long values[5];
};

struct Shape {
  virtual int corners() const = 0;
  virtual Wide scaled(Wide wide) const { return wide; }
  // No whole object is a Shape, so no device runs this.
  virtual int sides() const { throw "not implemented"; }
  virtual Shape *self() { return this; }
  virtual ~Shape() = default;
};
struct Named {
  virtual char initial() const { return '?'; }
  long padding = 0;
};
struct Triangle : Shape {
  int *destroyed;
  explicit Triangle(int *count) : destroyed(count) {}
  int corners() const override { return 3; }
  int sides() const override { return corners(); }
  ~Triangle() override { *destroyed += 1; }
};
namespace {
struct Square final : Named, Shape {
  int *destroyed, factor;
  Square(int *count, int by) : destroyed(count), factor(by) {}
  int corners() const override { return 4; }
  int sides() const override { return 4; }
  Wide scaled(Wide wide) const override { return wide.values[4] *= factor, wide; }
  Square *self() override { return this; }
  char initial() const override { return 'S'; }
  ~Square() override { *destroyed += 10; }
};
} // namespace

// An unrelated class with a function of the same type in the same slot, which only the host calls.
struct Logger {
  virtual int lines() const { return std::fprintf(stderr, "host only"); }
};

[[gnu::noinline]] int corners_of(const Shape &shape) { return shape.corners(); }

struct Root {
  int value = 1;
  virtual int get() const { return value; }
};
struct Left : virtual Root {
  int while_built;
  Left() : while_built(static_cast<Root *>(this)->get()) {}
  int get() const override { return value + 10; }
};
struct Right : virtual Root {
  long own = 100;
  virtual int both() const { return own + get(); }
};
struct Diamond : Right, Left {
  int get() const override { return value + 20; }
};

struct Step {
  virtual constexpr int apply(int x) const { return x + 1; }
};
struct Double : Step {
  constexpr int apply(int x) const override { return 2 * x; }
};
constexpr Step increment;
constexpr Double doubling;

struct Exchange {
  virtual int of(sycl::nd_item<1>, int *, int own) const { return own; }
};
struct Reverse : Exchange {
  int of(sycl::nd_item<1> item, int *room, int own) const override {
    room[item.get_local_id(0)] = own;
    sycl::group_barrier(item.get_group());
    return room[item.get_local_range(0) - 1 - item.get_local_id(0)];
  }
};

int main() {
  sycl::queue q;
  constexpr int count = 70, fields = 12;
  long *out = sycl::malloc_shared<long>(count * fields, q);
  q.parallel_for(count, [=](sycl::id<1> id) {
     const int i = id;
     long *own = out + fields * i;
     int destroyed = 0;
     [[maybe_unused]] Logger logger;
     alignas(Square) char room[sizeof(Square)];
     Shape *shape = i % 3 ? static_cast<Shape *>(new (room) Square(&destroyed, i)) : new (room) Triangle(&destroyed);
     own[0] = corners_of(*shape), own[1] = shape->sides(), own[2] = shape->scaled(Wide{{0, 0, 0, 0, 2}}).values[4];
     own[3] = shape->self() == shape, own[4] = dynamic_cast<void *>(shape) == room;
     Named *named = dynamic_cast<Square *>(shape);
     own[5] = named ? named->initial() : 0, own[6] = typeid(*shape) == typeid(Triangle);
     std::destroy_at(shape);
     own[7] = destroyed;

     Right right;
     Diamond diamond;
     const Right &either = i % 2 ? diamond : right;
     diamond.value = i;
     own[8] = either.both(), own[9] = either.value, own[10] = diamond.while_built;
     own[11] = (i % 2 ? doubling : increment).apply(i);
   }).wait();
  for (int i = 0; i < count; ++i) {
    const long *own = out + fields * i;
    const bool is_square = i % 3;
    CHECK(own[0] == 3 + is_square && own[1] == own[0] && own[2] == (is_square ? 2 * i : 2) && own[3] && own[4]);
    CHECK(own[5] == (is_square ? 'S' : 0) && own[6] == !is_square && own[7] == (is_square ? 10 : 1));
    CHECK(own[8] == (i % 2 ? 120 + i : 101) && own[9] == (i % 2 ? i : 1) && own[10] == 11);
    CHECK(own[11] == (i % 2 ? 2 * i : i + 1));
  }

  // One work-item makes the group's object in local memory, and its overrider has a barrier.
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<long> object(1, h);
     sycl::local_accessor<int> room(16, h);
     h.parallel_for(sycl::nd_range<1>(64, 16), [=](sycl::nd_item<1> item) {
       if (item.get_group().leader()) item.get_group(0) % 2 ? new (&object[0]) Reverse : new (&object[0]) Exchange;
       sycl::group_barrier(item.get_group());
       const int i = item.get_global_id(0);
       out[i] = std::launder(reinterpret_cast<Exchange *>(&object[0]))->of(item, &room[0], i);
     });
   }).wait();
  for (int i = 0; i < 64; ++i) CHECK(out[i] == (i / 16 % 2 ? i ^ 15 : i));
}
