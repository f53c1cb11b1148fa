// The entry points of all SYCL kernels, and the launches that `handler` and `queue` forward to.
// A `Name` is void for an unnamed kernel. Every call is qualified, since argument-dependent lookup instantiates types.
#pragma once
#include <sycl/host/launcher.hpp>
#include <sycl/host/specialization.hpp>
#include <sycl/kernel/captures.hpp>
#include <sycl/kernel/ext/device_global.hpp>
#include <sycl/kernel/ext/kernel_properties.hpp>
#include <sycl/kernel/ext/work_group_memory.hpp>
#include <sycl/kernel/group/hierarchical.hpp>
#include <sycl/kernel/group/nd_item.hpp>
#include <sycl/kernel/reduction/device.hpp>

namespace sycl::detail {

template <class Name, class Kernel, class... Signature> struct naming {
  using type = std::conditional_t<std::is_void_v<Name> || std::is_same_v<Name, Kernel>,
                                  ::__attrcc::implicit<Kernel, Signature...>, Name>;
};
// One unnamed function object may be launched with several lists of properties.
template <class Name, class List, class Kernel, class... Signature> struct naming<name_with<Name, List>, Kernel, Signature...> {
  using type = name_with<typename naming<Name, Kernel, Signature..., List>::type, List>;
};
template <class Name, class Kernel, class... Signature>
using kernel_name = typename naming<Name, Kernel, Signature...>::type;

namespace calls {
// Gives the calling kernel the attributes that stand for the launch's properties and for those of the function object.
template <class Name, class Kernel> void apply_properties() {
  using given = kernel_attributes<typename name_parts<Name>::properties>;
  using own = kernel_attributes<typename embedded_properties<Kernel>::type>;
  if constexpr (given::exist) given::apply();
  if constexpr (own::exist) own::apply();
}

// Gives the runtime the properties that have their values at run time.
template <class... Values> void pass_properties(launcher &to, const properties_of<Values...> &properties) {
  using scratch = ext::oneapi::experimental::work_group_scratch_size;
  if constexpr (is_one_of<scratch, Values...>) to.group_scratch(properties.template get_property<scratch>().value);
}

// Checks a kernel's captures and passes on its run-time properties. The compiler looks for a call of this function, by
// name, beside the call of the entry point, so each launch function must call it directly.
template <class Kernel> void prepare(launcher &to, const Kernel &kernel) {
  detail::check_captures(kernel);
  using own = typename embedded_properties<Kernel>::type;
  if constexpr (!std::is_void_v<own>)
    if constexpr (!std::is_empty_v<own>)
      detail::pass_properties(to, const_cast<Kernel &>(kernel).get(ext::oneapi::experimental::properties_tag{}));
}
} // namespace calls

template <class Void, class Kernel, class... Args> inline constexpr bool accepts_exactly = false;
template <class Kernel, class... Args>
inline constexpr bool accepts_exactly<decltype(void(std::declval<const Kernel &>()(std::declval<Args &>()...))), Kernel,
                                      Args...> = true;

namespace calls {
// Whether the kernel takes these arguments, with or without a `kernel_handler` after them. The second form is tried
// only if the first fails, because trying a generic lambda instantiates its body, which may then not compile.
template <class Kernel, class... Args> constexpr bool accepts() {
  if constexpr (accepts_exactly<void, Kernel, Args...>) return true;
  else return accepts_exactly<void, Kernel, Args..., kernel_handler>;
}

template <class Kernel, class... Args> void call_kernel(const Kernel &kernel, Args &&...args) {
  static_assert(detail::accepts<Kernel, remove_cvref_t<Args>...>(),
                "the kernel needs a const call operator that takes what this launch passes: nothing for single_task, "
                "an item or id for a range, an nd_item for an nd_range, a group for parallel_for_work_group; then a "
                "reference to each reducer, and optionally a kernel_handler");
  if constexpr (accepts_exactly<void, Kernel, remove_cvref_t<Args>...>) kernel(args...);
  else if constexpr (detail::accepts<Kernel, remove_cvref_t<Args>...>()) {
    kernel_handler constants = factory::make<kernel_handler>();
    kernel(args..., constants);
  }
}

// Whether a `range` kernel is passed `item<Dimensions, true>`. It is, unless it accepts only `item<Dimensions, false>`.
template <class Kernel, int Dimensions, class... Reducers> constexpr bool takes_offset() {
  if constexpr (detail::accepts<Kernel, item<Dimensions>, Reducers...>()) return true;
  else return !detail::accepts<Kernel, item<Dimensions, false>, Reducers...>();
}
} // namespace calls

class entry_points {
public:
  explicit entry_points(launcher &to) : launcher_(to) {}

