// One reading of a trace, on a thread that never touches Python. Python takes its results a batch
// at a time, so it can iterate, raise or be interrupted at any point, even while a pipe is silent.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/records/value.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/operation.h"

namespace startrail::python {

struct Listening {
  std::string address;
};

// Plain numbers, and the names that they refer to.
struct Batch {
  std::vector<std::pair<ThreadId, ThreadInfo>> threads;
  std::vector<std::pair<ClassId, ClassInfo>> classes;
  std::vector<std::pair<MethodId, MethodInfo>> methods;
  std::vector<uint64_t> retired_classes;  // later batches hardly name these
  std::vector<uint64_t> retired_methods;
  std::vector<uint64_t> cells;     // whole rows, in the layout of the job that made them
  std::vector<std::string> texts;  // cells refer to these by index

  bool empty() const {
    return cells.empty() && texts.empty() && threads.empty() && classes.empty() &&
           methods.empty() && retired_classes.empty();
  }
};

struct Ending {
  std::vector<std::string> problems;
  std::vector<std::string> notes;
  bool saw_end_of_run = false;
};

// In this order, with any number of batches. A status can come at any point, and is the last.
using Message = std::variant<Listening, TraceHeader, Batch, Ending, absl::Status>;

class Channel;

// A job's end of the pass. It blocks while Python is behind, which bounds the memory.
class Outlet {
 public:
  explicit Outlet(Channel& channel) : channel_(channel) {}

  Batch& batch() { return batch_; }
  void AddRow(std::initializer_list<Value> cells) {
    for (const Value& cell : cells) batch_.cells.push_back(cell.number);
    EndRow();
  }
  // Gives the cell that stands for the text.
  uint64_t AddText(std::string_view text);
  void EndRow() {
    if (batch_.cells.size() * sizeof(uint64_t) + text_bytes_ >= kBatchBytes) Flush();
  }
  void Retire(const RetiredCode& code);
  void Flush();
  bool cancelled() const;

 private:
  static constexpr size_t kBatchBytes = size_t{256} << 10;

  Channel& channel_;
  Batch batch_;
  size_t text_bytes_ = 0;
};

using Job = std::function<absl::StatusOr<Coverage>(TraceReader&, Outlet&)>;

class Pass {
 public:
  // Opens the trace, and reads no further than its header until Start.
  Pass(std::string trace, bool only_this_part);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass() { Close(); }

  void Start(Job job);
  // Nothing if the time runs out.
  std::optional<Message> Next(std::chrono::milliseconds patience);
  void Close();

 private:
  std::string trace_;
  std::shared_ptr<Channel> channel_;
  std::thread thread_;
};

}  // namespace startrail::python
