// startrail._native, whose types are in startrail/_native.pyi. No other file includes pybind11.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "proto/container/trace_input.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/pipeline/metric.h"
#include "tools/analyzer/pipeline/pipeline_choices.h"
#include "tools/analyzer/replay.h"
#include "tools/db/database.h"
#include "tools/db/results_xml.h"
#include "tools/each/call_columns.h"
#include "tools/output/output_file.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

namespace py = pybind11;
using py::literals::operator""_a;  // NOLINT(misc-unused-using-decls): it misses literals

// Text comes from Python as bytes, because pybind11 refuses lone surrogates.
using Texts = std::vector<std::string>;

constexpr std::chrono::milliseconds kSignalCheckPeriod(50);

// A lone surrogate stays one, and bytes that are not UTF-8 become U+FFFD.
py::str Decode(std::string_view text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), size, "surrogatepass");
  if (decoded == nullptr) {
    PyErr_Clear();
    decoded = PyUnicode_DecodeUTF8(text.data(), size, "replace");
  }
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

template <typename Items, typename Convert>
py::list ListOf(const Items& items, Convert convert) {
  py::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

py::bytes Bytes(const std::string& text) { return text; }

template <typename Id>
uint64_t Number(Id id) {
  return static_cast<uint64_t>(id);
}

[[noreturn]] void Raise(const char* error, const absl::Status& status) {
  const py::object type = py::module_::import("startrail.errors").attr(error);
  PyErr_SetString(type.ptr(), EscapeText(std::string(status.message())).c_str());
  throw py::error_already_set();
}

Message Await(Pass& pass) {
  while (true) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    // At exit, Python unwinds a daemon thread that asks for the lock. From the destructor of
    // gil_scoped_release, that would abort the process.
    PyThreadState* const thread = PyEval_SaveThread();
    std::optional<Message> message = pass.Next(kSignalCheckPeriod);
    PyEval_RestoreThread(thread);
    if (message) return *std::move(message);
  }
}

py::tuple DescribeField(const Field& field) {
  static constexpr std::array kTypes = {"unsigned", "signed", "bool", "string", "bytes", "list"};
  static constexpr std::array kRoles = {"label", "time", "amount", "coordinate", "reference"};
  return py::make_tuple(Decode(field.name), kTypes.at(Number(field.type)),
                        kRoles.at(Number(field.role)), Decode(field.entity));
}

py::tuple DescribeType(const RecordType& type) {
  static constexpr std::array kKinds = {"entity", "table", "note", "event"};
  return py::make_tuple(type.id, Decode(type.name), kKinds.at(Number(type.kind)),
                        ListOf(type.fields, DescribeField), type.counted, type.period);
}

py::dict AwaitHeader(Pass& pass, const py::function& on_listening) {
  Message message = Await(pass);
  if (const auto* listening = std::get_if<Listening>(&message)) {
    on_listening(Decode(listening->address));
    message = Await(pass);
  }
  if (const auto* status = std::get_if<absl::Status>(&message)) {
    Raise(absl::IsDataLoss(*status) ? "IncompleteTraceError" : "TraceError", *status);
  }
  const TraceHeader& header = std::get<TraceHeader>(message);
  return py::dict("producer"_a = Decode(header.producer), "jvm"_a = Decode(header.jvm),
                  "command_line"_a = ListOf(header.command_line, Decode),
                  "engine"_a = Decode(header.engine), "spec"_a = Decode(header.expanded_spec),
                  "process_id"_a = header.process_id,
                  "start_unix_nanos"_a = header.start_unix_nanos, "part"_a = header.part,
                  "record_types"_a = ListOf(header.schema.types, DescribeType));
}

