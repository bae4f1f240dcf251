#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "core/system.hpp"
#include "kiln/parts.hpp"

namespace kiln {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{2} << 20;
/// One thread copies about 2 GB/s out of the page cache, and a GPU can take ten times that.
constexpr std::size_t most_threads = 16;

}  // namespace

ArrayView whole_view(void* data, DType dtype, const Shape& shape) {
  return {data, dtype, shape, Shape(shape.size(), 0)};
}

std::vector<ArrayView> cut_into_pieces(const ArrayView& part, const Shape& block) {
  if (part.elements() == 0) return {};
  if (part.shape.empty()) return {part};

  std::size_t axis = 0;
  auto item_bytes = static_cast<std::int64_t>(part.bytes()) / part.shape[0];
  while (item_bytes > piece_bytes && (block[axis] == 1 || part.shape[axis] == 1)) {
    item_bytes /= part.shape[++axis];
  }
  const std::int64_t step = round_up(ceil_div(piece_bytes, item_bytes), block[axis]);
  const Range range = part.range(static_cast<int>(axis));

  std::vector<ArrayView> pieces;
  ArrayView piece = part;
  std::fill_n(piece.shape.begin(), axis, 1);
  Shape index(axis, 0);
  do {
    for (std::size_t i = 0; i < axis; ++i) piece.offset[i] = part.offset[i] + index[i];
    for (std::int64_t begin = range.begin; begin < range.end; begin += piece.shape[axis]) {
      piece.offset[axis] = begin;
      piece.shape[axis] = std::min(begin - begin % block[axis] + step, range.end) - begin;
      pieces.push_back(piece);
      piece.data = piece.as<std::byte>() + piece.bytes();
    }
  } while (next_index(index, part.shape, axis));
  return pieces;
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  // Readers are built on readers; only the outermost starts threads.
  thread_local bool is_worker = false;
  if (count <= 1 || is_worker) {
    for (std::size_t i = 0; i < count; ++i) work(i);
    return;
  }

  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto serve = [&] {
    is_worker = true;
    try {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
    is_worker = false;
  };
  {
    static const std::size_t cores = usable_cores();
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min({count, cores, most_threads})) helpers.emplace_back(serve);
    serve();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kiln
