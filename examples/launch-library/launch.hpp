// A launch library that is not SYCL: one function that runs a loop's body on a device, through libattrrt's C interface.
#pragma once
#include <attrcc/generated/builtins.hpp>
#include <attrrt.h>

#include <stdexcept>

namespace tiny {

inline void check(attrrt_status status) {
  if (status) throw std::runtime_error(attrrt_error_message());
}

class machine {
public:
  machine() {
    check(attrrt_device_default(&device_));
    check(attrrt_queue_create(device_, ATTRRT_IN_ORDER, {}, &queue_));
  }
  machine(const machine &) = delete;
  ~machine() { attrrt_queue_destroy(queue_); }

  // Memory that the host and the device share. Free it with attrrt_free.
  template <class T> T *allocate(size_t count) {
    void *memory = attrrt_allocate(device_, this, ATTRRT_SHARED_MEMORY, count * sizeof(T), alignof(T));
    if (!memory) throw std::runtime_error(attrrt_error_message());
    return static_cast<T *>(memory);
  }

  // Calls body(i) on the device for each i below `count`, and waits.
  template <class Name, class Body> void for_each(size_t count, Body body) {
    space_ = {ATTRRT_RANGE, 1, {count}, {}, {}};
    kernel<Name>(body);
    check(attrrt_queue_wait(queue_));
  }

private:
  // On the host, the compiler replaces a kernel's body with a call to this.
  template <class Name, class... Arguments> void sycl_kernel_launch(const char *symbol, Arguments &&...arguments) {
    const void *addresses[] = {&arguments...};
    attrrt_command *command = attrrt_command_begin(queue_);
    if (attrrt_status status = attrrt_command_launch(command, symbol, &space_, addresses, sizeof...(arguments))) {
      attrrt_command_discard(command);
      check(status);
    }
    check(attrrt_command_submit(command, nullptr));
  }

  template <class Name, class Body> [[clang::sycl_kernel_entry_point(Name)]] void kernel(Body body) {
    body(__attrcc_global_id(0));
  }

  const attrrt_device *device_;
  attrrt_queue *queue_;
  attrrt_space space_;
};

} // namespace tiny
