// Queues.
#pragma once
#include <sycl/host/handler.hpp>

namespace sycl {

class queue {
  // A generic lambda is tried as a handler first: trying it with a device could be an error inside its body.
  template <class T>
  using if_selector = std::enable_if_t<std::conjunction_v<std::negation<std::is_invocable<const T &, exception_list>>,
                                                          std::is_invocable_r<int, const T &, device>>,
                                       int>;

public:
  explicit queue(const property_list &propList = {}) : queue(device(), propList) {}
  explicit queue(const async_handler &asyncHandler, const property_list &propList = {})
      : queue(device(), asyncHandler, propList) {}

  template <class DeviceSelector, if_selector<DeviceSelector> = 0>
  explicit queue(const DeviceSelector &deviceSelector, const property_list &propList = {})
      : queue(device(deviceSelector), propList) {}
  template <class DeviceSelector, if_selector<DeviceSelector> = 0>
  explicit queue(const DeviceSelector &deviceSelector, const async_handler &asyncHandler,
                 const property_list &propList = {})
      : queue(device(deviceSelector), asyncHandler, propList) {}

  explicit queue(const device &syclDevice, const property_list &propList = {})
      : queue(syclDevice, async_handler(), propList) {}
  explicit queue(const device &syclDevice, const async_handler &asyncHandler, const property_list &propList = {})
      : queue(syclDevice.get_platform().khr_get_default_context(), syclDevice, asyncHandler, propList) {}

  template <class DeviceSelector, __ATTRCC_IF(detail::is_selector<DeviceSelector>)>
  explicit queue(const context &syclContext, const DeviceSelector &deviceSelector, const property_list &propList = {})
      : queue(syclContext, device(deviceSelector), propList) {}
  template <class DeviceSelector, __ATTRCC_IF(detail::is_selector<DeviceSelector>)>
  explicit queue(const context &syclContext, const DeviceSelector &deviceSelector, const async_handler &asyncHandler,
                   const property_list &propList = {})
      : queue(syclContext, device(deviceSelector), asyncHandler, propList) {}

  explicit queue(const context &syclContext, const device &syclDevice, const property_list &propList = {})
      : queue(syclContext, syclDevice, async_handler(), propList) {}
  explicit queue(const context &syclContext, const device &syclDevice, const async_handler &asyncHandler,
                 const property_list &propList = {})
      : state_(new detail::queue_state(syclContext, detail::handle_of(syclDevice), propList)) {
    syclContext.__require(syclDevice);
    const async_handler &chosen =
        asyncHandler || !syclContext.state_.get() ? asyncHandler : syclContext.state_->handler;
    int flags = (chosen ? ATTRRT_HANDLED : 0) | (is_in_order() ? ATTRRT_IN_ORDER : 0) |
                (has_property<property::queue::enable_profiling>() ? ATTRRT_PROFILING : 0);
    attrrt_owned owner = chosen ? (new detail::boxed<async_handler>(chosen))->give() : attrrt_owned();
    detail::check(attrrt_queue_create(state_->dev, flags, owner, &state_->handle));
    if (chosen && !asyncHandler) attrrt_queue_join(state_->handle, detail::handle_of(syclContext));
  }

  backend get_backend() const noexcept { return state_->owner.get_backend(); }
  context get_context() const { return state_->owner; }
  device get_device() const { return detail::factory::make<device>(state_->dev); }
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  bool is_host() const { return false; }

  template <class Param> detail::info_t<Param> get_info() const {
    static_assert(std::is_same_v<typename Param::__subject, queue>, "the descriptor is not one of info::queue");
    if constexpr (std::is_same_v<Param, info::queue::context>) return get_context();
    else return get_device();
  }
  __ATTRCC_NO_BACKEND_INFO
  __ATTRCC_PROPERTY_QUERIES(state_->properties)
  __ATTRCC_COMPARE_HANDLES(queue)

  template <class T> event submit(T &&cgf) {
    handler group(state_.get());
    cgf(group);
    return group.submit();
  }
  // Falling back on the second queue is optional, and not done.
  template <class T> event submit(T &&cgf, const queue &) { return submit(cgf); }

  void wait() const { detail::check(attrrt_queue_wait(state_->handle)); }
  void throw_asynchronous() const { detail::report(attrrt_queue_errors(state_->handle)); }
  void wait_and_throw() const {
    wait();
    throw_asynchronous();
  }

  // A shortcut is a command group of one statement. Most have three forms: with no dependency, one, and several.
#define __ATTRCC_UNPACK(...) __VA_ARGS__
#define __ATTRCC_SHORTCUT_FORM(HEAD, NAME, PARAMETERS, ...)                                                            \
  __ATTRCC_UNPACK                                                                                                      \
  HEAD event NAME PARAMETERS {                                                                                         \
    handler group(state_.get());                                                                                       \
    __VA_ARGS__;                                                                                                       \
    return group.submit();                                                                                             \
  }
#define __ATTRCC_SHORTCUT(HEAD, NAME, PARAMETERS, ...)                                                                 \
  __ATTRCC_SHORTCUT_FORM(HEAD, NAME, PARAMETERS, group.NAME(__VA_ARGS__))                                              \
  __ATTRCC_SHORTCUT_FORM(HEAD, NAME, (__ATTRCC_UNPACK PARAMETERS, const event &depEvent), group.depends_on(depEvent);  \
                         group.NAME(__VA_ARGS__))                                                                      \
  __ATTRCC_SHORTCUT_FORM(HEAD, NAME, (__ATTRCC_UNPACK PARAMETERS, const std::vector<event> &depEvents),                \
                         group.depends_on(depEvents);                                                                  \
                         group.NAME(__VA_ARGS__))

