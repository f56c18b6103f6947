#include "runtime/profile/trace.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/batch_job.hpp"
#include "runtime/fork.hpp"
#include "runtime/profile/trace_file.hpp"
#include "runtime/settings.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/json.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

// The format knows only processes and threads. A device is a process and a stream is a thread, with numbers above any
// of Linux's.
constexpr int kFirstOwnId = 1 << 22, kTracksOfDevice = 1 << 20;

struct Slice {
  const Usage *usage, *command;
  int track;
  std::int64_t start, end;
  std::size_t amount;  // a command's bytes, or the number of calls
};

struct Buffer {
  std::mutex mutex;
  std::vector<Slice> slices;
};

struct StreamTrack {
  std::string name;
  bool is_taken;
};

struct DeviceTracks {
  cl_device_id device;
  std::vector<StreamTrack> streams{};
};

struct Trace {
  std::mutex file_mutex;
  std::optional<TraceFile> file;
  std::string names;  // of tracks, still to be written
  int process = 0;
  std::array<Buffer, 64> buffers;  // more threads than these share them
  std::atomic<std::size_t> threads = 0;
  std::mutex tracks_mutex;
  std::vector<DeviceTracks> devices;
};

Trace& trace() { return immortal<Trace>(); }

int process_of(int track) { return track < kFirstOwnId ? trace().process : track / kTracksOfDevice * kTracksOfDevice; }

std::string naming(const char* what, int track, const std::string& name) {
  return json_text(
      {{"ph", "M"}, {"name", what}, {"pid", process_of(track)}, {"tid", track}, {"args", {{"name", name}}}});
}

void name_track(const char* what, int track, const std::string& name) {
  const std::lock_guard lock(trace().file_mutex);
  trace().names += ",\n" + naming(what, track, name);
}

// The file is made only now, so that a tool that merely lists the devices leaves the job's trace alone.
void append_to_file(std::string text) {
  if (::getpid() != trace().process) return;  // a forked child has its parent's slices
  const std::lock_guard lock(trace().file_mutex);
  if (!trace().file) {
    const auto rank = settings().rank;
    const std::string name = host_name() + (rank ? formatted(", rank {}", rank->index) : "");
    trace().file.emplace(path_for_task(settings().trace_file), naming("process_name", trace().process, name));
  }
  if (!trace().names.empty()) trace().file->append(std::exchange(trace().names, {}));
  trace().file->append(std::move(text));
}

template <class Body>
void while_writable(const Body& body) noexcept {
  if (!is_tracing() || is_forked_child) return;
  try {
    body();
  } catch (const std::exception& error) {
    try {
      if (trace_is_open.exchange(false)) warn_once(formatted("the trace is not saved from here on: {}", error.what()));
    } catch (const std::exception&) {
      // Without memory there is no warning.
    }
  }
}

void append_number(std::string& text, const char* before, std::int64_t number) {
  std::array<char, 24> digits{};
  text.append(before).append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

void append_microseconds(std::string& text, const char* before, std::int64_t nanoseconds) {
  append_number(text, before, nanoseconds / 1000);
  append_number(text, "", 1000 + nanoseconds % 1000);
  text[text.size() - 4] = '.';
}

// This runs in the program's threads, for each of their calls, so it does without a JSON library.
void append_slice(std::string& text, const Slice& slice) {
  const bool is_copy = slice.command != nullptr && slice.amount > 0;
  text += ",\n{\"ph\":\"X\",\"name\":\"";
  if (slice.usage != nullptr && !is_copy) text.append(slice.usage->label).append(slice.command != nullptr ? ": " : "");
  if (slice.command != nullptr) text += slice.command->label;
  text += "\",\"cat\":\"";
  text += slice.command == nullptr ? name_of(slice.usage->key.activity) : is_copy ? "copy" : "kernel";
  append_number(text, "\",\"pid\":", process_of(slice.track));
  append_number(text, ",\"tid\":", slice.track);
  append_microseconds(text, ",\"ts\":", slice.start);
  append_microseconds(text, ",\"dur\":", slice.end - slice.start);
  if (is_copy || slice.amount > 1) {
    append_number(text, is_copy ? R"(,"args":{"bytes":)" : R"(,"args":{"calls":)",
                  static_cast<std::int64_t>(slice.amount));
    text += '}';
  }
  text += '}';
}

void write_out(Buffer& buffer) {
  constexpr std::size_t kUsualSliceBytes = 140;
  if (buffer.slices.empty()) return;
  std::string text;
  text.reserve(kUsualSliceBytes * buffer.slices.size());
  for (const Slice& slice : buffer.slices) append_slice(text, slice);
  buffer.slices.clear();
  append_to_file(std::move(text));
}

// A program that polls an event would fill the trace with its calls, so a quick succession of them is one slice.
bool continues(const Slice& slice, const Slice& last) {
  constexpr std::int64_t kLongestGap = 5000;
  return slice.command == nullptr && slice.usage == last.usage && slice.track == last.track &&
         slice.usage->key.activity == Activity::call && slice.start >= last.end &&
         slice.end - last.end < 4 * kLongestGap && slice.start - last.end < kLongestGap;
}

void add(const Slice& slice) {
  constexpr std::size_t kSlicesInBuffer = 1024;
  thread_local Buffer* own = nullptr;
  if (own == nullptr) own = &trace().buffers[trace().threads++ % trace().buffers.size()];
  const std::lock_guard lock(own->mutex);
  if (!own->slices.empty() && continues(slice, own->slices.back())) {
    own->slices.back().end = slice.end;
    ++own->slices.back().amount;
    return;
  }
  own->slices.push_back(slice);
  if (own->slices.size() >= kSlicesInBuffer) write_out(*own);
}

}  // namespace

