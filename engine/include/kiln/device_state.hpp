// Device memory on its way into and out of a saved state. Each function waits for the device, and those that
// read throw if the entry does not have exactly `bytes`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "kiln/task.hpp"

namespace kiln {

void save_memory(Context& context, State& state, std::string_view name, const void* device,
                 std::size_t bytes);

/// Replaces the device's memory with what was saved.
void restore_memory(Context& context, const State& state, std::string_view name, void* device,
                    std::size_t bytes);

/// Combines each word on the device with the one that another task saved, as `Task::restore` must for totals.
template <class Word, class Combine = std::plus<Word>>
void merge_memory(Context& context, const State& state, std::string_view name, void* device,
                  std::size_t bytes, Combine combine = {}) {
  if (state.bytes(name, bytes).empty()) return;
  const std::vector<Word> saved = state.get_vector<Word>(name);
  std::vector<Word> words = context.download<Word>(device, std::ssize(saved));
  std::ranges::transform(words, saved, words.begin(), combine);
  context.upload(device, words.data(), bytes);
}

}  // namespace kiln
