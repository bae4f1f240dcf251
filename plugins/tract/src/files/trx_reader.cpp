// TRX, as an archive or a folder: header.json, the points in positions.3.TYPE, and where each streamline
// starts in offsets.TYPE.
#include <algorithm>
#include <kiln/encoding.hpp>
#include <kiln/error.hpp>
#include <kiln/json.hpp>
#include <kiln/text.hpp>
#include <utility>

#include "files/bytes.hpp"
#include "files/records.hpp"
#include "files/tractogram.hpp"
#include "files/zip.hpp"

namespace kiln::tract {
namespace trx {
namespace {

using Members = std::map<std::string, FilePart>;

bool is_extra_data(std::string_view name) {
  return name.starts_with("dps/") || name.starts_with("dpv/") || name.starts_with("groups/");
}

/// Of a folder, only the members that are read are opened.
Members members_of(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) return zip::read_members(path);
  Members members;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name == "header.json" || name.starts_with("positions.") || name.starts_with("offsets.")) {
      members[name] = FilePart::from(std::make_shared<const formats::BinaryFile>(entry->path()), 0);
    } else if (std::error_code ignored; is_extra_data(name + '/') && !fs::is_empty(entry->path(), ignored)) {
      members[name + '/'] = {};
    }
  }
  if (error) refuse("cannot read {}: {}", path.string(), error.message());
  return members;
}

/// The numbers of a field, however its lists are nested.
void flatten(const Value& value, std::vector<double>& numbers) {
  if (!value.is_list()) return numbers.push_back(value.as_number());
  for (const Value& item : value.as_list()) flatten(item, numbers);
}

std::vector<double> field_of(const Value& header, std::string_view name, std::size_t size) {
  std::vector<double> numbers;
  if (const Value* field = find(header.as_map(), name)) flatten(*field, numbers);
  if (numbers.size() != size) refuse("{} has {} numbers, not {}", name, numbers.size(), size);
  return numbers;
}

std::int64_t count_in(double number) {
  if (!(number >= 0 && number < 1e15) || number != std::floor(number)) refuse("{} is not a count", number);
  return static_cast<std::int64_t>(number);
}

TractogramHeader parse_header(const Members& members, const std::string& file) {
  constexpr std::int64_t largest = 1 << 20;
  const auto found = members.find("header.json");
  if (found == members.end()) refuse("{} is not a TRX file: it has no header.json at its top", file);
  if (found->second.size > largest) refuse("{} is too large for a header", found->second.name);
  const auto size = static_cast<std::size_t>(found->second.size);
  const std::string text = decode_text({ByteStream(found->second).take(size), size}, found->second.name);
  Grid grid;
  TractogramHeader header;
  try {
    const Value json = from_json(text);
    std::ranges::transform(field_of(json, "DIMENSIONS", 3), grid.shape.begin(), count_in);
    std::ranges::copy(field_of(json, "VOXEL_TO_RASMM", 16), grid.to_world.rows.begin());
    header.streamlines = count_in(field_of(json, "NB_STREAMLINES", 1)[0]);
    header.most_points = count_in(field_of(json, "NB_VERTICES", 1)[0]);
  } catch (const Error& error) {
    refuse("{}: {}", found->second.name, error.what());
  }
  header.grid = checked_grid(grid, file);
  header.has_extra_data = std::ranges::any_of(members, is_extra_data, &Members::value_type::first);
  return header;
}

struct TypedMember {
  FilePart part;
  DType dtype = DType::float32;
};

/// An empty tractogram need not have the member.
TypedMember find_array(const Members& members, std::initializer_list<std::string_view> stems,
                       std::initializer_list<DType> dtypes, bool required, const std::string& file) {
  std::vector<TypedMember> found;
  std::vector<std::string> types;
  for (const DType dtype : dtypes) {
    types.emplace_back(name_of(dtype));
    for (const std::string_view stem : stems) {
      const auto member = members.find(fmt::format("{}.{}", stem, types.back()));
      if (member != members.end()) found.push_back({member->second, dtype});
    }
  }
  if (found.size() > 1) refuse("there are both {} and {}", found[0].part.name, found[1].part.name);
  if (!found.empty()) return found[0];
  if (required) refuse("{} has no {}.TYPE, with TYPE one of {}", file, *stems.begin(), join(types));
  return {};
}

class Reader : public TractogramReader {
 public:
  Reader(std::string name, const TractogramHeader& header, const TypedMember& positions,
         const TypedMember& offsets)
      : TractogramReader(std::move(name)),
        header_(header),
        type_{positions.dtype},
        offset_bytes_(static_cast<std::int64_t>(size_of(offsets.dtype))),
        unread_(header.streamlines.value_or(0)),
        positions_(positions.part),
        offsets_(offsets.part) {
    if (positions_.remaining() != header.most_points * type_.point_bytes()) {
      refuse("{} has {} bytes, which is not the size of the header's {} points", positions_.name(),
             positions_.remaining(), header.most_points);
    }
    // Early files leave out the last offset.
    if (offsets_.remaining() != (unread_ + 1) * offset_bytes_ &&
        offsets_.remaining() != unread_ * offset_bytes_) {
      refuse("{} has {} bytes, which does not fit the header's {} streamlines", offsets_.name(),
             offsets_.remaining(), unread_);
    }
    if (next_offset() != 0) refuse("{} does not start at 0", offsets_.name());
  }

  [[nodiscard]] TractogramHeader header() const override { return header_; }

 private:
  bool decode_next(std::vector<float>& coordinates) override {
    if (unread_ == 0) {
      if (start_ == header_.most_points) return false;
      refuse("{} ends at point {} of {}", offsets_.name(), start_, header_.most_points);
    }
    --unread_;
    const std::int64_t end = next_offset();
    if (end < start_ || end > header_.most_points) {
      refuse("{} goes from {} to {}; offsets must rise to {}", offsets_.name(), start_, end,
             header_.most_points);
    }
    check_point_count(end - start_, offsets_);
    read_points(positions_, type_, end - std::exchange(start_, end), coordinates);
    return true;
  }

  std::int64_t next_offset() {
    if (offsets_.remaining() == 0) return header_.most_points;
    const char* bytes = offsets_.take(offset_bytes_);
    return offset_bytes_ == 4 ? number_at<std::uint32_t>(bytes) : number_at<std::int64_t>(bytes);
  }

  TractogramHeader header_;
  CoordinateType type_;
  std::int64_t offset_bytes_;
  std::int64_t unread_;
  std::int64_t start_ = 0;
  ByteStream positions_;
  ByteStream offsets_;
};

}  // namespace
}  // namespace trx

std::unique_ptr<TractogramReader> open_trx(const std::filesystem::path& path) {
  using enum DType;
  const trx::Members members = trx::members_of(path);
  const TractogramHeader header = trx::parse_header(members, path.string());
  const bool required = header.most_points > 0 || header.streamlines > 0;
  return std::make_unique<trx::Reader>(
      path.string(), header,
      trx::find_array(members, {"positions.3"}, {float16, float32, float64}, required, path.string()),
      trx::find_array(members, {"offsets", "offsets.1"}, {uint32, uint64, int32, int64}, required,
                      path.string()));
}

}  // namespace kiln::tract