std::atomic<bool> trace_is_open = false;

void start_trace() {
  if (settings().trace_file.empty()) return;
  trace().process = ::getpid();
  trace_is_open = true;
}

void save_trace() noexcept {
  while_writable([] {
    for (Buffer& buffer : trace().buffers) {
      const std::lock_guard lock(buffer.mutex);
      write_out(buffer);
    }
  });
}

std::string trace_label(const UsageKey& key) {
  const bool is_plain =
      key.activity == Activity::routine || key.activity == Activity::call || key.activity == Activity::command;
  std::string label = is_plain ? "" : formatted("{}: ", name_of(key.activity));
  label += key.routine;
  for (const std::string_view word : {key.type, key.shape}) {
    if (!word.empty()) label.append(" ").append(word);
  }
  for (const std::string_view remark : {key.variant, key.reason}) {
    if (!remark.empty()) label += formatted(" ({})", remark);
  }
  const std::string quoted = json_text(label);
  return quoted.substr(1, quoted.size() - 2);
}

void trace_on_this_thread(const Usage& usage, std::int64_t start, std::int64_t end, bool is_background) noexcept {
  while_writable([&] {
    thread_local int track = 0;
    if (track == 0) {
      track = ::gettid();
      const char* name = is_background ? "background" : track == trace().process ? "main thread" : "thread";
      name_track("thread_name", track, name);
    }
    add({&usage, nullptr, track, start, end, 1});
  });
}

int take_stream_track(const DeviceInfo& device, const std::string& stream_name) noexcept {
  int track = 0;
  while_writable([&] {
    const std::lock_guard lock(trace().tracks_mutex);
    auto& devices = trace().devices;
    const auto index = std::ranges::find(devices, device.handle(), &DeviceTracks::device) - devices.begin();
    const int first = kFirstOwnId + static_cast<int>(index) * kTracksOfDevice;
    if (index == std::ssize(devices)) {
      devices.push_back({device.handle()});
      name_track("process_name", first, device.name);
    }
    auto& streams = devices[static_cast<std::size_t>(index)].streams;
    const auto free = std::ranges::find_if(
        streams, [&](const StreamTrack& stream) { return !stream.is_taken && stream.name == stream_name; });
    if (streams.size() + 1 >= kTracksOfDevice) throw std::length_error("there are too many streams");
    track = first + 1 + static_cast<int>(free - streams.begin());
    if (free != streams.end()) return void(free->is_taken = true);
    streams.push_back({stream_name, true});
    name_track("thread_name", track, stream_name.empty() ? "stream" : stream_name);
  });
  return track;
}

void release_stream_track(int track) noexcept {
  while_writable([&] {
    const std::lock_guard lock(trace().tracks_mutex);
    const auto index = static_cast<std::size_t>(track - kFirstOwnId);
    trace().devices[index / kTracksOfDevice].streams[index % kTracksOfDevice - 1].is_taken = false;
  });
}

void trace_on_stream(int track, const Usage* routine, const Usage& command, std::size_t bytes, std::int64_t start,
                     std::int64_t end) noexcept {
  while_writable([&] { add({routine, &command, track, start, end, bytes}); });
}

}  // namespace xs