py::object AwaitBatch(Pass& pass) {
  Message message = Await(pass);
  if (auto* batch = std::get_if<Batch>(&message)) return py::cast(std::move(*batch));
  if (const auto* ending = std::get_if<Ending>(&message)) {
    return py::make_tuple(py::tuple(ListOf(ending->problems, Decode)),
                          py::tuple(ListOf(ending->notes, Decode)), ending->saw_end_of_run);
  }
  const absl::Status& status = std::get<absl::Status>(message);
  Raise(absl::IsFailedPrecondition(status) ? "MissingEventsError" : "TraceError", status);
}

Filter MakeFilter(Texts events, Texts classes, Texts methods, Texts threads, Texts under,
                  size_t space, Texts library, Texts app, std::string at) {
  return {{.events = std::move(events),
           .classes = std::move(classes),
           .methods = std::move(methods),
           .space = kSpaces.at(space),
           .rule = WithPlainPrefixes({std::move(library), std::move(app)})},
          {std::move(threads), std::move(under), std::move(at)}};
}

Pipeline MakePipeline(const Filter& filter, const Texts& metrics, std::string every,
                      std::string run_time) {
  PipelineChoices choices{
      .off = {"printers"}, .every = std::move(every), .run_time = std::move(run_time)};
  Pipeline pipeline;
  pipeline.rule = filter.rule;
  pipeline.jobs = ReplayOptions().Jobs();
  absl::StatusOr<std::vector<const OperationType*>> chosen = pipeline.MatchAll(metrics);
  if (chosen.ok() && !chosen->empty()) {
    for (const OperationType& type : pipeline.operations()) {
      const bool wanted = std::ranges::find(*chosen, &type) != chosen->end();
      if (type.metric != nullptr && !wanted) choices.off.push_back(type.name);
    }
  }
  const absl::Status status = chosen.ok() ? choices.Apply(pipeline) : chosen.status();
  if (status.ok()) return pipeline;
  // The arguments have the names of the command's options.
  throw py::value_error(EscapeText(std::string(absl::StripPrefix(status.message(), "--"))));
}

// A method of Pass that starts the job with copies of its arguments.
template <typename... Settings>
auto Starter(absl::StatusOr<Coverage> (*job)(TraceReader&, Outlet&, Settings...)) {
  return [job](Pass& pass, Settings... settings) {
    pass.Start(
        [=](TraceReader& reader, Outlet& outlet) { return job(reader, outlet, settings...); });
  };
}

void BindPass(py::module_& module) {
  py::class_<Pipeline>(module, "Pipeline").def(py::init(&MakePipeline));
  py::class_<Filter>(module, "Filter").def(py::init(&MakeFilter));
  py::class_<CallChoice>(module, "CallChoice").def(py::init<Texts, Texts, bool, bool, uint64_t>());
  py::class_<Pass>(module, "Pass")
      .def(py::init<std::string, bool>())
      .def("await_header", AwaitHeader)
      .def("start_entities", Starter(EntitiesJob))
      .def("start_records", Starter(RecordsJob))
      .def("start_calls", Starter(CallsJob))
      .def("start_counts", Starter(CountsJob))
      .def("start_each", Starter(EachJob))
      .def("start_stack", Starter(StackJob))
      .def("start_gc_events", Starter(GcEventsJob))
      .def("start_metrics", Starter(MetricsJob))
      .def("await_batch", AwaitBatch)
      .def("close", &Pass::Close);
}

