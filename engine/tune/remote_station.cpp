#include "tune/remote_station.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <span>
#include <thread>

#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

// Two lines, so that a member compiles while it measures. Each request has one reply, on the same line.
constexpr const char* compiler_line = "tune.compiler";
constexpr const char* device_line = "tune.device";

constexpr std::size_t sample_piece_bytes = std::size_t{16} << 20;
constexpr std::chrono::milliseconds between_looks(50);

// Text is attached, since JSON would change a path that is not UTF-8. A macro's value may be a path too.
std::string pack_request(const CompileRequest& request) {
  std::vector<std::string> fields = {request.name,     request.source,    request.root,
                                     request.entry,    request.macro_set, request.target.to_string(),
                                     request.generated};
  for (const auto& [name, value] : request.macros) {
    if (value.is_string()) fields.push_back(value.as_string());
  }
  return Message{"request", request.macros, std::move(fields)}.pack();
}

CompileRequest unpack_request(std::string_view bytes) {
  const Message message = Message::unpack(bytes);
  std::size_t used = 0;
  const auto next = [&] { return message.attachments.at(used++); };
  CompileRequest request{
      next(), next(), next(), next(), message.body.as_map(), next(), Target::parse(next()).value(), next()};
  for (auto& [name, value] : request.macros) {
    if (value.is_string()) value = next();
  }
  return request;
}

Message compile_message(const std::vector<CompileRequest>& requests) {
  Message message{"compile"};
  std::ranges::transform(requests, std::back_inserter(message.attachments), pack_request);
  return message;
}

std::vector<CompileRequest> requests_in(const Message& message) {
  std::vector<CompileRequest> requests;
  std::ranges::transform(message.attachments, std::back_inserter(requests), unpack_request);
  return requests;
}

Message compiled_message(const std::vector<Compiled>& results) {
  Message message{"done"};
  for (const auto& [binary, failure] : results) {
    const Binary content = binary ? *binary : Binary{};
    message.attachments.insert(message.attachments.end(),
                               {failure, content.ptx, content.cubin, content.host_code});
  }
  return message;
}

std::vector<Compiled> results_in(const Message& message) {
  std::vector<Compiled> results;
  for (std::span parts(message.attachments); !parts.empty(); parts = parts.subspan(4)) {
    const auto binary = std::make_shared<const Binary>(Binary{parts[1], parts[2], parts[3]});
    results.push_back({parts[0].empty() ? binary : nullptr, parts[0]});
  }
  return results;
}

class RemoteStation final : public Station {
 public:
  RemoteStation(Engine& engine, Crew& crew, int member, Identity identity)
      : engine_(engine), crew_(crew), member_(member), identity_(std::move(identity)) {}

  ~RemoteStation() override {
    for (const char* line : {compiler_line, device_line}) crew_.post(member_, line, "");
  }

  [[nodiscard]] const Identity& identity() const override { return identity_; }

  std::vector<Compiled> compile(const std::vector<CompileRequest>& requests) override {
    return results_in(ask(compiler_line, compile_message(requests)));
  }

  void take_step(WorkerSetup setup, const Descriptor& sample, double timeout_seconds) override {
    ask(device_line, {"begin", timeout_seconds});
    for (off_t sent = 0;;) {
      std::string piece(sample_piece_bytes, '\0');
      const ssize_t count = pread(sample.number(), piece.data(), piece.size(), sent);
      if (count < 0) fail("cannot read the sample: {}", system_message(errno));
      if (count == 0) break;
      piece.resize(count);
      ask(device_line, {"sample", {}, {std::move(piece)}});
      sent += count;
    }
    ask(device_line, setup.to_message());
  }

  void drop_step() override { ask(device_line, {"drop"}); }
  Measurement set_reference(const Runnable& reference) override { return measure("reference", reference); }
  Measurement check(const Runnable& variant) override { return measure("check", variant); }
  Measurement time(const Runnable& variant) override { return measure("time", variant); }
  void rest() override { ask(device_line, {"rest"}); }

