// MPI's results go unchecked: any error ends the job, with MPI's message.
#include "crew/mpi/wire.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace kiln::mpi {
namespace {

constexpr int envelope_tag = 1;
constexpr int piece_tag = 2;

// MPI counts in 32 bits, so a message travels in pieces.
template <class Start>
void start_pieces(Start start, Letter& letter, std::deque<MPI_Request>& requests) {
  constexpr std::size_t piece_bytes = std::size_t{8} << 20;
  for (std::size_t begin = 0; begin < letter.message.size(); begin += piece_bytes) {
    const auto bytes = static_cast<int>(std::min(piece_bytes, letter.message.size() - begin));
    start(&letter.message[begin], bytes, MPI_BYTE, letter.peer, piece_tag, MPI_COMM_WORLD,
          &requests.emplace_back());
  }
}

bool is_complete(MPI_Request& request) {
  int flag = 0;
  MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  return flag != 0;
}

}  // namespace

void Wire::send(Letter letter) {
  const int peer = letter.peer;
  const std::uint64_t length = letter.message.size();
  Transfer& transfer = outgoing_[peer].emplace_back(Transfer{std::move(letter)});
  transfer.envelope.assign(reinterpret_cast<const char*>(&length), sizeof length)
      .append(transfer.letter.topic);
  // Synchronous, so that a rank whose wire is idle leaves nothing under way.
  MPI_Issend(transfer.envelope.data(), static_cast<int>(transfer.envelope.size()), MPI_BYTE, peer,
             envelope_tag, MPI_COMM_WORLD, &transfer.requests.emplace_back());
  start_pieces(MPI_Isend, transfer.letter, transfer.requests);
}

bool Wire::advance(std::vector<Letter>& arrived) {
  std::vector<Letter> sent;
  const bool has_opened = open_envelopes();
  const bool has_sent = complete(outgoing_, sent);
  return complete(incoming_, arrived) || has_sent || has_opened;
}

bool Wire::open_envelopes() {
  for (bool has_opened = false;; has_opened = true) {
    int is_waiting = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, envelope_tag, MPI_COMM_WORLD, &is_waiting, &status);
    if (is_waiting == 0) return has_opened;
    const int peer = status.MPI_SOURCE;
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    std::string envelope(bytes, '\0');
    MPI_Recv(envelope.data(), bytes, MPI_BYTE, peer, envelope_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::uint64_t length = 0;
    std::memcpy(&length, envelope.data(), sizeof length);
    Transfer& transfer = incoming_[peer].emplace_back(
        Transfer{{peer, envelope.substr(sizeof length), std::string(length, '\0')}});
    start_pieces(MPI_Irecv, transfer.letter, transfer.requests);
  }
}

bool Wire::complete(Queues& queues, std::vector<Letter>& completed) {
  bool has_advanced = false;
  for (auto& [peer, queue] : queues) {
    while (!queue.empty() &&
           (queue.front().requests.empty() || is_complete(queue.front().requests.front()))) {
      has_advanced = true;
      if (queue.front().requests.empty()) {
        completed.push_back(std::move(queue.front().letter));
        queue.pop_front();
      } else {
        queue.front().requests.pop_front();
      }
    }
  }
  std::erase_if(queues, [](const auto& entry) { return entry.second.empty(); });
  return has_advanced;
}

}  // namespace kiln::mpi
