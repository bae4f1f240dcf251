#include "simulate/workspace.hpp"

#include <algorithm>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/host.hpp>

#include "kernels/simulate/phases.cuh"

namespace kiln::genetics::simulate {
namespace {

std::size_t part_bytes(const Workspace::Sizes& sizes, Part part) {
  const std::size_t columns = sizes.capacity;
  const std::size_t words = columns / sites_per_word;
  switch (part) {
    case Part::best_fitness:
      return 3 * sizes.cohorts * sizeof(std::int64_t);
    case Part::fitness:
      return 2 * sizes.individuals * sizeof(std::int64_t);
    case Part::pool:
      return sizes.individuals * sizeof(int);
    case Part::genetic_values:
    case Part::phenotypes:
      return sizes.individuals * sizeof(double);
    case Part::carried:
      return sizes.round * 2 * sizes.individuals * sizeof(int);
    case Part::boundaries:
      return sizes.chromosomes * sizeof(int);
    case Part::even_loci:
    case Part::odd_loci:
      return columns * sizeof(Locus);
    case Part::births:
      return sizes.round > 0 ? columns * sizeof(Birth) : 0;
    case Part::genetic:
      return columns * sizeof(std::int64_t);
    case Part::seen:
    case Part::survivors:
    case Part::inheritance:
      return words * 2 * sizeof(int);
    case Part::digits:
      return effect_digits * round_up(sizes.capacity, std::int64_t{digit_tile} * vector_columns);
    case Part::masks:
      return mask_count * words * sizeof(int);
    default:  // A number for each column; the guide has two more.
      return (columns + 2) * sizeof(int);
  }
}

/// Where a part begins in its replicate's share; for `Part::end`, the size of that share.
std::size_t part_offset(const Workspace::Sizes& sizes, Part part) {
  std::size_t offset = 0;
  for (int earlier = 0; earlier < static_cast<int>(part); ++earlier) {
    offset += round_up(part_bytes(sizes, static_cast<Part>(earlier)), part_alignment);
  }
  return offset;
}

std::size_t matrix_bytes(const Workspace::Sizes& sizes) {
  return 2 * sizes.individuals * (sizes.capacity / 8);
}

}  // namespace

Workspace::Sizes Workspace::Sizes::of(const Model& model, const Schedule& schedule) {
  return {model.demography.most_individuals(), model.demography.most_cohorts(),
          std::ssize(model.karyotype.names), schedule.round, schedule.capacity};
}

std::size_t Workspace::Sizes::bytes_per_replicate() const {
  return 2 * matrix_bytes(*this) + part_offset(*this, Part::end) + sizeof(Progress);
}

int Workspace::capacity_for(std::int64_t columns) {
  return vectors_for(static_cast<int>(std::clamp<std::int64_t>(columns, 1, most_columns))) * vector_columns;
}

Workspace::Workspace(Context& context, const Sizes& sizes, std::int64_t slots)
    : context_(context),
      sizes_(sizes),
      slots_(slots),
      progress_(context.allocate(slots * sizeof(Progress))),
      parts_(context.allocate(slots * part_offset(sizes, Part::end))),
      matrices_{context.allocate(slots * matrix_bytes(sizes)),
                context.allocate(slots * matrix_bytes(sizes))} {
  describe_arena();
}

void Workspace::reset(std::int64_t slots, int founder_sites) {
  used_slots_ = slots;
  Progress start{};
  start.columns[0] = founder_sites;
  const std::vector<Progress> all(slots, start);
  context_.upload(progress_.data(), all.data(), slots * sizeof(Progress));
  context_.fill(parts_.data(), 0, slots * part_offset(sizes_, Part::end));
}

std::vector<Progress> Workspace::progress() const {
  return context_.download<Progress>(progress_.data(), used_slots_);
}

void Workspace::grow(std::int64_t columns) {
  if (columns > most_columns) refuse("more than {} sites segregate", most_columns);
  Sizes larger = sizes_;
  larger.capacity = capacity_for(columns + columns / 4);
  const auto copy_each = [&](const Buffer& to, std::size_t to_offset, const Buffer& from,
                             std::size_t from_offset, std::size_t bytes) {
    for (std::int64_t slot = 0; slot < used_slots_; ++slot) {
      context_.copy(to.as<char>() + slot * (to.bytes() / slots_) + to_offset,
                    from.as<char>() + slot * (from.bytes() / slots_) + from_offset, bytes);
    }
  };
  // One array at a time, so that only one exists twice.
  try {
    Buffer parts = context_.allocate(slots_ * part_offset(larger, Part::end));
    context_.fill(parts.data(), 0, parts.bytes());
    copy_each(parts, 0, parts_, 0, part_offset(sizes_, Part::odd_loci));
    copy_each(parts, part_offset(larger, Part::odd_loci), parts_, part_offset(sizes_, Part::odd_loci),
              part_bytes(sizes_, Part::odd_loci));
    parts_ = std::move(parts);
    for (Buffer& matrix : matrices_) {
      Buffer grown = context_.allocate(slots_ * matrix_bytes(larger));
      copy_each(grown, 0, matrix, 0, matrix_bytes(sizes_));
      matrix = std::move(grown);
    }
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory) throw;
    throw Error(
        Status::out_of_memory,
        fmt::format(
            "the matrix outgrew its {} columns, and {} do not fit; set 'expected_sites' to plan for more: {}",
            sizes_.capacity, larger.capacity, error.what()));
  }
  sizes_ = larger;
  describe_arena();
}

bool Workspace::is_worth_saving(double seconds) const {
  constexpr double small_bytes = 64e6;
  constexpr double bytes_per_second = 20e6;
  // A save exists several times over on its way to the disk.
  static const double most_bytes = static_cast<double>(available_host_bytes()) / 8;
  const std::size_t bytes = (parts_.bytes() + matrices_[0].bytes()) / slots_ * used_slots_;
  return static_cast<double>(bytes) <= std::min(small_bytes + seconds * bytes_per_second, most_bytes);
}

std::array<Workspace::SavedPart, 3> Workspace::saved_parts(int matrix) const {
  const auto used = [&](const char* name, const Buffer& buffer) {
    return SavedPart{name, buffer.data(), buffer.bytes() / slots_ * used_slots_};
  };
  return {used("progress", progress_), used("parts", parts_), used("matrix", matrices_.at(matrix))};
}

void Workspace::save(State& state, int matrix) const {
  for (const auto& [name, data, bytes] : saved_parts(matrix)) save_memory(context_, state, name, data, bytes);
}

void Workspace::restore(const State& state, int matrix) {
  for (const auto& [name, data, bytes] : saved_parts(matrix))
    restore_memory(context_, state, name, data, bytes);
}

void Workspace::describe_arena() {
  arena_ = {progress_.as<Progress>(), parts_.as<char>(), matrices_[0].as<char>(),
            matrices_[1].as<char>(),  sizes_.capacity,   {}};
  for (int part = 0; part <= static_cast<int>(Part::end); ++part) {
    arena_.offsets[part] = part_offset(sizes_, static_cast<Part>(part)) / part_alignment;
  }
}

}  // namespace kiln::genetics::simulate
