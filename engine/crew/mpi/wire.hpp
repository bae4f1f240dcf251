#pragma once

#include <mpi.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

namespace kiln::mpi {

struct Letter {
  int peer;  ///< The rank that it goes to, or came from.
  std::string topic;
  std::string message;
};

/// Carries letters of any size between ranks, in order for each pair. No call waits for another rank.
class Wire {
 public:
  void send(Letter letter);
  /// Moves the transfers on, and appends the letters that have arrived whole. Says whether anything happened.
  bool advance(std::vector<Letter>& arrived);
  /// Whether all that was sent has been taken, and nothing has arrived in part.
  [[nodiscard]] bool is_idle() const { return outgoing_.empty() && incoming_.empty(); }

 private:
  struct Transfer {
    Letter letter;
    std::string envelope = {};              ///< The message's length, then the topic.
    std::deque<MPI_Request> requests = {};  ///< Those still open.
  };
  /// By peer; none is empty. A deque never moves its elements, whose buffers MPI holds.
  using Queues = std::map<int, std::deque<Transfer>>;

  bool open_envelopes();
  static bool complete(Queues& queues, std::vector<Letter>& completed);

  Queues outgoing_;
  Queues incoming_;
};

}  // namespace kiln::mpi
