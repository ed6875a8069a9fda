// Records each method that the JIT compiles, with its machine code and that code's source lines.
#include <span>
#include <string>
#include <string_view>

#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/events/method_source.h"
#include "base/varint.h"

namespace startrail {
namespace {

struct CodeLines {
  uint64_t pairs = 0;
  std::string packed;
};

// Inlined code has the line of the outermost call.
CodeLines LinesOfCode(const LineTable& table, const char* code,
                      std::span<const jvmtiAddrLocationMap> map) {
  CodeLines lines;
  std::optional<jint> last;
  for (const jvmtiAddrLocationMap& entry : map) {
    const std::optional<jint> line = table.LineAt(entry.location);
    if (!line || line == last) continue;
    last = line;
    ++lines.pairs;
    AppendVarint(lines.packed, static_cast<const char*>(entry.start_address) - code);
    AppendVarint(lines.packed, *line);
  }
  return lines;
}

class CompilationEvents : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    const Spec& spec = session().spec();
    constexpr RecordId kEvent = RecordId::kCompiledMethodLoad;
    if (!spec.Wants(kEvent)) return absl::OkStatus();
    with_code_ = spec.Has(kEvent, "code");
    with_lines_ = spec.Has(kEvent, "lineno_table") || spec.Has(kEvent, "lineno_table_size");
    capabilities().can_generate_compiled_method_load_events = 1;
    capabilities().can_get_line_numbers = 1;
    callbacks().CompiledMethodLoad = Callback<&CompilationEvents::OnLoad>;
    return Listen();
  }

  // After an attach, the trace begins with the code that the JVM already has.
  void OnVmInit(Jni /*jni*/) override {
    if (!jvmti() || !session().late()) return;
    if (const absl::Status status = jvmti().GenerateEvents(JVMTI_EVENT_COMPILED_METHOD_LOAD);
        !status.ok()) {
      session().recorder().Emit(RecordId::kLost, {"compilation", std::string(status.message()), 0});
    }
  }

 private:
  void OnLoad(jmethodID method, jint code_size, const void* code, jint map_length,
              const jvmtiAddrLocationMap* map, const void* /*compile_info*/) {
    Recorder& recorder = session().recorder();
    const uint64_t time = recorder.Now();
    const Jni jni = CurrentJni(session().vm());
    const std::optional<MethodName> name = NameOfMethod(jvmti(), jni, method);
    if (!name) {
      return recorder.Emit(RecordId::kLost,
                           {"compilation", "the method was gone when the JVM reported it", 1});
    }
    if (name->is_probe || !session().spec().scope.CoversMethod(name->class_name, name->name))
      return;

    const std::string_view bytes(static_cast<const char*>(code), with_code_ ? code_size : 0);
    const CodeLines lines = with_lines_ && map != nullptr
                                ? LinesOfCode(LineTable(jvmti(), method), bytes.data(),
                                              {map, static_cast<size_t>(map_length)})
                                : CodeLines();
    recorder.Emit(RecordId::kCompiledMethodLoad,
                  {time, session().classes().MethodOf(jni, method).id,
                   reinterpret_cast<uintptr_t>(code), code_size, bytes, lines.pairs, lines.packed});
  }

  bool with_code_ = false;
  bool with_lines_ = false;
};

}  // namespace

void AddCompilationEvents(Session& session) { session.Add<CompilationEvents>(); }

}  // namespace startrail
