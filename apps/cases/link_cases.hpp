// Copies that load a link in a way that TransferCase's do not.
#pragma once

#include <vector>

#include "cases/case.hpp"
#include "runtime/memory/memory.hpp"

namespace xs::apps {

// A copy to the device and one from it at the same time, on two streams and pinned memory. The bytes of both count.
class TwoWayCase : public Case {
 public:
  TwoWayCase(Stream& stream, std::size_t bytes);

  void prefer(const Preference& /*preference*/) override {}
  void run() override;
  Check check() override;
  double time(int calls) override;

 private:
  void wait();

  std::vector<unsigned char> going_up_, coming_down_;
  OwnedMemory from_host_, to_host_, from_device_, to_device_;
  ScopedStream other_;  // after the arrays, so that it is waited for before they are freed
};

// A copy from the stream's device to another.
class PeerCase : public Case {
 public:
  PeerCase(Stream& stream, Device& peer, const std::string& name, std::size_t bytes);

  void prefer(const Preference& /*preference*/) override {}
  void run() override;
  Check check() override;

 private:
  std::vector<unsigned char> pattern_;
  OwnedMemory source_, target_;
  ScopedStream on_peer_;
};

}  // namespace xs::apps