 private:
  Measurement measure(const std::string& kind, const Runnable& runnable) {
    return Measurement::from_value(ask(device_line, runnable.to_message(kind)).body);
  }

  Message ask(const char* line, const Message& request) {
    crew_.post(member_, line, request.pack());
    std::optional<std::string> letter;
    while (!letter) {
      engine_.throw_if_interrupted();
      letter = crew_.take(member_, line, between_looks);
    }
    Message reply = Message::unpack(*letter);
    if (reply.kind != "failed") return reply;
    throw Error(static_cast<Status>(reply.body.as_int()), identity_.name + ": " + reply.attachments.at(0));
  }

  Engine& engine_;
  Crew& crew_;
  int member_;
  Identity identity_;
};

class StationServer {
 public:
  StationServer(Crew& crew, Station& station) : crew_(crew), station_(station) {}

  /// Until the lead sends an empty letter.
  void serve(const char* line) {
    while (true) {
      const auto letter = crew_.take(0, line, std::chrono::seconds(1));
      if (!letter) continue;
      if (letter->empty()) return;
      crew_.post(0, line, reply_to(*letter).pack());
    }
  }

 private:
  Message reply_to(const std::string& letter) try {
    return carry_out(Message::unpack(letter));
  } catch (const Error& error) {
    return {"failed", static_cast<int>(error.status()), {error.what()}};
  } catch (const std::exception& error) {
    return {"failed", static_cast<int>(Status::failure), {error.what()}};
  }

  Message carry_out(const Message& request) {
    const std::string& kind = request.kind;
    if (kind == "compile") return compiled_message(station_.compile(requests_in(request)));
    if (kind == "reference")
      return {"done", station_.set_reference(Runnable::from_message(request)).to_value()};
    if (kind == "check") return {"done", station_.check(Runnable::from_message(request)).to_value()};
    if (kind == "time") return {"done", station_.time(Runnable::from_message(request)).to_value()};
    if (kind == "begin") begin_step(request.body.as_number());
    if (kind == "sample") append_to_sample(request.attachments.at(0));
    if (kind == "setup")
      station_.take_step(WorkerSetup::from_message(request), std::exchange(sample_, Descriptor()),
                         timeout_seconds_);
    if (kind == "rest") station_.rest();
    if (kind == "drop") station_.drop_step();
    return {"done"};
  }

  void begin_step(double timeout_seconds) {
    timeout_seconds_ = timeout_seconds;
    sample_ = Descriptor(memfd_create("kiln-sample", MFD_CLOEXEC));
    if (sample_.number() < 0) fail("cannot make a file in memory: {}", system_message(errno));
  }

  void append_to_sample(std::string_view piece) {
    while (!piece.empty()) {
      const ssize_t count = write(sample_.number(), piece.data(), piece.size());
      if (count < 0) fail("cannot keep the sample in memory: {}; lower --memory", system_message(errno));
      piece.remove_prefix(count);
    }
  }

  Crew& crew_;
  Station& station_;
  Descriptor sample_;
  double timeout_seconds_ = 0;
};

}  // namespace

void pool_stations(Engine& engine, Crew& crew, std::unique_ptr<Station> own,
                   const std::function<void(Stations&)>& work) {
  const auto& [name, product, hardware] = own->identity();
  const std::vector<std::string> identities =
      all_gather(crew, Message{"identity", {}, {name, product, hardware}}.pack());
  if (!crew.leads()) {
    StationServer server(crew, *own);
    const std::jthread compiler([&] { server.serve(compiler_line); });
    return server.serve(device_line);
  }
  Stations stations;
  stations.push_back(std::move(own));
  for (int member = 1; member < crew.size(); ++member) {
    const auto parts = Message::unpack(identities[member]).attachments;
    stations.push_back(std::make_unique<RemoteStation>(engine, crew, member,
                                                       Station::Identity{parts[0], parts[1], parts[2]}));
  }
  work(stations);
}

}  // namespace kiln::tune
