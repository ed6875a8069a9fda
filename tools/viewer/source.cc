#include "tools/viewer/source.h"

#include <cmath>
#include <filesystem>
#include <variant>

#include "absl/strings/str_format.h"
#include "base/files.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxSqlRows = 100'000;
constexpr size_t kMaxSqlBytes = size_t{32} << 20;
constexpr std::chrono::seconds kSqlTimeLimit{5};

// Empty for what can be read only once.
std::string FirstBytes(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) ? ReadFile(path, 256).value_or("") : "";
}

std::string CellJson(const SqlValue& cell) {
  if (const auto* number = std::get_if<int64_t>(&cell)) return JsonText(*number);
  if (const auto* text = std::get_if<std::string_view>(&cell)) return JsonText(*text);
  const auto* real = std::get_if<double>(&cell);
  if (real != nullptr && std::isfinite(*real)) return absl::StrFormat("%.17g", *real);
  return std::holds_alternative<SqlBlob>(cell) ? "\"(blob)\"" : "null";
}

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> Source::Open(const std::string& path,
                                                     const ReadOptions& options,
                                                     const IndexLimits& limits, const RunPart& part,
                                                     const SpaceRule& spaces) {
  auto source = std::make_unique<Source>();
  source->name = path;
  const std::string start = FirstBytes(path);
  if (start.starts_with("SQLite format 3")) {
    absl::StatusOr<db::Database> database = db::Database::Open(path, db::Access::kRead);
    if (!database.ok()) return database.status();
    source->database = *std::move(database);
    return source;
  }
  const size_t brace = start.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (brace != std::string::npos && start[brace] == '{' && start.find('\0') == std::string::npos) {
    if (std::filesystem::file_size(path) > kMaxProfileBytes) {
      return absl::InvalidArgumentError(path + ": a profiler's results may take 64 MiB at most");
    }
    source->profile = ReadFile(path).value_or(start).substr(brace);
    if (source->profile->find("\"startrail-profile\"") != std::string::npos) return source;
    return absl::InvalidArgumentError(path + ": this JSON file is not a profiler's results");
  }
  ReadOptions watched = options;
  watched.save_stream = true;
  watched.on_progress = [&source = *source, show = options.on_progress](uint64_t done,
                                                                        uint64_t total) {
    source.bytes_read = done;
    source.size = total;
    if (show) show(done, total);
  };
  absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(path, watched);
  if (!reader.ok()) return reader.status();
  source->index = std::make_unique<TraceIndex>(*std::move(reader), limits, part, spaces);
  return source;
}

absl::StatusOr<std::string> Source::AskDatabase(const std::string& sql) {
  if (!database) return absl::InvalidArgumentError(name + " is not a database.");
  JsonObject answer;
  std::vector<RawJson> rows;
  size_t bytes = 0;
  bool more = false;
  const auto on_row = [&](std::span<const SqlValue> row) {
    more = rows.size() == kMaxSqlRows || bytes > kMaxSqlBytes;
    if (more) return false;
    std::vector<RawJson> cells;
    for (const SqlValue& cell : row) cells.push_back({CellJson(cell)});
    bytes += rows.emplace_back(RawJson{JsonText(cells)}).text.size();
    return true;
  };
  const absl::Status status = database->Ask(
      {.sql = sql,
       .time_limit = kSqlTimeLimit,
       .on_columns = [&](std::span<const std::string> names) { answer.Add("columns", names); },
       .on_row = on_row});
  if (!status.ok()) return status;
  return answer.Add("rows", rows).Add("more", more).Text();
}

}  // namespace startrail::viewer
