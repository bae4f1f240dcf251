#pragma once

#include <memory>
#include <mutex>

namespace kiln {

/// A value that is made on first use, by one thread. If that throws, the next use tries again.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.reset(new T(make()));
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<const T> value_;
};

}  // namespace kiln
