// Broadcast, reduction and scan. Over a sub-group they use shuffles. Over a work-group they also use local memory and
// two barriers. A call may directly follow another: whatever it writes before its first barrier, the previous call has
// finished reading by its second. Where only the first sub-group reads that, the second barrier waits for no other.
#pragma once
#include <sycl/kernel/functional.hpp>
#include <sycl/kernel/group/group.hpp>

#include <new>

namespace sycl::detail::collective {

// The widest sub-group that specs/builtins.toml allows, and the narrowest that a GPU has. A CPU's may be as narrow as 1,
// also where it runs the code for GPUs through OpenCL.
inline constexpr std::uint32_t widest_sub_group = 32, narrowest_gpu_sub_group = 8;

// Whether this is GPU code whose sub-groups have the largest width. A work-group then has no more sub-groups than a
// sub-group has lanes, so one sub-group can combine the results of all of them in a single step.
[[gnu::always_inline]] inline bool has_lane_per_sub_group() noexcept {
  static_assert(max_work_group_size <= widest_sub_group * widest_sub_group);
  return __attrcc_on_gpu() && __attrcc_sub_group_width() == widest_sub_group;
}

// Work-group memory for values that need not have a default constructor.
template <class T> class slots {
public:
  template <std::size_t Count> static slots reserve() noexcept {
    return slots(__attrcc_local_variable(sizeof(T) * Count, alignof(T)));
  }
  // The size of local memory must be a constant, which the width need not be. So this picks among fixed sizes.
  static slots one_per_sub_group() noexcept {
    if (has_lane_per_sub_group()) return reserve<max_work_group_size / widest_sub_group>();
    if (__attrcc_on_gpu() && __attrcc_sub_group_width() >= narrowest_gpu_sub_group)
      return reserve<max_work_group_size / narrowest_gpu_sub_group>();
    return reserve<max_work_group_size>();
  }

  const T &operator[](std::uint32_t index) const noexcept { return values_[index]; }
  void set(std::uint32_t index, const T &value) const { ::new (static_cast<void *>(values_ + index)) T(value); }

private:
  explicit slots(void *memory) noexcept : values_(static_cast<T *>(memory)) {}
  T *values_;
};

constexpr std::uint32_t at_most(std::uint32_t limit, std::uint32_t value) { return value < limit ? value : limit; }

template <class T> T broadcast(const sub_group &, const T &x, std::size_t source) {
  return detail::shuffle(x, static_cast<std::uint32_t>(source));
}

template <int Dimensions, class T> T broadcast(const group<Dimensions> &g, const T &x, std::size_t source) {
  const auto slot = slots<T>::template reserve<1>();
  if (g.get_local_linear_id() == source) slot.set(0, x);
  __attrcc_barrier();
  const T result = slot[0];
  __attrcc_barrier();
  return result;
}

using __attrcc::atomic_operation;

// Whether an operation is a known one on integers of up to 32 bits, and converts them to no other type.
template <class Op, class T> inline constexpr bool joins_words = false;
template <template <class> class Op, class U, class T>
inline constexpr bool joins_words<Op<U>, T> = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 4 &&
                                              (std::is_void_v<U> || std::is_same_v<U, T>);

// What `__attrcc_combine_lanes` calls an operation, or `exchange` if it lacks it.
template <class Op, class T> constexpr atomic_operation combination() {
  switch (joins_words<Op, T> ? operation_of<Op> : operation::other) {
  case operation::plus: return atomic_operation::add;
  case operation::bit_and: return atomic_operation::bit_and;
  case operation::bit_or: return atomic_operation::bit_or;
  case operation::bit_xor: return atomic_operation::bit_xor;
  case operation::minimum: return std::is_signed_v<T> ? atomic_operation::signed_min : atomic_operation::unsigned_min;
  case operation::maximum: return std::is_signed_v<T> ? atomic_operation::signed_max : atomic_operation::unsigned_max;
  default: return atomic_operation::exchange;
  }
}

// Combines the values of the first `count` lanes. Only lane 0 gets the result.
template <class T, class Op> T reduce_lanes(T x, const Op &op, std::uint32_t count) {
  const std::uint32_t lane = __attrcc_sub_group_lane();
  if constexpr (constexpr atomic_operation known = combination<Op, T>(); known != atomic_operation::exchange)
    if (__attrcc_architecture() >= 80) {
      const T own = lane < count ? x : identity_member<operation_of<Op>, T>::value;
      return static_cast<T>(__attrcc_combine_lanes(static_cast<std::uint32_t>(own), static_cast<int>(known)));
    }
#pragma unroll
  for (std::uint32_t distance = 1; distance < widest_sub_group; distance *= 2) {
    if (distance >= __attrcc_sub_group_width()) break;
    const T other = detail::shuffle(x, lane + distance);
    if (lane + distance < count) x = static_cast<T>(op(x, other));
  }
  return x;
}

// Combines the `x` of lane 0 in each of the first `count` sub-groups, and gives the whole work-group the result.
template <class T, class Op> T reduce_sub_groups(const sub_group &own, const T &x, const Op &op, std::uint32_t count) {
  const auto partials = slots<T>::one_per_sub_group();
  const auto result = slots<T>::template reserve<1>();
  const std::uint32_t lane = __attrcc_sub_group_lane(), width = __attrcc_sub_group_width();
  if (lane == 0) partials.set(own.get_group_linear_id(), x);
  __attrcc_barrier();
  if (own.get_group_linear_id() == 0) {
    T sum = partials[lane < count ? lane : 0];
    if (!has_lane_per_sub_group())
      for (std::uint32_t i = lane + width; i < count; i += width) sum = static_cast<T>(op(sum, partials[i]));
    sum = collective::reduce_lanes(sum, op, at_most(width, count));
    if (lane == 0) result.set(0, sum);
  }
  __attrcc_await_first_sub_group();
  return result[0];
}

// Combines the values of the first `count` work-items, and gives every work-item the result. `count` is at least 1.
template <class T, class Op> T reduce(const sub_group &, const T &x, const Op &op, std::size_t count) {
  return detail::shuffle(collective::reduce_lanes(x, op, static_cast<std::uint32_t>(count)), 0);
}

template <int Dimensions, class T, class Op>
T reduce(const group<Dimensions> &, const T &x, const Op &op, std::size_t count) {
  const sub_group own = detail::this_sub_group<Dimensions>();
  const std::uint32_t width = __attrcc_sub_group_width(), items = static_cast<std::uint32_t>(count);
  if (!__attrcc_on_gpu()) {
    // On the CPU one thread runs a work-group's sub-groups one after another, so spreading the work gains nothing.
    // Each stores its values as a row, and the first combines the rows lane by lane, which needs no shuffles.
    const auto all = slots<T>::template reserve<max_work_group_size>(), result = slots<T>::template reserve<1>();
    const std::uint32_t lane = __attrcc_sub_group_lane();
    all.set(own.get_group_linear_id() * width + lane, x);
    __attrcc_barrier();
    if (own.get_group_linear_id() == 0) {
      T sum = all[lane];
      std::uint32_t row = width;
      for (; row + width <= items; row += width) sum = static_cast<T>(op(sum, all[row + lane]));
      if (row + lane < items) sum = static_cast<T>(op(sum, all[row + lane]));
      sum = collective::reduce_lanes(sum, op, at_most(width, items));
      if (lane == 0) result.set(0, sum);
    }
    __attrcc_await_first_sub_group();
    return result[0];
  }
  const std::uint32_t before = at_most(items, own.get_group_linear_id() * width);
  return collective::reduce_sub_groups(own, collective::reduce_lanes(x, op, at_most(width, items - before)), op,
                                       (items + width - 1) / width);
}

inline bool any(const sub_group &, bool vote) { return __attrcc_ballot(vote) != 0; }

template <int Dimensions> bool any(const group<Dimensions> &, bool vote) {
  const sub_group own = detail::this_sub_group<Dimensions>();
  const bit_or<std::uint32_t> either;
  return collective::reduce_sub_groups(own, __attrcc_ballot(vote), either, own.get_group_linear_range()) != 0;
}

template <class T, class Op> T scan_lanes(T x, const Op &op) {
  const std::uint32_t lane = __attrcc_sub_group_lane();
#pragma unroll
  for (std::uint32_t distance = 1; distance < widest_sub_group; distance *= 2) {
    if (distance >= __attrcc_sub_group_width()) break;
    const T other = detail::shuffle(x, lane - distance);
    if (lane >= distance) x = static_cast<T>(op(other, x));
  }
  return x;
}

// Takes each sub-group's inclusive scan, and returns the running totals of the work-group's sub-groups.
template <class T, class Op> slots<T> scan_sub_groups(const sub_group &own, const T &scanned, const Op &op) {
  const auto totals = slots<T>::one_per_sub_group(), running = slots<T>::one_per_sub_group();
  const std::uint32_t lane = __attrcc_sub_group_lane(), count = own.get_group_linear_range();
  if (lane == own.get_local_linear_range() - 1) totals.set(own.get_group_linear_id(), scanned);
  __attrcc_barrier();
  if (own.get_group_linear_id() == 0) {
    if (__attrcc_on_gpu()) {
      T sum = collective::scan_lanes(totals[lane < count ? lane : 0], op);
      if (lane < count) running.set(lane, sum);
      // With more sub-groups than lanes, each further row of totals continues from the last lane of the row before.
      if (!has_lane_per_sub_group())
        for (std::uint32_t width = __attrcc_sub_group_width(), row = width; row < count; row += width) {
          const std::uint32_t i = row + lane;
          const T before = detail::shuffle(sum, width - 1);
          sum = static_cast<T>(op(before, collective::scan_lanes(totals[i < count ? i : 0], op)));
          if (i < count) running.set(i, sum);
        }
    } else if (lane == 0) {
      running.set(0, totals[0]);
      for (std::uint32_t i = 1; i < count; ++i) running.set(i, static_cast<T>(op(running[i - 1], totals[i])));
    }
  }
  __attrcc_await_first_sub_group();
  return running;
}

template <class Group, class T, class Op> T inclusive_scan(const Group &, const T &x, const Op &op) {
  const T scanned = collective::scan_lanes(x, op);
  if constexpr (!std::is_same_v<Group, sub_group>) {
    const sub_group own = detail::this_sub_group<Group::dimensions>();
    const slots<T> running = collective::scan_sub_groups(own, scanned, op);
    if (const std::uint32_t index = own.get_group_linear_id()) return static_cast<T>(op(running[index - 1], scanned));
  }
  return scanned;
}

template <class Group, class T, class Op> T exclusive_scan(const Group &, const T &x, T init, const Op &op) {
  const std::uint32_t lane = __attrcc_sub_group_lane();
  const T scanned = collective::scan_lanes(x, op);
  const T previous = detail::shuffle(scanned, lane - 1);
  if constexpr (!std::is_same_v<Group, sub_group>) {
    const sub_group own = detail::this_sub_group<Group::dimensions>();
    const slots<T> running = collective::scan_sub_groups(own, scanned, op);
    if (const std::uint32_t index = own.get_group_linear_id()) init = static_cast<T>(op(init, running[index - 1]));
  }
  return lane == 0 ? init : static_cast<T>(op(init, previous));
}

} // namespace sycl::detail::collective
