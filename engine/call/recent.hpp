#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace kiln {

/// Keeps the things that were used last. Safe across threads.
template <class T>
class Recent {
 public:
  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  /// Null if it is not kept.
  std::shared_ptr<T> find(std::string_view key) {
    const std::lock_guard lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->second;
  }

  void keep(std::string key, std::shared_ptr<T> thing) {
    Entries dropped;  // Outlives the lock, since freeing a kernel waits for the device.
    const std::lock_guard lock(mutex_);
    if (index_.contains(key)) return;
    entries_.emplace_front(std::move(key), std::move(thing));
    index_.emplace(entries_.front().first, entries_.begin());
    if (entries_.size() <= capacity_) return;
    index_.erase(entries_.back().first);
    dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
  }

  void clear() {
    Entries dropped;
    const std::lock_guard lock(mutex_);
    index_.clear();
    dropped.swap(entries_);
  }

 private:
  using Entries = std::list<std::pair<std::string, std::shared_ptr<T>>>;

  std::size_t capacity_;
  std::mutex mutex_;
  Entries entries_;  // The latest first.
  std::unordered_map<std::string_view, typename Entries::iterator> index_;
};

}  // namespace kiln
