// Eight threads submit random commands over shared buffers, sub-buffers and USM, on every device and kind of queue.
// The result must be that of running them one by one in the order of their submission.
#include "../check.hpp"
#include <random>
#include <sycl/sycl.hpp>
#include <thread>

constexpr int threads = 8, buffers = 4, half = 64, steps = 400;
using word = unsigned;
using cells = sycl::buffer<word>;

word mix(word old, word other, word salt) { return old * 31 + (other ^ salt); }

// A buffer or half of one, and the same elements of the serial model.
struct view {
  cells buffer;
  word *model;
};

struct world {
  std::vector<sycl::queue> queues;
  std::vector<view> views;
  // Fixes the order of two submissions that share a buffer. Others race freely.
  std::mutex locks[buffers];
};

void use_buffers(world &all, std::mt19937 &random) {
  const std::size_t first = random() % all.views.size(), second = random() % all.views.size();
  if (first / 3 == second / 3) return;
  view to = all.views[first], from = all.views[second];
  sycl::queue queue = all.queues[random() % all.queues.size()];
  const std::size_t count = std::min(to.buffer.size(), from.buffer.size());
  const word salt = random(), kind = random() % 8;
  std::scoped_lock order(all.locks[first / 3], all.locks[second / 3]);

  for (std::size_t i = 0; i < count; ++i)
    to.model[i] = kind == 0 ? salt : kind == 1 ? from.model[i] : mix(to.model[i], from.model[i], salt);
  if (kind == 2) {
    sycl::host_accessor in(from.buffer, sycl::read_only);
    sycl::host_accessor out(to.buffer);
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = mix(out[i], in[i], salt);
      CHECK(out[i] == to.model[i]);
    }
    return;
  }
  queue.submit([&](sycl::handler &group) {
    if (kind == 0) return group.fill(sycl::accessor(to.buffer, group, count, sycl::write_only, sycl::no_init), salt);
    if (kind == 3) {
      sycl::accessor in(from.buffer, group, sycl::read_only_host_task);
      sycl::accessor out(to.buffer, group, sycl::read_write_host_task);
      return group.host_task([=] {
        for (std::size_t i = 0; i < count; ++i) out[i] = mix(out[i], in[i], salt);
      });
    }
    sycl::accessor in(from.buffer, group, count, sycl::read_only);
    sycl::accessor out(to.buffer, group, count);
    if (kind == 1) group.copy(in, out);
    else group.parallel_for(count, [=](std::size_t i) { out[i] = mix(out[i], in[i], salt); });
  });
}

// One thread's USM arrays, which only events keep in order.
struct usm_graph {
  static constexpr int arrays = 3;
  sycl::device device;
  word *data, model[arrays][half] = {};
  std::vector<sycl::event> users[arrays];

  void step(world &all, std::mt19937 &random) {
    const int to = random() % arrays, from = (to + 1 + random() % (arrays - 1)) % arrays;
    sycl::queue queue = all.queues[random() % all.queues.size()];
    const word salt = random(), kind = random() % 4;
    if (queue.get_device() != device) return;
    word *out = data + to * half, *in = data + from * half;
    for (int i = 0; i < half; ++i) model[to][i] = kind == 0 ? model[from][i] : mix(model[to][i], model[from][i], salt);
    sycl::event done = queue.submit([&](sycl::handler &group) {
      group.depends_on(users[to]);
      group.depends_on(users[from][0]);
      const auto body = [=](std::size_t i) { out[i] = mix(out[i], in[i], salt); };
      if (kind == 0) group.copy(in, out, half);
      else if (kind > 1) group.parallel_for(half, body);
      else
        group.host_task([=] {
          for (int i = 0; i < half; ++i) body(i);
        });
    });
    users[to] = {done};
    users[from].push_back(done);
  }
};

void run_thread(world &all, unsigned seed) {
  std::mt19937 random(seed);
  sycl::queue &home = all.queues[seed % all.queues.size()];
  usm_graph usm{home.get_device(), sycl::malloc_host<word>(usm_graph::arrays * half, home)};
  for (auto &users : usm.users) users.emplace_back();
  for (int i = 0; i < usm_graph::arrays * half; ++i) usm.data[i] = usm.model[i / half][i % half] = random();
  for (int step = 0; step < steps; ++step) {
    use_buffers(all, random);
    usm.step(all, random);
    if (random() % 64 == 0) all.queues[random() % all.queues.size()].wait_and_throw();
  }
  for (auto &users : usm.users) sycl::event::wait_and_throw(users);
  for (int i = 0; i < usm_graph::arrays * half; ++i) CHECK(usm.data[i] == usm.model[i / half][i % half]);
  sycl::free(usm.data, home);
}

int main() {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::vector<word> data(buffers * 2 * half);
    std::generate(data.begin(), data.end(), std::mt19937(seed));
    std::vector<word> model = data;
    {
      world all;
      for (const sycl::device &device : sycl::device::get_devices()) {
        all.queues.emplace_back(device);
        all.queues.emplace_back(device);
        all.queues.emplace_back(device, sycl::property::queue::in_order());
      }
      for (int start = 0; start < buffers * 2 * half; start += 2 * half) {
        cells whole(&data[start], 2 * half);
        all.views.push_back({whole, &model[start]});
        for (int offset : {0, half}) all.views.push_back({cells(whole, offset, half), &model[start + offset]});
      }
      std::vector<std::thread> running;
      for (int i = 0; i < threads; ++i) running.emplace_back(run_thread, std::ref(all), seed * threads + i);
      for (std::thread &thread : running) thread.join();
    }
    CHECK(data == model);
  }
}
