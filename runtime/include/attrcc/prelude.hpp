// What attrcc includes before every C++ file: the names that its rewritten source refers to.
//
// Clang runs as a plain host compiler, so facts reach attrcc as annotations on the functions below. A `used` one
// is emitted whenever its class is instantiated, and attrcc removes it again. Every call is qualified, since
// argument-dependent lookup would instantiate a kernel's name.
#pragma once
#pragma clang system_header

#define SYCL_EXTERNAL __attribute__((annotate("attrcc.external")))

// In what `-E` prints, this stands for the texts of devices, where those differ from the host's.
#ifdef __attrcc_mark
struct __attrcc_mark;
#endif

// Defined in the pass for NVIDIA GPUs.
#ifdef __attrcc_nvvm
#include "nvvm.hpp"
#endif

#if __cplusplus >= 201703L
namespace __attrcc {

// A string that stands for the type T throughout a program, without instantiating T. It is a constant in device
// code. A kernel's symbol is the key of its name. attrcc reads T out of the mangled name, whose ending `auto` keeps
// the same for every T.
template <class T> __attribute__((annotate("attrcc.key"))) auto key() noexcept { return +""; }

// The key of T, for asking the runtime for the kernel that T names. The build fails unless there is exactly one.
template <class T> __attribute__((annotate("attrcc.query"))) auto kernel_named() noexcept { return +""; }

// The name of an unnamed kernel. Queries find it by the type of its function object.
template <class Object, class... Signature> struct implicit;

// A static member that is an array of one of these needs no definition. In a kernel, a debugger shows in it what the
// built-in of that name gives for the running work-item.
namespace shown {
using global_id = decltype(sizeof 0);
using local_id = decltype(sizeof 0);
using group_id = decltype(sizeof 0);
} // namespace shown

// Stands for a lambda's type where attrcc asks Clang about a class by its name.
struct unnamed {};

template <class Name> struct lookup { using type = Name; };
template <class Object, class... Signature> struct lookup<implicit<Object, Signature...>> { using type = Object; };

// The values of one argument of an attribute, and those of all the attributes of a declaration.
template <__int128... Value> struct ints {
  __attribute__((used, annotate("attrcc.ints", Value...))) static void keep() {}
};
template <class T> constexpr T only(T value) { return value; }
template <class Enum, Enum... Value> struct enums : ints<static_cast<__int128>(Value)...> {};
template <class T> struct type {
  __attribute__((used, annotate("attrcc.type"))) static void keep() {}
};
template <int Site, void (*...Argument)()> struct declaration {
  __attribute__((used, annotate("attrcc.declaration", Site, Argument...))) static void keep() {}
};

// A loop that has attributes. Its `key` goes into the loop's metadata, and leads attrcc back to their values. It is a
// digest of the site and the integers among those, since each instantiation of a template may have others. It has 30
// bits, and the next is set to keep it apart from the numbers that programs write.
constexpr long long mix(long long digest, __int128 value) {
  constexpr long long prime = 1073741789, factor = 663608943;
  return (digest * factor + value % prime + prime) % prime;
}
template <class T> constexpr void mix_in(long long &, type<T> *) {}
template <__int128... Value> constexpr void mix_in(long long &digest, ints<Value...> *) {
  ((digest = ::__attrcc::mix(digest, Value)), ...);
}
template <class... Argument> constexpr int loop_key(long long digest) {
  (::__attrcc::mix_in(digest, static_cast<Argument *>(nullptr)), ...);
  return 1 << 30 | digest;
}
template <int Site, class... Argument> struct loop {
  static constexpr int key = ::__attrcc::loop_key<Argument...>(::__attrcc::mix(Site + 1, 0));
  __attribute__((used, annotate("attrcc.loop", +key, &declaration<Site, &Argument::keep...>::keep))) static void
  keep() {}
};

// Steps each pointer, which makes Clang name the type that it has laid out for each T. attrcc holds the debug
// information against those.
template <class... T> struct laid_out {
  __attribute__((used, annotate("attrcc.mention"))) static void step(T *...objects) { ((void)(objects + 1), ...); }
};

// A class of whose variables each work-group, or else each device, has its own copy.
template <class T, bool IsGroups> struct variable {
  __attribute__((used, annotate("attrcc.variable", IsGroups, &laid_out<T>::step, sizeof(T), alignof(T)))) static void
  keep(T *) {}
};

// An object as an array of one, for a structured binding.
template <class T> auto &as_array(T &object) noexcept { return reinterpret_cast<T(&)[1]>(object); }

// An object whose value Clang cannot work out, since this function is not constexpr.
template <class T> T &opaque(T &object) noexcept { return object; }

template <class T> struct passed { using type = T &; };
template <class T> struct passed<T &&> { using type = T &&; };

// An entry point's body, called with a pointer to each argument. For a reference, that is a copy of what it refers to.
template <class Name, class Body, class... Param> struct entry {
  static_assert(!(__is_array(__remove_reference_t(Param)) || ...),
                "a kernel entry point cannot take a reference to an array");
  static void launched() noexcept {}
  // A mention in an annotation does not have a function emitted.
  __attribute__((used, annotate("attrcc.mention"))) static void mention() {
    ::__attrcc::key<Name>(), ::__attrcc::key<typename lookup<Name>::type>(), launched();
  }
  using function = const char *(*)() noexcept;
  __attribute__((used, annotate("attrcc.entry", function{&::__attrcc::key<Name>},
                                function{&::__attrcc::key<typename lookup<Name>::type>}, &launched,
                                &laid_out<__remove_cvref(Param)...>::step, sizeof(Param)...,
                                alignof(Param)...))) static void
  run(Body *body, __remove_reference_t(Param) *...args) {
    (*body)(static_cast<typename passed<Param>::type>(*args)...);
  }
};
template <class Name, class... Param, class Body> void mark(Body) noexcept { entry<Name, Body, Param...>::launched(); }

// Calls the first of two launch functions that takes the arguments.
template <class F, class... A> auto accepts(int) -> decltype((*(F *)0)(static_cast<A &&>(*(A *)0)...), char());
template <class F, class... A> long accepts(...);
template <class Newer, class Older, class... A> void launch_either(Newer newer, Older older, A &&...args) {
  if constexpr (sizeof(::__attrcc::accepts<Newer, A...>(0)) == 1)
    newer(static_cast<A &&>(args)...);
  else if constexpr (sizeof(::__attrcc::accepts<Older, A...>(0)) == 1)
    older(static_cast<A &&>(args)...);
  else
    static_assert(sizeof(Newer) == 0, "no launch function");
}

// A special class's constructor, `__init` and `__finalize`. They come as lambdas written inside the class, which
// may use its private members; having no captures, those can be called at any address.
struct storage { void *address; };
template <void (*Declaration)(), class T, class Make, class Init, class Finish, class... Param> struct special {
  __attribute__((used, annotate("attrcc.mention"))) static void make(T *self) { (*reinterpret_cast<Make *>(self))(self); }
  __attribute__((used, annotate("attrcc.mention"))) static void finish(T *self) {
    if constexpr (sizeof(::__attrcc::accepts<Finish, T *>(0)) == 1) (*reinterpret_cast<Finish *>(self))(self);
  }
  __attribute__((used, annotate("attrcc.special", Declaration, &make, &finish,
                                &laid_out<T, __remove_cvref(Param)...>::step, sizeof(Param)...,
                                alignof(Param)...))) static void
  init(T *self, __remove_cvref(Param) *...values) {
    (*reinterpret_cast<Init *>(self))(self, static_cast<Param &&>(*values)...);
  }
};
template <class... Param> struct parameters {};
template <class R, class C, class... Param> parameters<Param...> parameters_of(R (C::*)(Param...)) { return {}; }
template <class R, class C, class... Param> parameters<Param...> parameters_of(R (C::*)(Param...) &) { return {}; }
template <class R, class C, class... Param> parameters<Param...> parameters_of(R (C::*)(Param...) const) { return {}; }
template <bool> struct has_plain_values {};
template <void (*Declaration)(), class T, class... Param, class... Steps>
auto describe(T *, parameters<Param...>, Steps...) {
  (void)sizeof(special<Declaration, T, Steps..., Param...>);
  return has_plain_values<(__is_trivially_copyable(__remove_cvref(Param)) && ...)>();
}

// Whether T is a special class whose host values can be copied as bytes. Its other members stay on the host.
template <class T, class = void> constexpr bool is_rebuilt = false;
template <class T>
constexpr bool is_rebuilt<T, decltype(void(&T::__attrcc_describe))> =
    __is_same(decltype(&T::__attrcc_describe), has_plain_values<true> (T::*)());

// Viable only for a call operator that a kernel may have.
template <class Base, class... Param> void callable(void (Base::*)(Param...) const) {}
template <class Base, class... Param> void callable(void (Base::*)(Param...) const &) {}
template <class... Param> void callable(void (*)(Param...)) {}

} // namespace __attrcc

inline void *operator new(decltype(sizeof 0), ::__attrcc::storage where) { return where.address; }
#endif
