// Images as objects: their memory and write-back, the order of their commands, their identity, properties and errors.
#include "../check.hpp"

#include <list>
#include <sycl/sycl.hpp>
#include <unordered_set>

using namespace sycl;
using ints = std::vector<int>;
constexpr auto format = image_format::r32b32g32a32_sint;
constexpr image_sampler nearest = {addressing_mode::clamp, coordinate_normalization_mode::unnormalized,
                                   filtering_mode::nearest};

struct counting_allocator {
  using value_type = std::byte;
  std::byte *allocate(std::size_t count) { return *live += count, new std::byte[count]; }
  void deallocate(std::byte *data, std::size_t count) { *live -= count, delete[] data; }
  std::size_t *live;
};

void shapes() {
  unsampled_image line(image_format::r8g8b8a8_unorm, range(5));
  CHECK(line.size() == 5 && line.byte_size() == 20 && line.get_range() == range(5));
  unsampled_image box(image_format::r16b16g16a16_sfloat, range(5, 3, 2));
  CHECK(box.get_pitch() == range(40, 120) && box.byte_size() == 240 && box.get_host_access<half4>().size() == 30);
  unsampled_image padded(format, range(2, 3), range(48));
  static_assert(std::is_same_v<decltype(padded), unsampled_image<2>>);
  CHECK(padded.get_pitch() == range(48) && padded.size() == 6 && padded.byte_size() == 144);

  std::size_t live = 0;
  {
    unsampled_image own(format, range(2, 3), range(48), counting_allocator{&live});
    own.get_host_access<int4>().write({1, 2}, int4(9));
    CHECK(live == 144 && own.get_allocator().live == &live && own.get_host_access<int4>().read({1, 2})[3] == 9);
  }
  CHECK(live == 0);

  CHECK_THROWS(errc::invalid, unsampled_image(format, range(2, 0)));
  CHECK_THROWS(errc::invalid, unsampled_image(format, range(std::size_t(1) << 32)));
  CHECK_THROWS(errc::invalid, unsampled_image(image_format(99), range(1)));
  CHECK_THROWS(errc::invalid, unsampled_image(format, range(2, 3), range(31)));
  CHECK_THROWS(errc::invalid, unsampled_image(format, range(2, 3, 2), range(48, 143)));
  CHECK_THROWS(errc::memory_allocation, unsampled_image(format, range(1 << 30, 1 << 30, 1 << 30)));
}

// Makes an image of 1 by 2 by 2 pixels with padding after each, calls `prepare`, and writes its last pixel.
const ints before(28, 1);
template <class Prepare> ints after_writing(Prepare prepare, bool writes = true) {
  ints data = before;
  {
    unsampled_image image(data.data(), format, range(1, 2, 2), range(32, 64));
    prepare(image);
    if (!writes) CHECK(image.get_host_access<const int4>().read({0, 1, 1, 0})[0] == 1);
    else
      for (int4 place : {int4(0, 1, 1, 0), int4(1, 0, 0, 0), int4(0, -1, 0, 0), int4(0, 2, 0, 0)}) // three are outside
        image.get_host_access<int4>().write(place, int4(2));
  }
  return data;
}
ints pixels(int padding, int last, std::size_t size = 28) {
  ints all(size, padding);
  for (int pixel = 0; pixel < 4; ++pixel) std::fill_n(&all[pixel * 8], 4, pixel == 3 ? last : 1);
  return all;
}

void write_back() {
  CHECK(after_writing([](auto &) {}) == pixels(1, 2));
  CHECK(after_writing([](auto &image) { image.set_write_back(false); }) == before);
  CHECK(after_writing([](auto &image) { image.set_final_data(); }) == before);
  CHECK(after_writing([](auto &image) { image.set_write_back(false), image.set_write_back(); }) == pixels(1, 2));

  ints other(28, 7);
  after_writing([&](auto &image) { image.set_final_data(other.data()); }, false);
  CHECK(other == ints(28, 7));
  after_writing([&](auto &image) { image.set_final_data(other.data()), image.set_write_back(); }, false);
  CHECK(other == pixels(7, 1));
  CHECK(after_writing([&](auto &image) { image.set_final_data(other.data()); }) == before && other == pixels(7, 2));

  ints appended;
  after_writing([&](auto &image) { image.set_final_data(std::back_inserter(appended)); });
  CHECK(appended == pixels(0, 2, 32));
  std::list<int4> colours(8);
  after_writing([&](auto &image) { image.set_final_data(colours.begin()); });
  CHECK(colours.front()[0] == 1 && (*std::next(colours.begin(), 6))[3] == 2);

  std::shared_ptr<int[]> kept(new int[28]());
  after_writing([&](auto &image) { image.set_final_data(std::weak_ptr<void>(kept)); });
  CHECK(ints(&kept[0], &kept[0] + 28) == pixels(0, 2));
  after_writing([&](auto &image) { image.set_final_data(std::weak_ptr<void>(kept)), kept.reset(); });

  // An image shares the ownership of its memory, and takes an empty pointer for none.
  std::shared_ptr<void> writable = std::make_shared<int4>(5);
  std::shared_ptr<const void> constant = std::make_shared<int4>(6);
  const std::weak_ptr<const void> watched = constant;
  {
    unsampled_image first(writable, format, range(1));
    sampled_image second(constant, format, nearest, range(1));
    constant.reset();
    CHECK(!watched.expired() && sampled_image(constant, format, nearest, range(3)).get_host_access<int4>().size() == 3);
    first.get_host_access<int4>().write(0, second.get_host_access<int4>().read(0.5f));
  }
  CHECK(watched.expired() && writable.use_count() == 1 && (*static_cast<int4 *>(writable.get()))[2] == 6);

  // Two images may be the left and the right half of one array.
  ints halves(16, 0);
  {
    unsampled_image left(&halves[0], format, range(1, 2), range(32)), right(&halves[4], format, range(1, 2), range(32));
    right.get_host_access<int4>().write({0, 0}, int4(3));
    left.get_host_access<int4>().write({0, 1}, int4(4));
  }
  CHECK(halves == ints{0, 0, 0, 0, 3, 3, 3, 3, 4, 4, 4, 4, 0, 0, 0, 0});
}

