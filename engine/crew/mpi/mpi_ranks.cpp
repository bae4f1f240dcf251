// The module that holds all of Kiln's use of MPI.
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

#include "crew/inbox.hpp"
#include "crew/mpi/wire.hpp"
#include "crew/ranks.hpp"

namespace kiln::mpi {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto heartbeat = 1s;
constexpr const char* heartbeat_topic = "heartbeat";

[[noreturn]] void abort_job() {
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

/// One thread makes all MPI calls, so MPI_THREAD_FUNNELED is enough.
class MpiRanks final : public Ranks {
 public:
  explicit MpiRanks(std::chrono::seconds longest_silence) : longest_silence_(longest_silence) {
    std::promise<void> joining;
    const std::future<void> joined = joining.get_future();
    courier_ = std::jthread(&MpiRanks::serve, this, std::move(joining));
    joined.wait();
  }

  ~MpiRanks() override { order(Order::leave); }

  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int member() const override { return rank_; }
  [[nodiscard]] bool shares_memory() const override { return false; }
  [[nodiscard]] std::string name() const override {
    return fmt::format("rank {} on {}", rank_, host_.data());
  }

  void post(int to, const std::string& topic, std::string message) override {
    if (to == rank_) return inbox_.deliver(rank_, topic, std::move(message));
    const std::lock_guard lock(mutex_);
    outbox_.push_back({to, topic, std::move(message)});
    has_news_.notify_one();
  }

  std::optional<std::string> take(int from, const std::string& topic,
                                  std::chrono::milliseconds patience) override {
    return inbox_.take(from, topic, patience);
  }

  [[noreturn]] void abort() override {
    order(Order::abort);
    std::this_thread::sleep_for(10s);
    std::_Exit(EXIT_FAILURE);
  }

 private:
  enum class Order { none, leave, abort };

  void order(Order next) {
    const std::lock_guard lock(mutex_);
    order_ = next;
    has_news_.notify_one();
  }

  void serve(std::promise<void> joining) {
    int granted = 0;
    int length = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    // It is the default, but from MPI 4 on a launcher may set another.
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Get_processor_name(host_.data(), &length);
    if (granted < MPI_THREAD_FUNNELED) end_job("this MPI library allows no threads in a rank; use another");
    last_beat_ = last_event_ = Clock::now();
    joining.set_value();
    try {
      while (!is_leaving_ || !wire_.is_idle()) carry();
      MPI_Request barrier = MPI_REQUEST_NULL;
      MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
      for (int all_are_done = 0; all_are_done == 0 || !wire_.is_idle();) {
        carry();
        MPI_Test(&barrier, &all_are_done, MPI_STATUS_IGNORE);
      }
    } catch (const std::bad_alloc&) {
      end_job("out of host memory");
    }
    MPI_Finalize();
  }

  void carry() {
    std::vector<Letter> letters = wait_for_letters();
    const bool has_posted = !letters.empty();
    for (Letter& letter : letters) wire_.send(std::move(letter));
    letters.clear();
    if (wire_.advance(letters) || has_posted) last_event_ = Clock::now();
    for (Letter& letter : letters) {
      if (letter.peer == watched_rank()) silent_beats_ = 0;
      if (letter.topic != heartbeat_topic)
        inbox_.deliver(letter.peer, letter.topic, std::move(letter.message));
    }
    keep_watch();
  }

  // MPI can only be polled, and moves data only while it is. The pauses grow with the time since the last
  // event.
  std::vector<Letter> wait_for_letters() {
    const auto quiet = Clock::now() - last_event_;
    const auto pause = wire_.is_idle() ? std::min<Clock::duration>(quiet / 4, 2ms)
                                       : std::clamp<Clock::duration>((quiet - 1ms) / 64, 0ms, 2ms);
    std::unique_lock lock(mutex_);
    if (outbox_.empty() && pause > 0ms) has_news_.wait_for(lock, pause);
    if (order_ == Order::abort) abort_job();
    is_leaving_ = order_ == Order::leave;
    return std::exchange(outbox_, {});
  }

  [[nodiscard]] int watched_rank() const { return (rank_ + size_ - 1) % size_; }

  // Not every launcher ends a job whose rank has died, so each rank watches the one before it. Silence is
  // counted in this rank's own beats, which stand still while the whole job is suspended.
  void keep_watch() {
    if (size_ == 1 || Clock::now() - last_beat_ < heartbeat) return;
    last_beat_ = Clock::now();
    if (!is_leaving_) wire_.send({(rank_ + 1) % size_, heartbeat_topic, ""});
    if (++silent_beats_ * heartbeat > longest_silence_ + heartbeat)
      end_job(fmt::format("rank {} has been silent for {} s", watched_rank(), longest_silence_.count()));
  }

  [[noreturn]] void end_job(const std::string& cause) const {
    static_cast<void>(std::fputs(fmt::format("error: {}: {}\n", name(), cause).c_str(), stderr));
    abort_job();
  }

  std::chrono::seconds longest_silence_;
  int size_ = 0;
  int rank_ = 0;
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> host_{};
  Inbox inbox_;

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::vector<Letter> outbox_;
  Order order_ = Order::none;

  // The courier's own.
  Wire wire_;
  bool is_leaving_ = false;
  Clock::time_point last_event_;
  Clock::time_point last_beat_;
  int silent_beats_ = 0;

  std::jthread courier_;  // Last, so that it is joined before the rest is destroyed.
};

std::unique_ptr<Ranks> join(std::chrono::seconds longest_silence) {
  return std::make_unique<MpiRanks>(longest_silence);
}

std::string describe() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace
}  // namespace kiln::mpi

extern "C" [[gnu::visibility("default")]] const kiln::MpiModule kiln_mpi_module = {kiln::mpi::join,
                                                                                   kiln::mpi::describe};
