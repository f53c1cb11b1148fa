// What the kernel tests have in common.
#pragma once
#include "../check.hpp"

#include <sycl/sycl.hpp>

// An array that the host and kernels both use.
template <class T> class shared {
public:
  shared(sycl::queue &q, std::size_t size, const T &value = T()) : q_(q), data_(sycl::malloc_shared<T>(size, q)) {
    std::uninitialized_fill_n(data_, size, value);
  }
  shared(const shared &) = delete;
  ~shared() { sycl::free(data_, q_); }

  T *get() const { return data_; }
  T &operator[](std::size_t index) const { return data_[index]; }

private:
  sycl::queue &q_;
  T *data_;
};

// Where a kernel records the line of a failed EXPECT. The destructor checks that there was none.
class verdict {
public:
  explicit verdict(sycl::queue &q) : q_(q), line_(q, 1) {}
  ~verdict() {
    q_.wait();
    if (line_[0]) check_failed(__BASE_FILE__, line_[0], "in a kernel");
  }
  int *get() const { return line_.get(); }

private:
  sycl::queue &q_;
  shared<int> line_;
};

// Needs `failed`, from `verdict::get`.
#define EXPECT(...) ((__VA_ARGS__) ? void() : void(*failed = __LINE__))
