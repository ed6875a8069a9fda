#include "tools/heap_viewer/heap_service.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "tools/heap/hprof_reader.h"
#include "tools/heap_viewer/python_files.h"
#include "tools/heap_viewer/script_files.h"
#include "tools/heap_viewer/snapshot_json.h"
#include "tools/heap_viewer/watch.h"

namespace startrail::viewer {
namespace {

using nlohmann::json;
using Reply = absl::StatusOr<JsonObject>;

// Enough for a JVM that is started along with the viewer.
constexpr std::chrono::seconds kStartPatience{10};
constexpr int kMaxRequestDepth = 4;
constexpr uint64_t kMaxSpace = 10'000;
constexpr uint64_t kMaxTile = uint64_t{1} << 22;
constexpr uint64_t kMaxRate = 1000;
constexpr uint64_t kMaxDominated = 10'000;

uint64_t Count(const json& request, const char* key, uint64_t most = UINT64_MAX) {
  const json& value = request.at(key);
  if (value.is_number_unsigned() && value.get<uint64_t>() <= most) return value;
  throw std::out_of_range(absl::StrCat(key, " is a whole number from 0 to ", most));
}

LayoutFilters WithChange(LayoutFilters filters, const json& change) {
  LayoutFilter& filter = filters[Count(change, "type", filters.size() - 1)];
  filter.enabled = change.value("enabled", filter.enabled);
  filter.pause = change.value("pause", filter.pause);
  if (change.contains("period")) filter.period = Count(change, "period", UINT32_MAX);
  if (change.contains("delay")) filter.delay_millis = Count(change, "delay", UINT32_MAX);
  return filters;
}

Reply Done(const absl::Status& status) {
  if (!status.ok()) return status;
  return JsonObject();
}

Reply NoSuchRequest() { return absl::NotFoundError("No such request."); }

class Service : public HeapService {
 public:
  Service(const Options& options, ScriptFolder folder)
      : options_(options), folder_(std::move(folder)), watch_(options.script_settings) {}

  absl::Status Begin() {
    for (const std::string& given : options_.scripts) {
      const HeapViewState::Lock lock(watch_.view_state().mutex);
      if (const Reply added = AddScript(FindScript(given)); !added.ok()) return added.status();
    }
    if (options_.connect.empty()) return absl::OkStatus();
    return watch_.Connect(options_.connect, "", options_.paused, kStartPatience);
  }

  std::unique_ptr<Operation> Tap(const std::string& name, const TraceHeader& header) override {
    if (!header.schema.Find("HeapLayout") && !header.schema.Find("HeapDumpStart")) return nullptr;
    return std::make_unique<TraceTap>(header, name, /*keep_dumps=*/true,
                                      [this](const HeapSource& source) { watch_.AddFile(source); });
  }

