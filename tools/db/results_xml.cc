#include "tools/db/results_xml.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <pugixml.hpp>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/file_descriptor.h"
#include "base/files.h"
#include "base/sockets.h"
#include "proto/container/command_line.h"
#include "proto/container/part_names.h"
#include "proto/container/trace_input.h"
#include "spec/diagnostics.h"
#include "tools/analyzer/pipeline/metric.h"
#include "tools/db/text.h"

namespace startrail::db {
namespace {

constexpr size_t kMaxXmlBytes = size_t{256} << 20;
constexpr std::string_view kStarJNote =
    "from *J, which divides app from lib by class name, and files allocations by their class";

std::string UnitOf(const std::string& type) {
  if (type == "int" || type == "long") return "count";
  if (type == "percent") return "share";
  return type == "double" ? "mean" : type;
}

// *J writes decimals as its JVM's locale does, and never groups digits.
std::optional<double> ParseDecimal(std::string text) {
  const bool percent = text.ends_with('%');
  if (percent) text.pop_back();
  absl::StrReplaceAll({{",", "."}}, &text);
  double value = 0;
  if (!absl::SimpleAtod(percent ? text + "e-2" : text, &value) || !std::isfinite(value)) return {};
  return value;
}

// XML of version 1 has the whole command line, with any password in it.
std::string WithoutValues(const std::string& command_line) {
  std::vector<std::string> words = absl::StrSplit(command_line, ' ', absl::SkipEmpty());
  if (ShareableCommandLine(words) == command_line || words.empty()) return command_line;
  // A value with a space is now several words. As after an argument file, a word is therefore
  // taken for the main class only if it looks like one.
  words.emplace(words.begin() + 1, "@");
  std::string shareable = ShareableCommandLine(words);
  const size_t mark = shareable.find(" @");
  return mark == std::string::npos ? shareable : shareable.erase(mark, 2);
}

class ResultsParser {
 public:
  ResultsParser(std::string_view bytes, const std::string& source)
      : bytes_(bytes), source_(source) {}

  absl::StatusOr<std::vector<Run>> Parse() {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(bytes_.data(), bytes_.size());
    has_lines_ = parsed.encoding == pugi::encoding_utf8 || parsed.encoding == pugi::encoding_latin1;
    if (!document.child("benchmark")) {
      return absl::InvalidArgumentError(
          source_ + " is neither a Startrail trace nor XML results, which start with <benchmark>");
    }
    if (!parsed) Fail(parsed.offset, absl::StrCat("the XML is malformed: ", parsed.description()));
    std::vector<Run> runs;
    for (const pugi::xml_node benchmark : document.children("benchmark")) {
      runs.push_back(ReadBenchmark(benchmark));
    }
    if (!status_.ok()) return status_;
    return runs;
  }

 private:
  // Only the first failure counts, so reading may go on after one.
  void Fail(ptrdiff_t offset, const std::string& cause) {
    if (!status_.ok()) return;
    const auto line =
        std::ranges::count(bytes_.substr(0, std::max<ptrdiff_t>(offset, 0)), '\n') + 1;
    status_ = absl::InvalidArgumentError(
        absl::StrCat(source_, has_lines_ ? absl::StrCat(":", line) : "", ": ", cause));
  }
  void Fail(pugi::xml_node node, const std::string& cause) { Fail(node.offset_debug(), cause); }

  std::string Required(pugi::xml_node node, const char* attribute) {
    std::string value(absl::StripAsciiWhitespace(node.attribute(attribute).value()));
    if (value.empty()) Fail(node, absl::StrCat("<", node.name(), "> has no ", attribute));
    return value;
  }

  Run ReadBenchmark(pugi::xml_node benchmark) {
    Run run;
    run.source = source_;
    run.command_line = Unescape(benchmark.attribute("name").value());
    run.complete = benchmark.attribute("complete").as_bool(true);
    if (!benchmark.attribute("complete")) run.notes = kStarJNote;
    seen_.clear();
    for (const pugi::xml_node sample : benchmark.children("sample-space")) {
      const std::string sample_name = Required(sample, "name");
      const bool usual = sample_name == "whole" || sample_name == "static application";
      for (const pugi::xml_node space : sample.children("metric-space")) {
        ReadSpace(space, (usual ? "" : sample_name + "/") + Required(space, "name"), run);
      }
    }
    for (const pugi::xml_node missing : benchmark.children("unavailable")) {
      run.unavailable[Required(missing, "name")] = Unescape(missing.text().get());
    }
    if (run.measurements.empty() && run.unavailable.empty()) {
      Fail(benchmark, "<benchmark> has no sample-space/metric-space/metrics/category/metric");
    }
    return run;
  }

  void ReadSpace(pugi::xml_node space, const std::string& space_name, Run& run) {
    for (const pugi::xml_node metrics : space.children("metrics")) {
      for (const pugi::xml_node category : metrics.children("category")) {
        for (const pugi::xml_node metric : category.children("metric")) {
          const std::string name = Required(category, "name") + "." + Required(metric, "name");
          ReadMetric(metric, {space_name, name, "", {}, {}}, run);
        }
      }
    }
  }

