#include "pipeline/store.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "core/host_memory.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln {
namespace {

constexpr std::size_t offset_bytes = sizeof(std::int64_t);

// Calls visit(address in the slab, byte offset in the array, bytes) for each contiguous run of the slab, from
// several threads.
template <class Visit>
void for_each_byte_run(const Shape& whole, const ArrayView& slab, Visit visit) {
  const std::size_t element = size_of(slab.dtype);
  const std::vector<ArrayView> pieces = cut_into_pieces(slab, Shape(whole.size(), 1));
  parallel_for(pieces.size(), [&](std::size_t piece) {
    auto* next = pieces[piece].as<std::byte>();
    for_each_run(whole, pieces[piece], [&](std::int64_t first, std::int64_t count) {
      visit(std::exchange(next, next + count * element), first * element, count * element);
    });
  });
}

Buffer hold_on_host(std::size_t bytes) try { return allocate_on_host(bytes); } catch (const Error& error) {
  fail("{}; set KILN_RESLICE_MEMORY lower", error.what());
}

}  // namespace

Store::Store(const ArraySpec& spec) : Store(spec, hold_on_host(spec.bytes())) {}

Store::Store(const ArraySpec& spec, Buffer memory)
    : whole_(whole_view(memory.data(), spec.dtype, spec.shape())), memory_(std::move(memory)) {}

Store::Store(const ArraySpec& spec, std::unique_ptr<ScratchFile> file)
    : whole_(whole_view(nullptr, spec.dtype, spec.shape())), file_(std::move(file)) {}

void Store::write(const ArrayView& slab) {
  for_each_byte_run(whole_.shape, slab, [&](const std::byte* data, std::size_t offset, std::size_t bytes) {
    if (file_) return file_->write(offset, data, bytes);
    std::memcpy(memory_.as<std::byte>() + offset, data, bytes);
  });
}

void Store::read(const ArrayView& slab) const {
  for_each_byte_run(whole_.shape, slab, [&](std::byte* data, std::size_t offset, std::size_t bytes) {
    if (file_) return file_->read(offset, data, bytes);
    std::memcpy(data, memory_.as<std::byte>() + offset, bytes);
  });
}

void Store::flush() {
  if (file_) file_->flush();
}

RaggedStore::RaggedStore(const ArraySpec& spec, const std::filesystem::path& folder)
    : row_bytes_(spec.row_bytes()), data_(folder), offsets_(folder) {
  offsets_.write(0, &rows_, offset_bytes);
}

void RaggedStore::append(const RaggedView& lists) {
  std::vector<std::int64_t> ends(lists.offsets + 1, lists.offsets + lists.lists + 1);
  for (std::int64_t& end : ends) end += rows_;
  offsets_.write((lists_ + 1) * offset_bytes, ends.data(), ends.size() * offset_bytes);
  data_.write(rows_ * row_bytes_, lists.data, lists.rows * row_bytes_);
  lists_ += lists.lists;
  rows_ += lists.rows;
}

void RaggedStore::read(Range items, RaggedBuffer& to) const {
  const auto first_list_of = [&](std::int64_t item) {
    if (item >= end_) return lists_;
    return static_cast<std::int64_t>(static_cast<double>(item) / static_cast<double>(end_) *
                                     static_cast<double>(lists_));
  };
  const Range lists{first_list_of(items.begin), first_list_of(items.end)};
  std::vector<std::int64_t> offsets(lists.size() + 1);
  offsets_.read(lists.begin * offset_bytes, offsets.data(), offsets.size() * offset_bytes);
  const RaggedView& view = to.resize(lists.size(), offsets.back() - offsets[0]);
  std::ranges::transform(offsets, view.offsets, [&](std::int64_t offset) { return offset - offsets[0]; });
  data_.read(offsets[0] * row_bytes_, view.data, view.rows * row_bytes_);
}

}  // namespace kiln
