#include "formats/pieces.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <thread>

namespace kiln::formats {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{2} << 20;
/// One thread copies about 2 GB/s out of the page cache, and a GPU can take ten times that.
constexpr std::size_t most_threads = 16;

/// Steps the first `axes` entries of `index` through `shape` in C order. False after the last.
bool advance(Shape& index, const Shape& shape, std::size_t axes) {
  while (axes-- > 0) {
    if (++index[axes] < shape[axes]) return true;
    index[axes] = 0;
  }
  return false;
}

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
  } while (advance(index, part.shape, axis));
  return pieces;
}

void for_each_run(const Shape& whole, const ArrayView& part,
                  const std::function<void(std::int64_t, std::int64_t)>& visit) {
  if (part.elements() == 0) return;
  std::size_t outer_axes = whole.size();
  std::int64_t count = 1;
  while (outer_axes > 0) {
    count *= part.shape[--outer_axes];
    if (part.shape[outer_axes] != whole[outer_axes]) break;
  }
  Shape index(whole.size(), 0);
  do {
    std::int64_t first = 0;
    for (std::size_t i = 0; i < whole.size(); ++i) first = first * whole[i] + part.offset[i] + index[i];
    visit(first, count);
  } while (advance(index, part.shape, outer_axes));
}

void copy_overlap(const ArrayView& from, const ArrayView& to) {
  const std::size_t rank = from.shape.size();
  Shape begin(rank);
  Shape sizes(rank);
  for (std::size_t i = 0; i < rank; ++i) {
    begin[i] = std::max(from.offset[i], to.offset[i]);
    sizes[i] = std::min(from.offset[i] + from.shape[i], to.offset[i] + to.shape[i]) - begin[i];
    if (sizes[i] <= 0) return;
  }
  const std::size_t element = size_of(from.dtype);
  Shape index(rank, 0);
  const auto row_in = [&](const ArrayView& view) {
    std::int64_t first = 0;
    for (std::size_t i = 0; i < rank; ++i)
      first = first * view.shape[i] + begin[i] + index[i] - view.offset[i];
    return view.as<std::byte>() + first * element;
  };
  do {
    std::memcpy(row_in(to), row_in(from), sizes.back() * element);
  } while (advance(index, sizes, rank - 1));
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
    static const std::size_t cores = std::thread::hardware_concurrency();
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min({count, cores, most_threads})) helpers.emplace_back(serve);
    serve();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kiln::formats