  template <class Name, class Kernel, class... More>
  void sycl_kernel_launch(const char *symbol, Kernel &&kernel, More &&...more) {
    const void *const arguments[] = {__builtin_addressof(kernel), __builtin_addressof(more)...};
    launcher_.launch(symbol, arguments, 1 + sizeof...(More));
  }

  template <class Name, class Kernel> [[clang::sycl_kernel_entry_point(bare_name<Name>)]] void task(Kernel kernel) {
    detail::apply_properties<Name, Kernel>();
    detail::call_kernel(kernel);
  }

  template <class Name, int Dimensions, class Kernel>
  [[clang::sycl_kernel_entry_point(bare_name<Name>)]] void items(Kernel kernel) {
    detail::apply_properties<Name, Kernel>();
    detail::call_kernel(kernel, detail::this_item<Dimensions, detail::takes_offset<Kernel, Dimensions>()>());
  }

  template <class Name, int Dimensions, class Kernel>
  [[clang::sycl_kernel_entry_point(bare_name<Name>)]] void nd_items(Kernel kernel) {
    detail::apply_properties<Name, Kernel>();
    detail::call_kernel(kernel, detail::this_nd_item<Dimensions>());
  }

  template <class Name, int Dimensions, class Kernel>
  [[clang::sycl_kernel_entry_point(bare_name<Name>)]] void groups(Kernel kernel) {
    detail::apply_properties<Name, Kernel>();
    __attrcc_mark_group_scope(Dimensions);
    if (detail::linear<Dimensions, __attrcc_local_id, __attrcc_local_size>() == 0)
      detail::call_kernel(kernel, factory::make<group<Dimensions>>(true));
  }

  template <class Name, int Dimensions, class Kernel, class... Variables>
  [[clang::sycl_kernel_entry_point(bare_name<Name>)]] void
  reduce_items(Kernel kernel, range_share<Dimensions> share, device_pointer counter, Variables... variables) {
    detail::apply_properties<Name, Kernel>();
    __attrcc_mark_shared_thread();
    using item_type = item<Dimensions, detail::takes_offset<Kernel, Dimensions, typename Variables::reducer_type...>()>;
    const auto body = [&](typename Variables::reducer_type &&...reducers) {
      share.for_each([&](const id<Dimensions> &index) {
        __ATTRCC_FOR_CHECKER(__attrcc_check_item(detail::linearize(index, share.sizes), share.sizes[Dimensions - 1],
                                                 Dimensions == 1 ? 1 : share.sizes[Dimensions / 3]);)
        detail::call_kernel(kernel, factory::make<item_type>(index, share.sizes), reducers...);
      });
    };
    detail::reduce_with<Dimensions>(counter, body, accumulator<Variables, Dimensions>(variables)...);
  }