  absl::Status ReadHprof(const std::string& path) override {
    std::vector<std::string> problems;
    absl::StatusOr<HprofFile> opened = HprofFile::Open(path, problems);
    if (!opened.ok()) return opened.status();
    const auto file = std::make_shared<HprofFile>(*std::move(opened));
    const auto read = [file](const DumpInfo& info) { return file->Read(info); };
    const HeapSource source{std::make_shared<History>(path, LiveInfo()),
                            std::make_shared<DumpQueries>(file->list(), read)};
    for (const std::string& problem : problems) {
      source.history->AddNotice("This is what could be read: " + problem);
    }
    watch_.AddFile(source);
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Answer(const std::string& request) override {
    try {
      const json asked = json::parse(request, [](int depth, json::parse_event_t, json&) {
        return depth <= kMaxRequestDepth ? true
                                         : throw std::length_error("it is nested too deeply");
      });
      const Reply reply = Dispatch(asked.at("do"), asked);
      if (!reply.ok()) return reply.status();
      return reply->Text();
    } catch (const std::exception& error) {
      return absl::InvalidArgumentError(std::string("The request failed: ") + error.what());
    }
  }

 private:
  Reply Dispatch(const std::string& action, const json& asked) {
    if (action == "state") {
      return watch_.AwaitState({Count(asked, "version"), Count(asked, "frame"),
                                Count(asked, "scripted"), Count(asked, "lines")});
    }
    if (action == "connect") {
      const absl::Status status =
          watch_.Connect(asked.at("address"), asked.at("token"), asked.at("paused"));
      if (!status.ok()) return status;
    } else if (action == "disconnect") {
      watch_.Disconnect();
    }
    HeapViewState::Lock lock(watch_.view_state().mutex);
    if (action == "connect" || action == "disconnect") {
      return JsonObject().Add("version", watch_.view_state().version);
    }
    if (action == "offer") return Offer();
    if (action == "picture" || action.starts_with("dump.")) {
      const HeapSource source = watch_.sources().at(Count(asked, "source"));
      lock.unlock();
      return action == "picture" ? Picture(*source.history, asked) : AskDump(source, action, asked);
    }
    Reply reply = action.starts_with("script.") ? Manage(action, asked) : Control(action, asked);
    watch_.view_state().Announce();
    if (reply.ok()) reply->Add("version", watch_.view_state().version);
    return reply;
  }

  JsonObject Offer() {
    const std::vector<HeapSource>& sources = watch_.sources();
    const auto is_all_heap = [](const HeapSource& each) { return !each.has_flow; };
    return JsonObject()
        .Add("offered", options_.opens_page() || !sources.empty())
        .Add("first", options_.opens_page() || (sources.size() == 1 && is_all_heap(sources[0])))
        .Add("scripts", options_.allows_scripts())
        .Add("folder", folder_.path());
  }

  static Reply Picture(const History& history, const json& asked) {
    return HistoryPicture(history,
                          {Count(asked, "space"), Count(asked, "stream"), Count(asked, "from"),
                           Count(asked, "to"), Count(asked, "columns"), Count(asked, "rows")});
  }

  static Reply AskDump(const HeapSource& source, const std::string& action, const json& asked) {
    if (source.dumps == nullptr) return absl::NotFoundError("Only a file has heap dumps.");
    if (action == "dump.list") return JsonObject().Add("dumps", source.dumps->List());
    const uint64_t dump = Count(asked, "dump");
    if (action == "dump.classes") return source.dumps->Classes(dump);
    if (action == "dump.path") return source.dumps->PathTo(dump, asked.at("target"));
    if (action == "dump.suspects") return source.dumps->Suspects(dump);
    if (action == "dump.fields") return source.dumps->Fields(dump, asked.at("id"));
    if (action != "dump.dominated") return NoSuchRequest();
    return source.dumps->Dominated(dump, asked.at("id"), Count(asked, "limit", kMaxDominated));
  }

  Reply Control(const std::string& action, const json& asked) {
    Player& player = watch_.view_state().player;
    if (action == "filters") return Done(player.SetFilters(ReadFilters(asked.at("filters"))));
    if (action == "filter") return Done(player.SetFilters(WithChange(player.filters(), asked)));
    if (action == "play") {
      if (asked.contains("from")) player.Seek(Count(asked, "from"), false);
      player.Play();
    } else if (action == "pause") {
      player.Pause();
    } else if (action == "step") {
      player.Step(asked.at("forward"));
    } else if (action == "seek") {
      player.Seek(Count(asked, "to"), false);
    } else if (action == "rate") {
      player.SetRate(Count(asked, "rate", kMaxRate));
    } else if (action == "hold") {
      player.SetHoldsJvm(asked.at("holds"));
    } else if (action == "select") {
      watch_.Select(Count(asked, "source"));
    } else {
      return Mark(action, asked);
    }
    return JsonObject();
  }

  Reply Mark(const std::string& action, const json& asked) {
    if (action != "cursor" && action != "mark" && action != "clearMarkers") return NoSuchRequest();
    TileMarks& marks = watch_.view_state().marks[Count(asked, "space", kMaxSpace)];
    if (action == "cursor") {
      marks.cursor = asked.contains("tile") ? static_cast<int>(Count(asked, "tile", kMaxTile)) : -1;
    } else if (action == "clearMarkers") {
      marks = {{}, {}, marks.cursor};
    } else {
      const bool marked = asked.at("marked");
      const uint64_t last = Count(asked, "last", kMaxTile);
      for (uint64_t tile = Count(asked, "first"); tile <= last; ++tile) {
        marks.tiles.erase(tile);
        if (marked) marks.tiles.insert(tile);
      }
    }
    return JsonObject();
  }

  Reply AddScript(const absl::StatusOr<std::string>& path) {
    const absl::StatusOr<std::string> name = path.ok() ? watch_.scripts().Add(*path) : path;
    if (!name.ok()) return name.status();
    return JsonObject().Add("name", *name);
  }

  JsonObject ListFiles() const {
    std::vector<std::string> names = folder_.List();
    for (const std::string& example : ExampleScripts()) names.push_back(example);
    std::vector<JsonObject> files;
    for (const std::string& name : names) {
      const absl::StatusOr<std::string> path = folder_.Find(name);
      if (!path.ok()) continue;
      files.emplace_back()
          .Add("name", name)
          .Add("path", *path)
          .Add("comment", FirstComment(ReadScript(*path).value_or("")));
    }
    return JsonObject().Add("files", files);
  }

  Reply Manage(const std::string& action, const json& asked) {
    if (!options_.allows_scripts()) {
      return absl::PermissionDeniedError("Scripts need startrail view --scripts FOLDER.");
    }
    ScriptManager& scripts = watch_.scripts();
    if (action == "script.files") return ListFiles();
    if (action == "script.clear") {
      watch_.console().Clear();
      return JsonObject();
    }
    if (action == "script.command") {
      watch_.console().NoteCommand(asked.at("text"));
      scripts.Command(asked.at("text"));
      return JsonObject();
    }
    const std::string name = asked.at("name");
    if (action == "script.open") return AddScript(folder_.Find(name));
    if (action == "script.new") {
      return AddScript(
          folder_.Create(name, asked.value("text", std::string(PythonFiles().at("template.py")))));
    }
    if (action == "script.enable") return Done(scripts.Enable(name, asked.at("enabled")));
    if (action == "script.remove") return Done(scripts.Remove(name));
    const absl::StatusOr<std::string> path = scripts.PathOf(name);
    if (!path.ok()) return path.status();
    const absl::StatusOr<std::string> text = ReadScript(*path);
    if (action == "script.read")
      return text.ok() ? JsonObject().Add("text", *text) : Done(text.status());
    if (action != "script.save") return NoSuchRequest();
    if (text.ok() && *text != asked.at("before").get<std::string>()) {
      return absl::AbortedError(name + " has changed on disk since it was opened here. Save a " +
                                "copy, or revert.");
    }
    const absl::Status status = WriteScript(*path, asked.at("text"));
    scripts.Reread(name);
    return Done(status);
  }

  const Options options_;
  const ScriptFolder folder_;
  Watch watch_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HeapService>> HeapService::Start(const Options& options) {
  absl::StatusOr<ScriptFolder> folder = ScriptFolder::Open(options.script_folder);
  if (!folder.ok()) return folder.status();
  auto service = std::make_unique<Service>(options, *std::move(folder));
  if (absl::Status status = service->Begin(); !status.ok()) return status;
  return std::unique_ptr<HeapService>(std::move(service));
}

}  // namespace startrail::viewer