  __ATTRCC_SHORTCUT((), memcpy, (void *dest, const void *src, std::size_t numBytes), dest, src, numBytes)
  __ATTRCC_SHORTCUT((template <class T>), copy, (const T *src, T *dest, std::size_t count), src, dest, count)
  __ATTRCC_SHORTCUT((), memset, (void *ptr, int value, std::size_t numBytes), ptr, value, numBytes)
  __ATTRCC_SHORTCUT((template <class T>), fill, (void *ptr, const T &pattern, std::size_t count), ptr, pattern, count)
  __ATTRCC_SHORTCUT((), prefetch, (const void *ptr, std::size_t numBytes), ptr, numBytes)
  __ATTRCC_SHORTCUT((), mem_advise, (const void *ptr, std::size_t numBytes, int advice), ptr, numBytes, advice)

  __ATTRCC_SHORTCUT_FORM((template <__ATTRCC_ACCESSOR_HEAD(Src), class Dest>), copy,
                         (__ATTRCC_ACCESSOR(Src) src, Dest dest), group.copy(src, dest))
  __ATTRCC_SHORTCUT_FORM((template <class SrcT, __ATTRCC_ACCESSOR_HEAD(Dest)>), copy,
                         (const SrcT *src, __ATTRCC_ACCESSOR(Dest) dest), group.copy(src, dest))
  __ATTRCC_SHORTCUT_FORM((template <class SrcT, __ATTRCC_ACCESSOR_HEAD(Dest)>), copy,
                         (std::shared_ptr<SrcT> src, __ATTRCC_ACCESSOR(Dest) dest), group.copy(src, dest))
  __ATTRCC_SHORTCUT_FORM((template <__ATTRCC_ACCESSOR_HEAD(Dest)>), fill,
                         (__ATTRCC_ACCESSOR(Dest) dest, const detail::non_deduced<DestT> &src), group.fill(dest, src))
  __ATTRCC_SHORTCUT_FORM((template <__ATTRCC_ACCESSOR_HEAD(Data)>), update_host, (__ATTRCC_ACCESSOR(Data) acc),
                         group.update_host(acc))

  __ATTRCC_SHORTCUT_FORM((), ext_oneapi_submit_barrier, (), group.ext_oneapi_barrier())
  __ATTRCC_SHORTCUT_FORM((), ext_oneapi_submit_barrier, (const std::vector<event> &waitList),
                         group.ext_oneapi_barrier(waitList))

#define __ATTRCC_TASK_HEAD (template <class KernelName = void, class KernelType>)
  __ATTRCC_SHORTCUT_FORM(__ATTRCC_TASK_HEAD, single_task, (const KernelType &kernelFunc),
                         detail::run_single_task<KernelName>(group.launcher_, kernelFunc))
  __ATTRCC_SHORTCUT_FORM(__ATTRCC_TASK_HEAD, single_task, (const event &depEvent, const KernelType &kernelFunc),
                         group.depends_on(depEvent);
                         detail::run_single_task<KernelName>(group.launcher_, kernelFunc))
  __ATTRCC_SHORTCUT_FORM(__ATTRCC_TASK_HEAD, single_task,
                         (const std::vector<event> &depEvents, const KernelType &kernelFunc),
                         group.depends_on(depEvents);
                         detail::run_single_task<KernelName>(group.launcher_, kernelFunc))
#undef __ATTRCC_TASK_HEAD

  // Taking `rest` as const makes the forms with dependencies the better match.
#define __ATTRCC_PARALLEL_FOR(HEAD, RANGE)                                                                             \
  __ATTRCC_SHORTCUT_FORM(HEAD, parallel_for, (RANGE space, const Rest &...rest),                                       \
                         detail::run_parallel_for<KernelName>(group.launcher_, space, rest...))                        \
  __ATTRCC_SHORTCUT_FORM(HEAD, parallel_for, (RANGE space, const event &depEvent, const Rest &...rest),                \
                         group.depends_on(depEvent);                                                                   \
                         detail::run_parallel_for<KernelName>(group.launcher_, space, rest...))                        \
  __ATTRCC_SHORTCUT_FORM(HEAD, parallel_for, (RANGE space, const std::vector<event> &depEvents, const Rest &...rest),  \
                         group.depends_on(depEvents);                                                                  \
                         detail::run_parallel_for<KernelName>(group.launcher_, space, rest...))
  __ATTRCC_PARALLEL_FOR((template <class KernelName = void, class... Rest>), range<1>)
  __ATTRCC_PARALLEL_FOR((template <class KernelName = void, class... Rest>), range<2>)
  __ATTRCC_PARALLEL_FOR((template <class KernelName = void, class... Rest>), range<3>)
  __ATTRCC_PARALLEL_FOR((template <class KernelName = void, int Dimensions, class... Rest>), nd_range<Dimensions>)
#undef __ATTRCC_PARALLEL_FOR
#undef __ATTRCC_SHORTCUT
#undef __ATTRCC_SHORTCUT_FORM
#undef __ATTRCC_UNPACK

private:
  friend detail::handles;
  detail::queue_state *handle() const { return state_.get(); }

  detail::shared<detail::queue_state> state_;
  // oneDPL overlays a queue with two pointers. This word is never read or written, not even by a copy, so a queue may
  // come from or go to an object file in which it is one word long.
  struct padding {
    padding() noexcept {}
    padding(const padding &) noexcept {}
    padding &operator=(const padding &) noexcept { return *this; }
    void *unused;
  } padding_;
};

} // namespace sycl

template <> struct std::hash<sycl::queue> : sycl::detail::hash_by_handle<sycl::queue> {};
