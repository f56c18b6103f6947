#include "tuning/protocol.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "support/json.hpp"

namespace xs::apps {

std::string encode(const Request& request) {
  const Target& t = request.target;
  // A path is bytes, which need not be text.
  const std::vector<char> path(t.stack_file.begin(), t.stack_file.end());
  return json_text(Json::array({request.kind, t.family, t.type, t.problem, t.forced_variant, path, t.size,
                                t.c_run_length, request.parameters, request.hopeless_seconds}));
}

Request decode_request(const std::string& line) {
  const Json field = Json::parse(line);
  const auto path = field.at(5).get<std::vector<char>>();
  return {field.at(0),
          {field.at(1), field.at(2), field.at(3), field.at(4), {path.begin(), path.end()}, field.at(6), field.at(7)},
          field.at(8).get<Parameters>(),
          field.at(9)};
}

std::string encode(const Reply& reply) {
  return json_text(Json::array(
      {reply.status, reply.message, reply.seconds, reply.error, reply.load.size, reply.load.flops, reply.load.bytes}));
}

Reply decode_reply(const std::string& line) {
  const Json field = Json::parse(line);
  return {field.at(0), field.at(1), field.at(2), field.at(3), {field.at(4), field.at(5), field.at(6)}};
}

bool send_line(int socket, const std::string& line) {
  const std::string whole = line + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t sent = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

bool receive_some(int socket, std::string& buffer) {
  std::array<char, 4096> chunk{};
  const ssize_t count = ::recv(socket, chunk.data(), chunk.size(), 0);
  if (count > 0) buffer.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

}  // namespace xs::apps
