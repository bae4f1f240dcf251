#include "formats/text_lines.hpp"

#include <algorithm>
#include <utility>

#include "kiln/encoding.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace text_lines {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 16;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  if (text.find(from) == std::string::npos) return;
  std::string result;
  std::string_view rest = text;
  for (std::size_t at = 0; (at = rest.find(from)) != std::string_view::npos;
       rest.remove_prefix(at + from.size())) {
    result.append(rest.substr(0, at)).append(to);
  }
  text = std::move(result.append(rest));
}

/// The size of a CR, or of the first half of a UTF-16 pair, that ends the piece; else 0.
std::size_t unfinished_bytes(std::string_view piece, std::string_view mark) {
  if (mark.size() != 2) return piece.ends_with('\r') ? 1 : 0;
  const bool is_big_endian = mark[0] == '\xfe';
  const auto high = static_cast<unsigned char>(piece[piece.size() - (is_big_endian ? 2 : 1)]);
  const char low = piece[piece.size() - (is_big_endian ? 1 : 2)];
  return (high == 0 && low == '\r') || (high & 0xfc) == 0xd8 ? 2 : 0;
}

std::int64_t count_of(std::string_view text, char wanted) {
  std::int64_t count = 0;
  for (std::size_t at = 0; (at = text.find(wanted, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

}  // namespace
}  // namespace text_lines

bool TextLines::refill() {
  using text_lines::piece_bytes;
  piece_.resize(piece_bytes);
  const std::size_t held = held_.copy(piece_.data(), held_.size());
  piece_.resize(held + file_.read(piece_.data() + held, piece_bytes - held));
  if (piece_.empty()) return false;

  const bool is_first = mark_.empty();
  if (is_first) {
    const bool is_utf16 = piece_.starts_with("\xff\xfe") || piece_.starts_with("\xfe\xff");
    mark_ = is_utf16 ? piece_.substr(0, 2) : "\ufeff";
  }
  const std::size_t unfinished =
      piece_.size() == piece_bytes ? text_lines::unfinished_bytes(piece_, mark_) : 0;
  held_ = piece_.substr(piece_.size() - unfinished);
  piece_.resize(piece_.size() - unfinished);

  // Most pieces are clean already, and searching is much faster than decoding.
  const auto has = [&](char c) { return piece_.find(c) != std::string::npos; };
  if (mark_.size() == 2 || has('\r') || has('\0'))
    piece_ = decode_text(is_first ? piece_ : mark_ + piece_, name());
  unread_ = piece_;
  return true;
}

bool TextLines::next(std::string& line) {
  line.clear();
  bool is_ended = false;
  while (!is_ended && (!unread_.empty() || refill())) {
    const std::size_t end = std::min(unread_.find('\n'), unread_.size());
    if (line.size() + end > most_line_bytes) {
      refuse("{}:{}: this line is longer than the limit of {}", name(), number_ + 1,
             format_bytes(most_line_bytes));
    }
    line.append(unread_.substr(0, end));
    is_ended = end < unread_.size();
    unread_.remove_prefix(end + (is_ended ? 1 : 0));
  }
  if (!is_ended && line.empty()) return false;
  // Files that were joined have byte order marks inside.
  for (const auto& [from, to] : {std::pair("\ufeff", ""), {"\u00a0", " "}, {"\u2212", "-"}}) {
    text_lines::replace_all(line, from, to);
  }
  ++number_;
  has_line_end_ = is_ended;
  return true;
}

std::string TextLines::place() const { return fmt::format("{}:{}", name(), number_); }

std::size_t check_text_size(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = std::size_t{2} << 30;
  constexpr std::int64_t most_lines = 100'000'000;
  GzipReader file(path);
  std::size_t bytes = 0;
  std::int64_t lines = 0;
  for (std::string piece(text_lines::piece_bytes, '\0'); !piece.empty();) {
    piece.resize(file.read(piece.data(), piece.size()));
    bytes += piece.size();
    lines += std::max(text_lines::count_of(piece, '\n'), text_lines::count_of(piece, '\r'));
    if (bytes > most_bytes)
      refuse("{} holds more text than the limit of {}", file.name(), format_bytes(most_bytes));
    if (lines > most_lines) refuse("{} has more lines than the limit of {}", file.name(), most_lines);
  }
  return bytes;
}

std::string read_text(const std::filesystem::path& path) {
  std::string text;
  text.reserve(check_text_size(path) + 1);
  TextLines lines(path);
  for (std::string line; lines.next(line);) text.append(line).push_back('\n');
  return text;
}

}  // namespace kiln::formats
