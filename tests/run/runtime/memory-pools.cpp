// Memory pools, and allocation in a queue's order, outside graphs and in them.
#include "../check.hpp"
#include "cells.hpp"
#include <future>
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>

using namespace sycl;
namespace ex = ext::oneapi::experimental;
namespace with = ex::property::memory_pool;
using usm::alloc;
constexpr std::size_t bytes = cells::count * sizeof(unsigned);
const property::queue::in_order in_order;

// Mixes a salt into some cells by way of temporary memory, in an in-order queue.
void detour(queue q, cells &data, void *temporary, unsigned salt) {
  q.memcpy(temporary, data.words, bytes);
  q.parallel_for(cells::count, mixing{static_cast<unsigned *>(temporary), salt});
  q.memcpy(data.words, temporary, bytes);
  ex::async_free(q, temporary);
}

void default_pools() {
  queue q(in_order);
  const context own = q.get_context();
  cells a(q);
  for (alloc kind : {alloc::device, alloc::host, alloc::shared}) {
    if (kind == alloc::shared && !q.get_device().has(aspect::usm_shared_allocations)) continue;
    const ex::memory_pool pool = kind == alloc::host ? own.ext_oneapi_get_default_memory_pool(kind)
                                                     : own.ext_oneapi_get_default_memory_pool(q.get_device(), kind);
    a.clear();
    char *first = static_cast<char *>(ex::async_malloc(q, kind, bytes));
    CHECK(get_pointer_type(first + bytes - 1, own) == kind && get_pointer_device(first, own) == q.get_device());
    CHECK(pool.get_used_size_current() == bytes && pool.get_alloc_kind() == kind && pool.get_context() == own);
    CHECK_THROWS(errc::invalid, free(first, q));
    detour(q, a, first, 1);
    CHECK(get_pointer_type(first, own) == alloc::unknown);
    const std::size_t reserved = pool.get_reserved_size_current();
    void *const again = ex::async_malloc_from_pool(q, bytes, pool);
    CHECK(pool.get_reserved_size_current() == reserved);
#ifndef __attrcc_checker
    CHECK(again == first);
#endif
    detour(q, a, again, 2);
    CHECK_THROWS(errc::invalid, ex::async_free(q, again));
    q.wait();
    CHECK(a[9] == mixed_all(0, 1, 2) && pool.get_used_size_current() == 0);
  }
  ex::async_free(q, ex::async_malloc(q, alloc::device, 0));
  CHECK_THROWS(errc::invalid, ex::async_free(q, a.words));
  CHECK_THROWS(errc::invalid, ex::async_malloc(q, alloc::unknown, 1));
  CHECK_THROWS(errc::invalid, own.ext_oneapi_get_default_memory_pool(alloc::device));
  CHECK_THROWS(errc::invalid, ex::memory_pool(own, q.get_device(), alloc::host));
  CHECK_THROWS(errc::invalid, ex::async_malloc_from_pool(q, 1, {context(q.get_device()), alloc::host}));
}

// Memory whose freeing is held back goes to another queue only if there is no other, and that queue then waits.
void held_back(bool is_given) {
  queue first(in_order), second(in_order);
  cells a(first), b(first), room(first);
  std::optional<ex::memory_pool> tight;
  if (is_given) tight.emplace(first.get_context(), room.words, bytes);
  else tight.emplace(first, alloc::device, ex::properties{with::maximum_size(bytes)});
  std::promise<void> go;
  first.submit([&](handler &h) { h.host_task([&] { go.get_future().wait(); }); });
  void *const usual = ex::async_malloc(first, alloc::device, bytes), *const scarce = ex::async_malloc_from_pool(
                                                                         first, bytes, *tight);
  detour(first, a, usual, 1), detour(first, a, scarce, 2);
  CHECK(tight->get_used_size_current() == bytes);

  void *const other = ex::async_malloc(second, alloc::device, bytes);
  CHECK(other != usual);
  detour(second, b, other, 3);
  second.wait();
  void *const same = ex::async_malloc_from_pool(second, bytes, *tight);
  CHECK(!is_given || same == scarce);
  detour(second, b, same, 4);
  CHECK(tight->get_reserved_size_current() == bytes);
  tight.reset();
  go.set_value();
  first.wait(), second.wait();
  CHECK(a[0] == mixed_all(0, 1, 2) && b[0] == mixed_all(0, 3, 4));
}