  void ReadMetric(pugi::xml_node metric, const Measurement& stem, Run& run) {
    for (const pugi::xml_node kind : metric.children()) {
      const std::string_view element = kind.name();
      Measurement measurement = stem;
      if (element == "value" || element == "percentile") {
        measurement.metric += element == "value" ? ".value" : ".percentile" + ThresholdSuffix(kind);
        measurement.unit = UnitOf(Required(kind, "type"));
        measurement.value = ReadNumber(kind, measurement.unit == "count");
      } else if (element == "bins") {
        measurement.metric += ".bin";
        measurement.unit = UnitOf(kind.child("bin").attribute("type").as_string("percent"));
        for (const pugi::xml_node bin : kind.children("bin")) {
          measurement.bins.push_back(ReadBin(bin));
        }
      } else {
        Fail(kind, "<metric> may hold only <value>, <percentile> and <bins>");
      }
      if (!seen_.emplace(measurement.space, measurement.metric).second) {
        Fail(kind, measurement.metric + " is given twice in " + measurement.space);
      }
      run.measurements.push_back(std::move(measurement));
    }
  }

  // A hot set with another threshold is another metric.
  std::string ThresholdSuffix(pugi::xml_node percentile) {
    const std::string text = Required(percentile, "threshold");
    const std::optional<double> threshold = ParseDecimal(text);
    if (!threshold) Fail(percentile, "the threshold " + Quote(text) + " is not a number");
    return !threshold || *threshold == kHotThreshold ? "" : absl::StrCat("@", *threshold);
  }

  Number ReadNumber(pugi::xml_node node, bool whole) {
    const std::string text(absl::StripAsciiWhitespace(node.text().get()));
    if (text == "N/A") return {};
    if (int64_t count = 0; whole && absl::SimpleAtoi(text, &count)) return count;
    if (const std::optional<double> real = ParseDecimal(text); real && !whole) return *real;
    Fail(node, Quote(text) + (whole ? " is not a whole number" : " is not a number"));
    return {};
  }

  int64_t ReadKey(pugi::xml_node bin, const char* attribute) {
    const std::string text = Required(bin, attribute);
    int64_t key = 0;
    if (!absl::SimpleAtoi(text, &key)) {
      Fail(bin, absl::StrCat(attribute, " ", Quote(text), " is not a whole number"));
    }
    return key;
  }

  BinShare ReadBin(pugi::xml_node node) {
    BinShare bin;
    bin.name = Unescape(node.attribute("name").value());
    if (Required(node, "key_type") == "range") {
      bin.low = ReadKey(node, "low_key");
      if (Required(node, "high_key") != "+Inf") bin.high = ReadKey(node, "high_key");
    } else {
      bin.high = bin.low = ReadKey(node, "key");
    }
    const Number share = ReadNumber(node, /*whole=*/false);
    if (const auto* known = std::get_if<double>(&share)) bin.share = *known;
    return bin;
  }

  std::string_view bytes_;
  const std::string& source_;
  bool has_lines_ = true;  // pugixml's offsets are in the text as it has converted it
  absl::Status status_;
  std::set<std::pair<std::string, std::string>> seen_;
};

}  // namespace

absl::StatusOr<std::vector<Run>> ReadResultsXml(const std::string& path) {
  if (std::error_code error; std::filesystem::file_size(path, error) > kMaxXmlBytes && !error) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is not a Startrail trace, and XML results may have ",
                     kMaxXmlBytes >> 20, " MiB at most"));
  }
  const absl::StatusOr<std::string> bytes = ReadFile(path, kMaxXmlBytes);
  if (!bytes.ok()) return Explained("cannot open " + path, bytes.status());
  absl::StatusOr<std::vector<Run>> runs = ResultsParser(*bytes, path).Parse();
  if (!runs.ok()) return runs;
  for (Run& run : *runs) {
    if (run.notes != kStarJNote) run.command_line = WithoutValues(run.command_line);
  }
  return runs;
}

absl::StatusOr<Run> RunOfTrace(std::string_view xml, const std::string& source,
                               const std::string& jvm, const std::vector<std::string>& notes) {
  absl::StatusOr<std::vector<Run>> runs = ResultsParser(xml, source).Parse();
  if (!runs.ok()) return runs.status();
  Run run = std::move(runs->front());
  run.benchmark = DefaultBenchmark(source);
  run.jvm = jvm;
  run.notes = absl::StrJoin(notes, "\n");
  return run;
}

std::string DefaultBenchmark(const std::string& source) {
  if (source == "-" || IsSocketAddress(source) || source.starts_with("/dev/")) return "";
  const std::optional<PartName> part = ParsePartPath(source);
  const bool split = part && IdentifyFile(source).part != 0;
  return std::filesystem::path(split ? part->trace_path : source).stem();
}

}  // namespace startrail::db
