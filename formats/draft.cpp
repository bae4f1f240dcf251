#include "formats/draft.hpp"

#include <utility>

namespace kiln::formats {
namespace {

class DraftWriter : public ArrayWriter {
 public:
  DraftWriter(Destination destination, Draft draft, Opening opening)
      : destination_(std::move(destination)), draft_(std::move(draft)) {
    if (opening == Opening::create || !is_encoded()) writer_ = draft_.open(destination_, opening);
  }

  void write(const ArrayView& part) override {
    if (writer_) writer_->write(part);
  }

  void flush() override {
    if (writer_) writer_->flush();
  }

  void close() override {
    if (!writer_) return;
    writer_->close();
    BinaryFile file(destination_);
    file.resize(draft_.encode(file, destination_));
    file.close();
  }

 private:
  /// A run may have stopped between `close` and its end.
  [[nodiscard]] bool is_encoded() const {
    require_staged(destination_);
    return BinaryFile(destination_).size() <= draft_.offset;
  }

  Destination destination_;
  Draft draft_;
  std::unique_ptr<ArrayWriter> writer_;  ///< Null if nothing is left to do.
};

}  // namespace

WritePlan plan_with_draft(const std::filesystem::path& path, std::vector<int> stream_axes, Draft draft) {
  return {std::move(stream_axes), [path, draft = std::move(draft)](const auto& staged, Opening opening) {
            return std::make_unique<DraftWriter>(Destination{staged, path}, draft, opening);
          }};
}

}  // namespace kiln::formats
