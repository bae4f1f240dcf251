// Arrays with known content, and ways to pass them through readers and writers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "formats/array_files.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {

std::vector<DType> all_dtypes();

/// Seeded random bits; 0 or 1 for booleans.
HostArray random_array(DType dtype, const Shape& shape, unsigned seed = 1);
/// uint16 elements that count up from `first`.
HostArray counting_array(const Shape& shape, int first = 0);
/// The elements of a box, picked one by one.
HostArray box_of(const HostArray& array, const Shape& offset, const Shape& shape);
/// The bytes of every `word`-byte number reversed.
std::string byte_swapped(std::string bytes, std::size_t word);

/// Reads into poisoned memory.
HostArray read_box(const formats::ArrayReader& reader, const Shape& offset, const Shape& shape);
HostArray read_all(const std::filesystem::path& path, const formats::ReadOptions& options = {});
/// Checks the whole array and seeded random boxes.
void expect_holds(const formats::ArrayReader& reader, const HostArray& expected);

/// Writes slabs of `items` along `axis` to `path`.
void write_slabs(const formats::WritePlan& plan, const std::filesystem::path& path, const HostArray& array,
                 int axis = 0, std::int64_t items = 3);
void write_array(const std::filesystem::path& path, const HostArray& array, int axis = 0);

/// The message of the failure to write `array` under a temporary name, on a disk with room for `bytes`.
std::string full_disk_error(const std::filesystem::path& path, const HostArray& array, std::size_t bytes);

/// The bytes of a file, or the names and bytes of a folder's files.
std::string content_of(const std::filesystem::path& path);

HostArray load_png(const std::filesystem::path& path);

}  // namespace kiln::test