void BindResults(py::module_& module) {
  py::class_<Batch>(module, "Batch")
      .def("threads",
           [](const Batch& batch) {
             return ListOf(batch.threads, [](const auto& entity) {
               const auto& [id, info] = entity;
               return py::make_tuple(Number(id), Decode(info.name), info.is_virtual);
             });
           })
      .def("classes",
           [](const Batch& batch) {
             return ListOf(batch.classes, [](const auto& entity) {
               const auto& [id, info] = entity;
               return py::make_tuple(Number(id), Decode(info.name), info.loader, info.library,
                                     info.hidden);
             });
           })
      .def("methods",
           [](const Batch& batch) {
             return ListOf(batch.methods, [](const auto& entity) {
               const auto& [id, info] = entity;
               return py::make_tuple(Number(id), Number(info.class_id), Decode(info.name),
                                     Decode(info.descriptor), info.access_flags);
             });
           })
      .def_readonly("retired_classes", &Batch::retired_classes)
      .def_readonly("retired_methods", &Batch::retired_methods)
      .def("cells",
           [](const Batch& batch) {
             return py::bytes(reinterpret_cast<const char*>(batch.cells.data()),
                              batch.cells.size() * sizeof(uint64_t));
           })
      .def("text", [](const Batch& batch, size_t index) { return Decode(batch.texts.at(index)); })
      .def("data", [](const Batch& batch, size_t index) { return Bytes(batch.texts.at(index)); });
}

py::object FindMetricNamed(const std::string& name) {
  const MetricChoice choice = FindMetric(name);
  if (choice.metric == nullptr) return py::none();
  return py::make_tuple(choice.metric->name, SpaceName(choice.space.value_or(Space::kWhole)));
}

py::dict MetricDefinitions() {
  py::dict definitions;
  for (const auto& [name, metric] : Metrics()) definitions[name.c_str()] = metric.definition;
  return definitions;
}

py::dict Opcodes() {
  py::dict mnemonics;
  for (int code = 0; code < kOpcodeCount; ++code) {
    Instruction instruction;
    instruction.opcode = static_cast<Opcode>(code);
    for (const bool wide : {false, true}) {
      instruction.wide = wide;
      mnemonics[py::int_(OpcodeCell(instruction))] = instruction.Mnemonic();
    }
  }
  return mnemonics;
}

int64_t AddRun(const std::string& path, const std::string& xml, const std::string& source,
               const std::string& benchmark, const std::string& jvm,
               std::map<std::string, std::string> tags, const Texts& notes, bool replace) {
  absl::StatusOr<db::Run> run = db::RunOfTrace(xml, source, jvm, notes);
  if (!run.ok()) Raise("DatabaseError", run.status());
  if (!benchmark.empty()) run->benchmark = benchmark;
  if (run->benchmark.empty()) throw py::value_error("give a benchmark, as a stream has no name");
  run->tags = std::move(tags);
  absl::StatusOr<std::vector<int64_t>> ids;
  {
    const py::gil_scoped_release unlocked;  // it may wait for another process
    absl::StatusOr<db::Database> database = db::Database::Open(path, db::Access::kCreate);
    ids = database.ok() ? database->Add({&*run, 1}, replace) : database.status();
  }
  if (!ids.ok()) Raise("DatabaseError", ids.status());
  return ids->front();
}

void RequireReplaceable(const std::string& path) {
  const absl::Status status = CheckReplaceable(path);
  if (status.ok()) return;
  PyErr_SetString(PyExc_FileExistsError, EscapeText(std::string(status.message())).c_str());
  throw py::error_already_set();
}

py::list PartsOf(const std::string& trace) {
  const absl::StatusOr<TraceInput> input = OpenTraceInput(trace, {});
  if (!input.ok()) Raise("TraceError", input.status());
  return ListOf(input->sources, [](const auto& source) { return Bytes(source.name); });
}

}  // namespace
}  // namespace startrail::python

PYBIND11_MODULE(_native, module) {
  namespace python = startrail::python;
  module.attr("VERSION") = STARTRAIL_VERSION;
  module.attr("CALL_COLUMNS") = startrail::kCallColumns;
  python::BindPass(module);
  python::BindResults(module);
  module.def("add_run", python::AddRun);
  module.def("check_replaceable", python::RequireReplaceable);
  module.def("escape_text", [](const std::string& text) { return startrail::EscapeText(text); });
  module.def("find_metric", python::FindMetricNamed);
  module.def("metric_definitions", python::MetricDefinitions);
  module.def("opcodes", python::Opcodes);
  module.def("parts_of", python::PartsOf);
}
