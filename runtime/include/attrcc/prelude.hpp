// What attrcc includes before every C++ file: the names that its rewritten source refers to.
#pragma once
#pragma clang system_header

#define SYCL_EXTERNAL __attribute__((annotate("attrcc.external")))

#if __cplusplus >= 201703L
namespace __attrcc {

// A string that stands for the type T throughout a program, without instantiating T. It is a constant in device
// code. A kernel's symbol is the key of its name.
template <class T> __attribute__((annotate("attrcc.key"))) const char *key() noexcept { return nullptr; }

// The key of T, for asking the runtime for the kernel that T names. The build fails unless there is exactly one.
template <class T> __attribute__((annotate("attrcc.query"))) const char *kernel_named() noexcept { return nullptr; }

// The name of an unnamed kernel. Queries find it by the type of its function object.
template <class Object, class... Signature> struct implicit;

} // namespace __attrcc
#endif
