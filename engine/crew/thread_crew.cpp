#include "crew/thread_crew.hpp"

#include <exception>
#include <future>
#include <thread>

#include "crew/inbox.hpp"

namespace kiln {
namespace {

class ThreadCrew : public Crew {
 public:
  ThreadCrew(std::vector<Inbox>& inboxes, int member, std::string name)
      : inboxes_(inboxes), member_(member), name_(std::move(name)) {}

  [[nodiscard]] int size() const override { return static_cast<int>(inboxes_.size()); }
  [[nodiscard]] int member() const override { return member_; }
  [[nodiscard]] bool shares_memory() const override { return true; }
  [[nodiscard]] std::string name() const override { return name_; }

  void post(int to, const std::string& topic, std::string message) override {
    inboxes_[to].deliver(member_, topic, std::move(message));
  }

  std::optional<std::string> take(int from, const std::string& topic,
                                  std::chrono::milliseconds patience) override {
    return inboxes_[member_].take(from, topic, patience);
  }

 private:
  std::vector<Inbox>& inboxes_;
  int member_;
  std::string name_;
};

}  // namespace

void as_crew_of_threads(const std::vector<std::string>& names, const std::function<void(Crew&)>& work) {
  std::vector<Inbox> inboxes(names.size());
  std::vector<std::exception_ptr> errors(names.size());
  // No member begins until all have a thread, or it might wait for one that never comes.
  std::promise<void> assembling;
  const auto serve = [&, assembled = assembling.get_future().share()](int member) {
    try {
      assembled.get();
      ThreadCrew crew(inboxes, member, names[member]);
      work(crew);
    } catch (...) {
      errors[member] = std::current_exception();
    }
  };
  std::vector<std::jthread> others;
  try {
    for (int member = 1; member < std::ssize(names); ++member) others.emplace_back(serve, member);
    assembling.set_value();
  } catch (const std::exception&) {
    assembling.set_exception(std::current_exception());
  }
  serve(0);
  others.clear();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace kiln
