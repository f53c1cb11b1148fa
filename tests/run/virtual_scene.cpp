// One kernel makes a scene in device memory, a second renders it and a third destroys it. Lists and wrappers call
// their members, which might be lists and wrappers, without being recursive.
#include <sycl/sycl.hpp>

#include "check.hpp"

struct Hit {
  int distance, colour;
};
struct Material {
  virtual int colour(int ray) const = 0;
};
struct Plain : Material {
  int colour(int) const override { return 7; }
};
struct Striped : Material {
  int colour(int ray) const override { return ray % 2; }
};

struct Hittable {
  virtual bool hit(int ray, Hit &nearest) const = 0;
  virtual ~Hittable() {}
};
struct Wall : Hittable {
  int from, to, distance, *left;
  const Material *material;
  Wall(int from, int to, int distance, const Material *material, int *left)
      : from(from), to(to), distance(distance), left(left), material(material) {
    ++*left;
  }
  bool hit(int ray, Hit &nearest) const override {
    if (ray < from || ray >= to || distance >= nearest.distance) return false;
    nearest = {distance, material->colour(ray)};
    return true;
  }
  ~Wall() override { --*left; }
};
struct List : Hittable {
  Hittable **members;
  int count;
  List(Hittable **members, int count) : members(members), count(count) {}
  bool hit(int ray, Hit &nearest) const override {
    bool any = false;
    for (int i = 0; i < count; ++i) any |= members[i]->hit(ray, nearest);
    return any;
  }
  ~List() override {
    for (int i = 0; i < count; ++i) members[i]->~Hittable();
  }
};
struct Moved : Hittable {
  Hittable *inner;
  int by;
  Moved(Hittable *inner, int by) : inner(inner), by(by) {}
  bool hit(int ray, Hit &nearest) const override { return inner->hit(ray - by, nearest); }
  ~Moved() override { inner->~Hittable(); }
};
struct Mirrored : Hittable {
  Hittable *inner;
  explicit Mirrored(Hittable *inner) : inner(inner) {}
  bool hit(int ray, Hit &nearest) const override { return inner->hit(-ray, nearest); }
  ~Mirrored() override { inner->~Hittable(); }
};

struct alignas(16) Slot {
  char bytes[64];
};

// The same code makes the host's own scene, which gives the expected picture.
Hittable *build(Slot *room, Hittable **members, int *left) {
  const Material *plain = new (room++) Plain, *striped = new (room++) Striped;
  members[0] = new (room++) Wall(0, 50, 9, plain, left);
  Hittable *near = new (room++) Wall(0, 20, 3, striped, left), *far = new (room++) Wall(0, 30, 5, plain, left);
  members[1] = new (room++) Moved(near, 40);
  Hittable *mirrored = new (room++) Mirrored(far);
  members[2] = new (room++) Moved(mirrored, 80);
  return new (room) List(members, 3);
}

int render(const Hittable &world, int ray) {
  Hit nearest{100, -1};
  return world.hit(ray, nearest) ? 100 * nearest.distance + nearest.colour : -1;
}

int main() {
  sycl::queue q{sycl::property::queue::in_order()};
  constexpr int rays = 100;
  Slot *room = sycl::malloc_device<Slot>(10, q);
  Hittable **objects = sycl::malloc_device<Hittable *>(4, q);
  int *picture = sycl::malloc_shared<int>(rays + 1, q), *left = picture + rays;
  *left = 0;
  q.single_task([=] { objects[3] = build(room, objects, left); });
  q.parallel_for(rays, [=](sycl::id<1> ray) { picture[ray] = render(*objects[3], ray); }).wait();
  CHECK(*left == 3);

  Slot own_room[10];
  Hittable *members[3];
  int own_left = 0;
  const Hittable *world = build(own_room, members, &own_left);
  for (int ray = 0; ray < rays; ++ray) CHECK(picture[ray] == render(*world, ray));
  CHECK(picture[0] == 907 && picture[41] == 301 && picture[70] == 507 && picture[99] == -1);

  q.single_task([=] { objects[3]->~Hittable(); }).wait();
  CHECK(*left == 0);
}
