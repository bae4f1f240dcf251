#include "formats/tiff/handle.hpp"

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <system_error>

#include "kiln/error.hpp"

namespace kiln::formats::tiff {
namespace {

int keep_error(TIFF* /*tiff*/, void* error, const char* /*module*/, const char* format, va_list arguments) {
  const int cause = errno;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  // The library does not say why a write failed.
  const bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  *static_cast<std::string*>(error) = is_full ? std::generic_category().message(cause) : text.data();
  return 1;
}

/// Nearly all are about private tags.
int ignore_warning(TIFF* /*tiff*/, void* /*unused*/, const char* /*module*/, const char* /*format*/,
                   va_list /*arguments*/) {
  return 1;
}

}  // namespace

std::uint16_t sample_format(DType dtype) {
  if (is_complex(dtype)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (is_floating(dtype)) return SAMPLEFORMAT_IEEEFP;
  return name_of(dtype).starts_with("int") ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

Handle::Handle(const std::filesystem::path& path) : file_(path), is_writing_(false) {
  // Without a memory map, which a shrinking file turns into a crash, and with the strips as they are stored.
  open("rmc");
}

Handle::Handle(const Destination& destination, bool is_big) : file_(destination), is_writing_(true) {
  open(is_big ? "w8" : "w");
}

void Handle::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_warning, nullptr);
  errno = 0;
  tiff_.reset(TIFFFdOpenExt(file_.descriptor(), file_.name().c_str(), mode, options.get()));
  check(tiff_ != nullptr);
}

void Handle::check(bool succeeded) const {
  if (succeeded) return;
  if (is_writing_) fail("cannot write {}: {}", file_.name(), error_);
  refuse("cannot read {} as TIFF: {}", file_.name(), error_);
}

void Handle::close() {
  check(TIFFFlush(get()) == 1);
  tiff_.reset();
  file_.close();
}

}  // namespace kiln::formats::tiff
