#include "tests/end_to_end/reports/support.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace startrail {
namespace {

Decoded Decode(const std::string& shell_command, const Argv& words) {
  Argv command = {"bash", "-o", "pipefail", "-c", shell_command};
  command.insert(command.end(), words.begin(), words.end());
  Decoded root;
  std::vector<Decoded*> open = {&root};
  for (std::string line : LinesOf(OutputOf(command))) {
    absl::StripLeadingAsciiWhitespace(&line);
    const size_t colon = line.find(": ");
    if (colon != std::string::npos) {
      std::string value = line.substr(colon + 2);
      if (value.starts_with('"')) value = value.substr(1, value.size() - 2);
      open.back()->values.emplace(line.substr(0, colon), value);
    } else if (line == "}") {
      open.pop_back();
    } else {
      open.push_back(&open.back()->messages.emplace_back());
      open.back()->name = line.substr(0, line.size() - 2);
    }
  }
  return root;
}

}  // namespace

std::string TraceOnly(const std::string& program, const std::string& classes,
                      const std::string& spec, const std::string& options) {
  const std::string file =
      WriteScratchFile("scoped.sj", spec + " scope { include class " + classes + "; }");
  const TracedRun run = TraceJava(program, "spec=" + file + options, {"-XX:TieredStopAtLevel=1"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return run.trace;
}

std::string Export(const std::string& format, const std::string& trace, const Argv& options) {
  std::string path = NewScratchPath("." + format);
  Argv arguments = {"export", format, trace, "-o", path};
  arguments.insert(arguments.end(), options.begin(), options.end());
  EXPECT_EQ(OutputOf(StartrailCommand(arguments)), "");
  return path;
}

std::vector<std::string> Query(const std::string& database, const std::string& sql) {
  return LinesOf(OutputOf({"sqlite3", "-bail", "-separator", " ", database, sql}));
}

std::string Decoded::Value(const std::string& field) const {
  const auto found = values.find(field);
  return found == values.end() ? "" : found->second;
}

std::vector<std::string> Decoded::Values(const std::string& field) const {
  std::vector<std::string> all;
  for (auto [next, end] = values.equal_range(field); next != end; ++next)
    all.push_back(next->second);
  return all;
}

std::vector<const Decoded*> Decoded::Messages(const std::string& field) const {
  std::vector<const Decoded*> all;
  for (const Decoded& message : messages) {
    if (message.name == field) all.push_back(&message);
  }
  return all;
}

Decoded DecodePprof(const std::string& path) {
  return Decode(
      R"sh(gzip -dc <"$0" | protoc --decode=perftools.profiles.Profile -I "${1%/*}" "$1")sh",
      {path, PPROF_SCHEMA});
}

std::vector<Slice> DecodePerfetto(const std::string& path) {
  const Decoded trace = Decode(R"(protoc --decode=Trace -I "${1%/*}" "$1" <"$0")",
                               {path, SourcePath("tests/end_to_end/reports/perfetto.proto")});
  std::map<std::string, std::string> names;
  std::map<std::string, std::string> tracks;
  std::map<std::string, std::vector<Slice>> open;
  std::map<std::string, uint64_t> times;
  std::vector<Slice> slices;
  for (const Decoded* packet : trace.Messages("packet")) {
    for (const Decoded* interned : packet->Messages("interned_data")) {
      for (const Decoded* name : interned->Messages("event_names")) {
        names[name->Value("iid")] = name->Value("name");
      }
    }
    for (const Decoded* track : packet->Messages("track_descriptor")) {
      const std::string parent = track->Value("parent_uuid");
      std::string name = (parent.empty() ? "" : tracks.at(parent)) + track->Value("name");
      for (const Decoded* thread : track->Messages("thread"))
        name = thread->Value("thread_name") + ":";
      tracks[track->Value("uuid")] = name;
    }
    for (const Decoded* event : packet->Messages("track_event")) {
      const std::string track = event->Value("track_uuid");
      const uint64_t time = std::stoull(packet->Value("timestamp"));
      EXPECT_LE(std::exchange(times[track], time), time) << tracks.at(track);
      std::vector<Slice>& stack = open[track];
      if (event->Value("type") == "TYPE_SLICE_BEGIN") {
        EXPECT_LT(stack.size(), 512) << "Perfetto would drop it";
        const std::string below = stack.empty() ? "" : stack.back().stack + ";";
        stack.push_back({tracks.at(track), below + names.at(event->Value("name_iid")), time});
      } else if (event->Value("type") == "TYPE_SLICE_END") {
        slices.push_back(stack.at(stack.size() - 1));
        slices.back().end = time;
        stack.pop_back();
      }
    }
  }
  for (const auto& [track, stack] : open) EXPECT_EQ(stack.size(), 0) << tracks.at(track);
  return slices;
}

}  // namespace startrail
