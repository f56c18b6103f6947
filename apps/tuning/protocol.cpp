#include "tuning/protocol.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <nlohmann/json.hpp>

namespace xs::apps {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, family, type, problem, forced_variant, size, c_run_length)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, kind, target, parameters, hopeless_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, size, flops, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, status, message, seconds, error, work)

// A path need not be UTF-8, so it travels as a list of bytes.
std::string encode(const Request& request) {
  json message = request;
  message["stack_file"] = std::vector<char>(request.target.stack_file.begin(), request.target.stack_file.end());
  return message.dump();
}

Request decode_request(const std::string& line) {
  const json message = json::parse(line);
  auto request = message.get<Request>();
  for (const char byte : message.at("stack_file").get<std::vector<char>>()) request.target.stack_file += byte;
  return request;
}

std::string encode(const Reply& reply) { return json(reply).dump(-1, ' ', false, json::error_handler_t::replace); }

Reply decode_reply(const std::string& line) { return json::parse(line); }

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
