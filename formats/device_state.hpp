// Device memory on its way into and out of a task's saved state.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/task.hpp"

namespace kiln::formats {

/// For `State::put_bytes`. Waits for the device.
inline std::string download_bytes(Context& context, const void* device, std::size_t bytes) {
  std::string content(bytes, '\0');
  if (bytes > 0) context.download(content.data(), device, bytes);
  return content;
}

inline void upload_bytes(Context& context, void* device, std::string_view content) {
  if (!content.empty()) context.upload(device, content.data(), content.size());
}

/// Combines each word on the device with the one that another task saved.
template <class Word, class Combine = std::plus<Word>>
void merge_words(Context& context, void* device, const std::vector<Word>& saved, Combine combine = {}) {
  if (saved.empty()) return;
  std::vector<Word> words(saved.size());
  context.download(words.data(), device, words.size() * sizeof(Word));
  std::ranges::transform(words, saved, words.begin(), combine);
  context.upload(device, words.data(), words.size() * sizeof(Word));
}

}  // namespace kiln::formats
