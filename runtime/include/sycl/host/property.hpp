// Properties, and the lists that pass them to constructors.
#pragma once
#include <sycl/host/exception.hpp>
#include <sycl/host/experimental.hpp>

#include <mutex>

namespace sycl {
class queue;
template <class DataT, int Dimensions, access_mode Mode> class host_accessor;

namespace detail {

enum class property_id {
  in_order,
  enable_profiling,
  discard_events,
  no_init,
  use_host_ptr,
  use_mutex,
  context_bound,
  initialize_to_identity,
  priority_low,
  priority_normal,
  priority_high,
  no_cycle_check,
  assume_buffer_outlives_graph,
  updatable,
  enable_graph_profiling,
  depends_on,
  depends_on_all_leaves,
  immediate_command_list,
  no_immediate_command_list,
  image_use_host_ptr,
  image_use_mutex,
  image_context_bound
};
enum class property_owner { nothing, queue, accessor, buffer, reduction, graph, node, image };

struct any_property {};
template <property_id Id, property_owner Owner> struct property_base : any_property {
  static constexpr unsigned __bit = 1u << int(Id);
  static constexpr property_owner __owner = Owner;
};

// A property of images. Its member `__of_buffer` is the one that says the same of the buffer behind an image.
template <property_id Id> using image_property = property_base<Id, property_owner::image>;
template <class Property, class = void> inline constexpr bool wraps_property = false;
template <class Property> inline constexpr bool wraps_property<Property, decltype(void(&Property::__of_buffer))> = true;

template <class T> inline constexpr property_owner owner_kind = property_owner::nothing;
template <> inline constexpr property_owner owner_kind<queue> = property_owner::queue;
template <class T, int D, class A> inline constexpr property_owner owner_kind<buffer<T, D, A>> = property_owner::buffer;
template <class T, int D, access_mode M, target Target, access::placeholder P>
inline constexpr property_owner owner_kind<accessor<T, D, M, Target, P>> = property_owner::accessor;
template <class T, int D, access_mode M>
inline constexpr property_owner owner_kind<host_accessor<T, D, M>> = property_owner::accessor;

namespace calls {
template <class Property, class Object> constexpr bool belongs_to() {
  if constexpr (std::is_base_of_v<any_property, Property>) return Property::__owner == owner_kind<Object>;
  else return false;
}
} // namespace calls

} // namespace detail

template <class Property> struct is_property : std::is_base_of<detail::any_property, Property> {};
template <class Property> inline constexpr bool is_property_v = is_property<Property>::value;
template <class Property, class SyclObject>
struct is_property_of : std::bool_constant<detail::belongs_to<Property, SyclObject>()> {};
template <class Property, class SyclObject>
inline constexpr bool is_property_of_v = is_property_of<Property, SyclObject>::value;

#define __ATTRCC_PROPERTY(NAME, OWNER)                                                                                 \
  struct NAME : ::sycl::detail::property_base<::sycl::detail::property_id::NAME, ::sycl::detail::property_owner::OWNER>

namespace property {
__ATTRCC_PROPERTY(no_init, accessor)
{};

namespace queue {
__ATTRCC_PROPERTY(in_order, queue)
{};
__ATTRCC_PROPERTY(enable_profiling, queue)
{};
// Intel's hints for Level Zero, which programs that use graphs often give. They have no effect.
__ATTRCC_PROPERTY(immediate_command_list, queue)
{};
__ATTRCC_PROPERTY(no_immediate_command_list, queue)
{};
} // namespace queue

namespace reduction {
__ATTRCC_PROPERTY(initialize_to_identity, reduction)
{};
}

namespace buffer {
__ATTRCC_PROPERTY(use_host_ptr, buffer)
{};

__ATTRCC_PROPERTY(use_mutex, buffer)
{
  use_mutex(std::mutex & mutexRef) : mutex_(&mutexRef) {}
  std::mutex *get_mutex_ptr() const { return mutex_; }

private:
  std::mutex *mutex_;
};

__ATTRCC_PROPERTY(context_bound, buffer)
{
  inline context_bound(context boundContext);
  inline context get_context() const;

private:
  friend property_list;
  explicit context_bound(const detail::shared<detail::counted> &boxed) : context_(boxed) {}
  detail::shared<detail::counted> context_;
};
} // namespace buffer
} // namespace property

namespace ext::oneapi::property::queue {
// Accepted, and of no effect: events cost next to nothing until they are used.
__ATTRCC_PROPERTY(discard_events, queue)
{};
__ATTRCC_PROPERTY(priority_low, queue)
{};
__ATTRCC_PROPERTY(priority_normal, queue)
{};
__ATTRCC_PROPERTY(priority_high, queue)
{};
} // namespace ext::oneapi::property::queue
#undef __ATTRCC_PROPERTY

// As for `ext::oneapi::experimental::property`, an alias keeps the name from being ambiguous.
namespace ext::intel {
namespace property = ::sycl::property;
}

inline constexpr property::no_init no_init;

class property_list {
public:
  property_list() = default;
  template <class... Properties, __ATTRCC_IF((is_property_v<Properties> && ...))>
  property_list(Properties... props) { (add(props), ...); }

  template <class Property> bool has_property() const noexcept {
    if constexpr (is_property_v<Property>) return present_ & Property::__bit;
    else return false;
  }

  template <class Property> Property get_property() const {
    if (!has_property<Property>()) detail::fail(errc::invalid, "the object was not constructed with this property");
    if constexpr (std::is_same_v<Property, property::buffer::use_mutex>) return Property(*mutex_);
    else if constexpr (std::is_same_v<Property, property::buffer::context_bound>) return Property(boxed_);
    else if constexpr (detail::wraps_property<Property>)
      return Property(get_property<decltype(Property::__of_buffer)>());
    else return Property();
  }

private:
  friend detail::graph_group;
  bool __has(detail::property_id id) const { return present_ & 1u << int(id); }

  template <class Property> void add(const Property &added) {
    present_ |= Property::__bit;
    if constexpr (detail::wraps_property<Property>) add(added.__of_buffer);
    if constexpr (std::is_same_v<Property, property::buffer::use_mutex>) mutex_ = added.get_mutex_ptr();
    if constexpr (std::is_same_v<Property, property::buffer::context_bound>) boxed_ = added.context_;
    if constexpr (Property::__bit == 1u << int(detail::property_id::depends_on))
      if (!__has(detail::property_id::context_bound)) boxed_ = added.joined_to(boxed_);
  }

  unsigned present_ = 0;
  std::mutex *mutex_ = nullptr;
  // The context of a buffer's list, or the nodes of a node's.
  detail::shared<detail::counted> boxed_;
};

} // namespace sycl

// The property queries of a class, answered from a property_list.
#define __ATTRCC_PROPERTY_QUERIES(...)                                                                                 \
  template <class Property> bool has_property() const noexcept {                                                       \
    return (__VA_ARGS__).template has_property<Property>();                                                            \
  }                                                                                                                    \
  template <class Property> Property get_property() const { return (__VA_ARGS__).template get_property<Property>(); }
