#include "formats/canvas.hpp"

#include <algorithm>
#include <cmath>

#include "formats/png.hpp"

namespace kiln::formats {
namespace {

/// The letters from the space to the tilde. Each is its rows from the top, and each row five dots, written as
/// a digit in base 32. A font in the program makes plots the same on a host that has none.
constexpr std::array<std::string_view, 95> glyphs = {
    "0",         "4444404", "aa",        "aavavaa",   "4fke5u4", "op248j3", "cik8lid", "44",      "2488842",
    "8422248",   "04lel4",  "044v44",    "00000cc48", "000v",    "00000cc", "11248gg", "ehjlphe", "4c4444e",
    "eh1248v",   "eh161he", "26aiv22",   "vgu11he",   "68guhhe", "v124888", "ehhehhe", "ehhf12c", "0cc0cc",
    "0cc0c48",   "248g842", "00v0v",     "8421248",   "eh12404", "ehnlnge", "ehhvhhh", "uhhuhhu", "ehggghe",
    "sihhhis",   "vgguggv", "vgguggg",   "ehgnhhf",   "hhhvhhh", "e44444e", "72222ic", "hikokih", "ggggggv",
    "hrllhhh",   "hhpljhh", "ehhhhhe",   "uhhuggg",   "ehhhlid", "uhhukih", "fgge11u", "v444444", "hhhhhhe",
    "hhhhha4",   "hhhllla", "hha4ahh",   "hha4444",   "v1248gv", "e88888e", "gg84211", "e22222e", "4ah",
    "0000000v",  "84",      "00e1fhf",   "gguhhhu",   "00egghe", "11fhhhf", "00ehvge", "698s888", "00fhhhf1e",
    "gguhhhh",   "40c444e", "2062222ic", "ggikoki",   "c44444e", "00qllll", "00uhhhh", "00ehhhe", "00uhhhugg",
    "00fhhhf11", "00mpggg", "00fge1u",   "88s8896",   "00hhhhf", "00hhha4", "00hhlla", "00ha4ah", "00hhhhf1e",
    "00v248v",   "2448442", "4444444",   "8442448",   "008l2"};
constexpr int glyph_dots = 5;
constexpr int dot_pixels = 2;

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), samples_(sizeof(Colour) * width * height, 255) {}

void Canvas::line(double from_x, double from_y, double to_x, double to_y, double thickness,
                  const Colour& colour) {
  const double reach = thickness / 2 + 0.5;
  const double run = to_x - from_x;
  const double rise = to_y - from_y;
  const double squared_length = run * run + rise * rise;
  const auto first = [&](double a, double b) { return static_cast<int>(std::ceil(std::min(a, b) - reach)); };
  for (int y = first(from_y, to_y); y <= std::max(from_y, to_y) + reach; ++y) {
    for (int x = first(from_x, to_x); x <= std::max(from_x, to_x) + reach; ++x) {
      const double projection = (x - from_x) * run + (y - from_y) * rise;
      const double along = squared_length > 0 ? std::clamp(projection / squared_length, 0.0, 1.0) : 0;
      const double cover = reach - std::hypot(x - from_x - along * run, y - from_y - along * rise);
      if (cover > 0) blend(x, y, colour, std::min(cover, 1.0));
    }
  }
}

void Canvas::text(int x, int y, std::string_view letters, const Colour& colour, bool is_turned) {
  int start = 0;
  for (const char letter : letters) {
    const std::string_view rows = glyphs[(letter >= ' ' && letter <= '~' ? letter : '?') - ' '];
    for (int down = 0; down < dot_pixels * std::ssize(rows); ++down) {
      const char digit = rows[down / dot_pixels];
      const int dots = digit <= '9' ? digit - '0' : digit - 'a' + 10;
      for (int along = 0; along < dot_pixels * glyph_dots; ++along) {
        if ((dots >> (glyph_dots - 1 - along / dot_pixels) & 1) == 0) continue;
        blend(is_turned ? x + down : x + start + along, is_turned ? y - start - along : y + down, colour, 1);
      }
    }
    start += letter_width;
  }
}

void Canvas::write_png(const Destination& destination) const {
  formats::write_png(destination, width_, height_, samples_);
}

void Canvas::blend(int x, int y, const Colour& colour, double share) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  std::uint8_t* pixel = &samples_[(static_cast<std::size_t>(y) * width_ + x) * colour.size()];
  for (std::size_t i = 0; i < colour.size(); ++i) {
    pixel[i] = static_cast<std::uint8_t>(std::lround(pixel[i] + share * (colour[i] - pixel[i])));
  }
}

}  // namespace kiln::formats