  // An `empty` launch still has one group, to initialise the variables.
  template <class Name, int Dimensions, class Kernel, class... Variables>
  [[clang::sycl_kernel_entry_point(bare_name<Name>)]] void
  reduce_nd_items(Kernel kernel, bool empty, device_pointer counter, Variables... variables) {
    detail::apply_properties<Name, Kernel>();
    const auto body = [&](typename Variables::reducer_type &&...reducers) {
      if (!empty) detail::call_kernel(kernel, detail::this_nd_item<Dimensions>(), reducers...);
    };
    detail::reduce_with<Dimensions>(counter, body, accumulator<Variables, Dimensions>(variables)...);
  }

private:
  launcher &launcher_;
};

namespace calls {
template <int Dimensions>
void set_space(launcher &to, int kind, const range<Dimensions> &size, const range<Dimensions> &group = {},
               const id<Dimensions> &offset = {}) {
  to.space.kind = kind;
  to.space.dimensions = Dimensions;
  for (int d = 0; d < Dimensions; ++d) {
    to.space.size[d] = size[d];
    to.space.group[d] = group[d];
    to.space.offset[d] = offset[d];
  }
}

template <class Variable> Variable with_scratch(launcher &to, Variable variable, std::size_t groups) {
  variable.scratch = to.scratch(sizeof(typename Variable::partial) * Variable::extent * groups);
  return variable;
}

template <class Name, int Dimensions, class Kernel, class... Variables>
void run_reduction(launcher &to, const range<Dimensions> &sizes, const Kernel &kernel, const Variables &...variables) {
  detail::prepare(to, kernel);
  constexpr bool has_array = ((Variables::extent > 1) || ...);
  attrrt_reduction_plan plan;
  if (attrrt_status status = attrrt_plan_reduction(to.device(), sizes.size(), Dimensions,
                                                   range_share<Dimensions>::unroll, has_array, &plan))
    detail::fail(status);
  const range_share<Dimensions> share{sizes, plan.chunk};
  detail::set_space(to, ATTRRT_GROUPS, detail::row_of<Dimensions>(plan.groups),
                    detail::row_of<Dimensions>(plan.group_size));
  entry_points(to).reduce_items<kernel_name<Name, Kernel, item<Dimensions>, Variables...>, Dimensions>(
      kernel, share, to.counter(), detail::with_scratch(to, variables, plan.groups)...);
}

template <class Name, int Dimensions, class Kernel, class... Variables>
void run_reduction(launcher &to, const nd_range<Dimensions> &sizes, const Kernel &kernel,
                   const Variables &...variables) {
  detail::prepare(to, kernel);
  const bool empty = sizes.get_global_range().size() == 0;
  const range<Dimensions> one = detail::row_of<Dimensions>(1);
  if (empty) detail::set_space(to, ATTRRT_GROUPS, one, one);
  else detail::set_space(to, ATTRRT_ND_RANGE, sizes.get_global_range(), sizes.get_local_range(), sizes.get_offset());
  const std::size_t groups = empty ? 1 : sizes.get_group_range().size();
  entry_points(to).reduce_nd_items<kernel_name<Name, Kernel, nd_item<Dimensions>, Variables...>, Dimensions>(
      kernel, empty, to.counter(), detail::with_scratch(to, variables, groups)...);
}

// Moves the kernel from the end of the arguments to the front.
template <class Name, std::size_t Turns, class Sizes, class First, class... Rest>
void run_reduction_after(launcher &to, const Sizes &sizes, const First &first, const Rest &...rest) {
  if constexpr (Turns == 0) detail::run_reduction<Name>(to, sizes, first, rest...);
  else detail::run_reduction_after<Name, Turns - 1>(to, sizes, rest..., first);
}

template <class Name, class Kernel> void run_single_task(launcher &to, const Kernel &kernel) {
  detail::prepare(to, kernel);
  entry_points(to).task<kernel_name<Name, Kernel>>(kernel);
}

template <class Name, int Dimensions, class Kernel>
void run_parallel_for_offset(launcher &to, const range<Dimensions> &sizes, const id<Dimensions> &offset,
                             const Kernel &kernel) {
  detail::prepare(to, kernel);
  detail::set_space(to, ATTRRT_RANGE, sizes, {}, offset);
  entry_points(to).items<kernel_name<Name, Kernel, item<Dimensions>>, Dimensions>(kernel);
}

template <class Name, int Dimensions, class Kernel>
void run_parallel_for(launcher &to, const range<Dimensions> &sizes, const Kernel &kernel) {
  detail::run_parallel_for_offset<Name>(to, sizes, {}, kernel);
}

template <class Name, int Dimensions, class Kernel>
void run_parallel_for(launcher &to, const nd_range<Dimensions> &sizes, const Kernel &kernel) {
  detail::prepare(to, kernel);
  detail::set_space(to, ATTRRT_ND_RANGE, sizes.get_global_range(), sizes.get_local_range(), sizes.get_offset());
  entry_points(to).nd_items<kernel_name<Name, Kernel, nd_item<Dimensions>>, Dimensions>(kernel);
}

template <class Name, int Dimensions, class Kernel>
void run_parallel_for(launcher &to, const range<Dimensions> &sizes, const non_deduced<id<Dimensions>> &offset,
                      const Kernel &kernel) {
  detail::run_parallel_for_offset<Name>(to, sizes, offset, kernel);
}

template <class Name, class Sizes, class Combiner, class Pointer, int Dimensions, std::size_t Extent, class... Rest>
void run_parallel_for(launcher &to, const Sizes &sizes,
                      const reduction_variable<Combiner, Pointer, Dimensions, Extent> &first, const Rest &...rest) {
  detail::run_reduction_after<Name, sizeof...(Rest)>(to, sizes, first, rest...);
}

template <class Name, int Dimensions, class Kernel>
void run_work_groups(launcher &to, const range<Dimensions> &groups, const range<Dimensions> &size,
                     const Kernel &kernel) {
  detail::prepare(to, kernel);
  detail::set_space(to, ATTRRT_ND_RANGE, groups * size, size);
  entry_points(to).groups<kernel_name<Name, Kernel, group<Dimensions>>, Dimensions>(kernel);
}

template <class Name, int Dimensions, class Kernel>
void run_work_groups(launcher &to, const range<Dimensions> &groups, const Kernel &kernel) {
  detail::prepare(to, kernel);
  detail::set_space(to, ATTRRT_GROUPS, groups, detail::row_of<Dimensions>(1));
  entry_points(to).groups<kernel_name<Name, Kernel, group<Dimensions>>, Dimensions>(kernel);
}
} // namespace calls

// The same launches with a list of properties.

namespace calls {
template <class Name, class... Values, class Kernel>
void run_single_task(launcher &to, const properties_of<Values...> &properties, const Kernel &kernel) {
  detail::pass_properties(to, properties);
  detail::run_single_task<name_and<Name, properties_of<Values...>>>(to, kernel);
}

template <class Name, class Sizes, class... Values, class... Rest>
void run_parallel_for(launcher &to, const Sizes &sizes, const properties_of<Values...> &properties,
                      const Rest &...rest) {
  detail::pass_properties(to, properties);
  detail::run_parallel_for<name_and<Name, properties_of<Values...>>>(to, sizes, rest...);
}

template <class Name, int Dimensions, class... Values, class Kernel>
void run_work_groups(launcher &to, const range<Dimensions> &groups, const range<Dimensions> &size,
                     const properties_of<Values...> &properties, const Kernel &kernel) {
  detail::pass_properties(to, properties);
  detail::run_work_groups<name_and<Name, properties_of<Values...>>>(to, groups, size, kernel);
}

template <class Name, int Dimensions, class... Values, class Kernel>
void run_work_groups(launcher &to, const range<Dimensions> &groups, const properties_of<Values...> &properties,
                     const Kernel &kernel) {
  detail::pass_properties(to, properties);
  detail::run_work_groups<name_and<Name, properties_of<Values...>>>(to, groups, kernel);
}
} // namespace calls

} // namespace sycl::detail