void properties() {
  int lacking = 0;
  queue q(
      [&](exception_list errors) {
        for (const std::exception_ptr &error : errors)
          CHECK_THROWS(errc::memory_allocation, std::rethrow_exception(error));
        lacking += errors.size();
      },
      in_order);
  cells a(q);
  ex::memory_pool pool(q, alloc::device,
                       ex::properties{with::zero_init(), with::initial_threshold(512), with::maximum_size(2 * bytes)});
  pool.increase_threshold_to(256);
  CHECK(pool.get_threshold() == 512 && pool.get_reserved_size_current() == 0 && pool.get_device() == q.get_device());
  void *whole = ex::async_malloc_from_pool(q, 2 * bytes, pool);
  CHECK(!ex::async_malloc_from_pool(q, 1, pool) && !ex::async_malloc(q, alloc::device, std::size_t(1) << 60));
  q.wait_and_throw();
  CHECK(lacking == 2);
  q.submit(a.step(1));
  q.memcpy(a.words, whole, 4);
  ex::async_free(q, whole);
  void *halves[] = {ex::async_malloc_from_pool(q, bytes, pool), ex::async_malloc_from_pool(q, bytes, pool)};
  CHECK(halves[0] && halves[1] && pool.get_reserved_size_current() == 2 * bytes);
  for (void *half : halves) ex::async_free(q, half);

  // A command group that fails gives its memory back.
  CHECK_THROWS(errc::invalid,
               q.submit([&](handler &h) { ex::async_malloc_from_pool(h, bytes, pool), h.memset(a.words, 0, 4); }));
  q.wait_and_throw();
  CHECK(a[0] == 0 && a[1] == 1 && pool.get_used_size_current() == 0 && lacking == 2);
  CHECK_THROWS(errc::memory_allocation, ex::memory_pool(q, alloc::device, with::maximum_size(std::size_t(1) << 60)));
  CHECK_THROWS(errc::invalid, ex::memory_pool(q.get_context(), a.words, bytes + 1));
}

void in_graphs() {
  queue q(in_order);
  cells a(q);
  const ex::memory_pool zeroed(q, alloc::device, ex::properties{with::zero_init()});
  ex::command_graph graph(q);
  graph.begin_recording(q);
  for (unsigned salt : {1, 2, 3}) detour(q, a, ex::async_malloc(q, alloc::device, bytes), salt);
  unsigned *runs = static_cast<unsigned *>(ex::async_malloc_from_pool(q, 4, zeroed)), *words = a.words;
  q.single_task([=] { words[1] = ++*runs; });
  ex::async_free(q, runs);
  CHECK_THROWS(errc::invalid, ex::async_malloc(q, alloc::host, 4));
  CHECK_THROWS(errc::invalid, ex::async_free(q, runs));
  graph.end_recording();
  // This one follows no other, so it needs memory of its own.
  ex::node apart = graph.add([](handler &h) { ex::async_malloc(h, alloc::device, bytes); });
  CHECK(apart.get_type() == ex::node_type::async_malloc && get_pointer_type(runs, q.get_context()) == alloc::device);

  for (int round = 0; round < 2; ++round) {
    auto executable = graph.finalize({ex::property::graph::updatable()});
    CHECK(executable.get_required_mem_size() == 2 * bytes + 4 && zeroed.get_reserved_size_current() == 0);
    CHECK_THROWS(errc::invalid, graph.finalize());
    CHECK_THROWS(errc::invalid, executable.update(graph));
    CHECK_THROWS(errc::invalid, executable.update(apart));
    CHECK_THROWS(errc::invalid, ex::command_graph(q).add([&](handler &h) { h.ext_oneapi_graph(executable); }));
    q.ext_oneapi_graph(executable), q.ext_oneapi_graph(executable);
  }
  graph = ex::command_graph(q);
  q.wait();
  CHECK(a[0] == mixed_all(0, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3) && a[1] == 2);
}

int main() {
  CHECK(device().has(aspect::ext_oneapi_async_memory_alloc));
  default_pools();
  held_back(false), held_back(true);
  properties();
  in_graphs();
}