void identity_and_properties(queue &q) {
  unsampled_image a(format, range(1)), b(format, range(1)), copy = a;
  CHECK(a == copy && a != b && std::unordered_set{a, b, copy}.size() == 2);
  const host_unsampled_image_accessor<int4, 1, access_mode::read> first(a), second(a);
  const host_unsampled_image_accessor<const int4> constant = first;
  const decltype(first) back = constant;
  CHECK(back == first && first != second && std::unordered_set{first, second, back}.size() == 2);
  static_assert(std::is_same_v<decltype(first)::reference, const int4 &>);
  static_assert(!std::is_convertible_v<decltype(first), host_unsampled_image_accessor<int4>>);

  namespace of = property::image;
  static_assert(is_property_of_v<of::use_mutex, sampled_image<2>> && !is_property_of_v<of::use_mutex, buffer<int>>);
  static_assert(!is_property_of_v<property::buffer::use_mutex, unsampled_image<>>);
  std::mutex mutex;
  int4 data(0);
  unsampled_image c(&data, format, range(1),
                    {of::use_host_ptr(), of::use_mutex(mutex), of::context_bound(q.get_context())});
  CHECK(c.has_property<of::use_host_ptr>() && !c.has_property<property::buffer::use_host_ptr>());
  CHECK(c.get_property<of::use_mutex>().get_mutex_ptr() == &mutex && !a.has_property<of::use_mutex>());
  CHECK(c.get_property<of::context_bound>().get_context() == q.get_context());
  CHECK_THROWS(errc::invalid, a.get_property<of::use_host_ptr>());
  c.set_write_back(false);
  c.get_host_access<int4>().write(0, int4(8));
  CHECK(data[0] == 8);

  CHECK(b.get_host_access<int4>(no_init).has_property<property::no_init>() && !first.has_property<property::no_init>());
  CHECK_THROWS(errc::invalid, b.get_host_access<const int4>(no_init));
}

void commands(queue &q) {
  const device dev = q.get_device();
  const bool has_images = dev.has(aspect::image);
  static_assert(any_device_has_v<aspect::image> && !all_devices_have_v<aspect::image>);
  CHECK(has_images == (dev.is_cpu() && dev.get_backend() != backend::opencl));
  CHECK(dev.get_info<info::device::image_support>() == has_images);
  CHECK((dev.get_info<info::device::image2d_max_width>() >= 8192) == has_images);
  CHECK((dev.get_info<info::device::max_read_image_args>() >= 128) == has_images);

  constexpr int width = 37, height = 5;
  std::vector<int4> data(width * height, int4(0)), ones(data.size(), int4(1));
  {
    unsampled_image image(data.data(), format, range(width, height));
    sampled_image step(ones.data(), format, nearest, range(width, height));
    const auto add_in_kernel = [&](handler &h) {
      const auto sums = image.get_access<int4>(h);
      const sampled_image_accessor<const int4, 2> steps = step.get_access<int4>(h);
      h.parallel_for(range(height, width), [=](id<2> i) {
        const int2 place(i[1], i[0]);
        sums.write(place, sums.read(place) + steps.read(place.convert<float>()) * (place[0] + 100 * place[1]));
      });
    };
    const auto double_on_host = [&](handler &h) {
      const auto reader = image.get_access<const int4, access_mode::read, image_target::host_task>(h);
      const auto writer = image.get_access<int4, access_mode::write, image_target::host_task>(h);
      const auto steps = step.get_access<int4, image_target::host_task>(h);
      h.host_task([=] {
        for (int y = 0; y < height; ++y)
          for (int x = 0; x < width; ++x) writer.write({x, y}, reader.read({x, y}) * 2 + steps.read({0.f, 0.f}));
      });
    };
    // The commands wait for the host accessor, and for each other.
    const auto hold = image.get_host_access<int4>();
    for (int round = 0; round < 2; ++round) {
      if (has_images) q.submit(add_in_kernel);
      else CHECK_THROWS(errc::feature_not_supported, q.submit(add_in_kernel));
      q.submit(double_on_host);
    }
    hold.write({3, 4}, int4(1000));
  }
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      CHECK(data[y * width + x][1] == 6 * (x + 100 * y) * has_images + 3 + (x == 3 && y == 4 ? 4000 : 0));

  const auto declaring = []() [[sycl::device_has(aspect::image)]] {};
  if (has_images) q.single_task(declaring).wait();
  else CHECK_THROWS(errc::kernel_not_supported, q.single_task(declaring));
}

int main() {
  queue q;
  shapes();
  write_back();
  identity_and_properties(q);
  commands(q);
}
