#include "tools/viewer/workspace.h"

#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/str_replace.h"
#include "proto/container/command_line.h"
#include "tools/viewer/index/names.h"
#include "tools/viewer/page/bundle.h"
#include "tools/viewer/request.h"
#include "tools/walk/first_difference.h"
#include "tools/walk/stacks.h"

namespace startrail::viewer {
namespace {

using nlohmann::json;
using Names = std::vector<std::string>;
using Sources = std::vector<std::unique_ptr<Source>>;

absl::Status AskTrace(TraceIndex& index, const Question& question, JsonObject& out,
                      std::set<std::string>& rows) {
  const absl::StatusOr<Fit> fit = FitView(question.view, index, question.wanted);
  if (!fit.ok()) return fit.status();
  JsonObject settings;
  JsonObject choices;
  JsonObject entities;
  for (const auto& [key, text] : fit->settings.texts) settings.Add(key, text);
  for (const auto& [key, number] : fit->settings.numbers) settings.Add(key, number);
  for (const auto& [key, names] : fit->choices) choices.Add(key, names);
  for (const Dimension& by : fit->table->dimensions) entities.Add(by.name, by.entity);
  out.Add("settings", settings).Add("choices", choices).Add("entities", entities);

  const absl::StatusOr<Scope> scope = Scope::Open(index, question.filter);
  if (!scope.ok()) return scope.status();
  const absl::StatusOr<Scope> highlight =
      question.highlight ? Scope::Open(index, *question.highlight) : scope;
  if (!highlight.ok()) return highlight.status();
  const absl::StatusOr<Answer> answer =
      Ask(question.view.query, {index, *fit->table, fit->settings, *scope,
                                question.highlight ? &*highlight : nullptr, question.rows});
  if (!answer.ok()) return answer.status();
  out.Add("data", answer->data);
  rows.insert(answer->rows.begin(), answer->rows.end());
  return absl::OkStatus();
}

// A profiler's results are drawn by the views of methods, from the file itself.
bool Shows(const Declaration& view, const Source& source) {
  return source.index != nullptr || (source.profile && view.query == "methods");
}

// A layout may have been saved on a longer trace. If no trace reaches its time, that time is void.
Selection SelectionFor(const Sources& sources, const json& request, size_t source) {
  Selection selection = ReadSelection(request, source);
  for (size_t number = 0; selection.time && number < sources.size(); ++number) {
    const TraceIndex* index = sources[number]->index.get();
    const Selection::Time time = *ReadSelection(request, number).time;
    if (index != nullptr && time.from < index->end()[time.axis]) return selection;
  }
  selection.time.reset();
  return selection;
}

using QuestionReader = Question (*)(const json& panel, const Selection& selection);

// `request` has the selection.
std::string AskPanel(const Sources& sources, const json& panel, const json& request,
                     QuestionReader read = ReadQuestion) {
  std::set<std::string> rows;
  std::vector<JsonObject> answers;
  const auto ask_all = [&](const Names* shared) {
    answers.clear();
    for (size_t number = 0; number < sources.size(); ++number) {
      Source& source = *sources[number];
      Question question = read(panel, SelectionFor(sources, request, number));
      question.rows = shared;
      const bool chosen = panel.value("source", number) == number ||
                          panel.value("source", number) >= sources.size();
      if (!chosen || !Shows(question.view, source)) continue;
      JsonObject& out = answers.emplace_back().Add("source", number);
      if (source.index == nullptr) continue;
      const std::lock_guard lock(source.mutex);
      const absl::Status status = AskTrace(*source.index, question, out, rows);
      if (!status.ok()) out.Add("error", std::string(status.message()));
    }
  };
  ask_all(nullptr);
  // What is a top row of one trace is then looked up in all.
  if (panel.value("overlay", false) && answers.size() > 1) {
    const Names shared(rows.begin(), rows.end());
    ask_all(&shared);
  }
  return JsonText(answers);
}

std::vector<RawJson> AskLayout(const Sources& sources, const json& layout) {
  std::vector<RawJson> answers;
  for (const json& panel : layout.at("panels"))
    answers.push_back({AskPanel(sources, panel, layout)});
  return answers;
}

bool HasApplicationCode(const std::unique_ptr<Source>& source) {
  const std::lock_guard lock(source->mutex);
  return source->index != nullptr && source->index->catalog().HasApplicationCode();
}

// Why no source can fill the panel; empty if one can.
std::string WhyMissing(const Sources& sources, const json& panel) {
  const Question question = ReadQuestion(panel, {});
  std::string why = "This view needs a trace.";
  for (const std::unique_ptr<Source>& source : sources) {
    if (!Shows(question.view, *source)) continue;
    if (source->index == nullptr) return "";
    const std::lock_guard lock(source->mutex);
    why = std::string(FitView(question.view, *source->index, question.wanted).status().message());
    if (why.empty()) break;
  }
  return why;
}

json Overview(const Sources& sources) {
  json panels = json::array();
  for (const std::string kind : {"trace", "profile"}) {
    const auto is_kind = [&](const std::unique_ptr<Source>& source) {
      return kind == "trace" ? source->index != nullptr : source->profile.has_value();
    };
    if (!std::ranges::any_of(sources, is_kind)) continue;
    for (const json& panel : Declared()["overview"][kind]) {
      if (WhyMissing(sources, panel).empty()) panels.push_back(panel);
    }
  }
  return panels;
}

std::string Describe(const Sources& sources) {
  std::vector<JsonObject> described;
  for (const std::unique_ptr<Source>& source : sources) {
    JsonObject& out = described.emplace_back().Add("name", DisplayName(source->name));
    out.Add("kind", source->index ? "trace" : source->profile ? "profile" : "database");
    if (source->profile) out.Add("profile", *source->profile);
    if (source->index == nullptr) continue;
    const TraceIndex& index = *source->index;
    Names notices;
    for (const std::string& notice : index.notices()) notices.push_back(EscapeText(notice));
    out.Add("about", DisplayName(index.header().jvm + "  " +
                                 ShareableCommandLine(index.header().command_line)))
        .Add("application", HasApplicationCode(source))
        .Add("graph", index.header().schema.Find("ObjectGraph") != nullptr)
        .Add("end", index.end())
        .Add("notices", notices);
  }
  JsonObject missing;
  for (const json& view : Declared()["views"]) {
    const std::string why = WhyMissing(sources, {{"view", view["id"]}});
    if (!why.empty()) missing.Add(view["id"].get<std::string>(), why);
  }
  return JsonObject()
      .Add("sources", described)
      .Add("missing", missing)
      .Add("overview", RawJson{Overview(sources).dump()})
      .Text();
}

Question ReadPhaseQuestion(const json& panel, const Selection& selection) {
  Question question = ReadQuestion(panel, selection);
  question.view.query = "phases";
  question.view.slots.push_back({"detector", "choice", {}, {"hotspot", "trigger", "set"}});
  question.view.slots.push_back({"intervals", "number", {}, {}, 100, 2, 1000});
  question.view.slots.push_back({"threshold", "number", {}, {}, 60, 0, 100});
  question.view.slots.push_back({"sample", "number", {}, {}, 2, 1, 100});
  question.view.slots.push_back({"noise", "number", {}, {}, 1, 0, 100});
  question.highlight = selection;
  return question;
}

std::string AskEachTrace(const Sources& sources,
                         const std::function<absl::StatusOr<JsonObject>(Source&)>& ask) {
  std::vector<JsonObject> answers;
  for (size_t number = 0; number < sources.size(); ++number) {
    Source& source = *sources[number];
    if (source.index == nullptr) continue;
    const std::lock_guard lock(source.mutex);
    const absl::StatusOr<JsonObject> data = ask(source);
    JsonObject& out = answers.emplace_back().Add("source", number);
    data.ok() ? out.Add("data", *data) : out.Add("error", std::string(data.status().message()));
  }
  return JsonText(answers);
}

// Without a name, for the table of calls; with one, for that row's flame graph.
std::string AskCalls(const Sources& sources, const json& request) {
  const CallQueries::Choice choice{request.value("choice", ""), request.value("ownThread", false)};
  return AskEachTrace(sources, [&](Source& source) {
    return request.contains("name") ? source.calls.AskFlame(*source.index, choice, request["name"],
                                                            request.value("which", ""))
                                    : source.calls.AskTable(*source.index, choice);
  });
}

// Against the first other trace.
absl::StatusOr<std::string> PlaceOfFirstDifference(const Sources& sources, Source& own) {
  const auto other = std::ranges::find_if(sources, [&](const std::unique_ptr<Source>& source) {
    return source->index != nullptr && source.get() != &own;
  });
  if (other == sources.end()) return absl::NotFoundError("there is no other trace");
  const std::scoped_lock lock(own.mutex, (*other)->mutex);
  absl::Status status = own.steps.Open(*own.index);
  status.Update((*other)->steps.Open(*(*other)->index));
  if (!status.ok()) return status;
  const auto found =
      FindFirstDifferences({&own.steps.run(), &(*other)->steps.run()}, own.steps.spaces());
  if (!found.ok()) return found.status();
  if (found->empty())
    return absl::NotFoundError("the application's code went the same way in both");
  const Difference::Side& side = found->front().sides[0];
  const std::optional<Moment> moment = side.at ? side.at : side.next;
  if (!moment)
    return absl::NotFoundError("only the other trace has the thread " + found->front().thread);
  Cursor cursor(own.steps.run(), *moment);
  return PlaceOfMoment(cursor);
}

absl::StatusOr<std::string> AskSteps(const Sources& sources, const std::string& question,
                                     const json& asked) {
  Source& source = *sources.at(asked.at("source"));
  if (source.index == nullptr) return absl::NotFoundError("Only a trace has steps.");
  const StepQueries::Request request{asked.value("place", ""), asked.value("withLibrary", false),
                                     asked.value("withValues", false)};
  const auto as_answer =
      [](const absl::StatusOr<std::string>& place) -> absl::StatusOr<std::string> {
    if (!place.ok()) return place.status();
    return JsonObject().Add("place", *place).Text();
  };
  if (asked.value("move", "") == "difference")
    return as_answer(PlaceOfFirstDifference(sources, source));
  const std::lock_guard lock(source.mutex);
  if (absl::Status status = source.steps.Open(*source.index); !status.ok()) return status;
  if (question == "step") return as_answer(source.steps.Move(request, asked.at("move")));
  const absl::StatusOr<JsonObject> answer =
      question == "moment" ? source.steps.Describe(request)
                           : source.steps.ListCallees(request, asked.value("from", ""));
  if (!answer.ok()) return answer.status();
  return answer->Text();
}

template <typename Work>
absl::StatusOr<std::string> Guarded(const char* what, Work work) {
  try {
    return work();
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    return absl::InvalidArgumentError(
        absl::StrCat(what, std::string(message.substr(message.find("] ") + 2))));
  } catch (const std::logic_error& error) {
    return absl::InvalidArgumentError(absl::StrCat(what, error.what()));
  }
}

}  // namespace

void Workspace::Load(const TraceIndex::Replayer& replay) {
  for (const std::unique_ptr<Source>& source : sources_) {
    if (source->index != nullptr) source->index->Build(replay);
  }
  loaded_ = true;
}

std::string Workspace::Status() const {
  std::vector<JsonObject> traces;
  for (const std::unique_ptr<Source>& source : sources_) {
    if (source->index == nullptr) continue;
    traces.emplace_back()
        .Add("name", DisplayName(source->name))
        .Add("read", source->bytes_read.load())
        .Add("size", source->size.load());
  }
  return JsonObject().Add("ready", loaded_.load()).Add("traces", traces).Text();
}

absl::StatusOr<std::string> Workspace::Answer(const std::string& question,
                                              const std::string& request) {
  if (question == "status") return Status();
  if (!loaded_) return absl::UnavailableError("The traces are still being read.");
  return Guarded("The request is wrong: ", [&]() -> absl::StatusOr<std::string> {
    const json asked = ParseRequest(request);
    if (question == "describe") return Describe(sources_);
    if (question == "phases")
      return AskPanel(sources_, asked.at("panel"), asked, ReadPhaseQuestion);
    if (question == "panel") return AskPanel(sources_, asked.at("panel"), asked);
    if (question == "calls") return AskCalls(sources_, asked);
    if (question == "deaths")
      return AskEachTrace(sources_,
                          [](Source& source) { return source.deaths.Ask(*source.index); });
    if (question == "step" || question == "moment" || question == "callees")
      return AskSteps(sources_, question, asked);
    if (question != "sql" && question != "code") return absl::NotFoundError("No such question.");
    Source& source = *sources_.at(asked.at("source"));
    const std::lock_guard lock(source.mutex);
    if (question == "sql") return source.AskDatabase(asked.at("sql"));
    if (source.index == nullptr) return absl::NotFoundError("Only a trace holds code.");
    const absl::StatusOr<JsonObject> code =
        DescribeCode(*source.index, source_path_, asked.at("name"));
    if (!code.ok()) return code.status();
    return code->Text();
  });
}

absl::Status Workspace::CheckLayout(const std::string& layout) {
  return Guarded("not a layout: ",
                 [&] {
                   const json parsed = ParseRequest(layout);
                   const auto& panels = parsed.at("panels").get_ref<const json::array_t&>();
                   if (panels.size() > kMaxPanels)
                     throw std::length_error("it has over 100 panels");
                   for (const json& panel : panels) ReadQuestion(panel, ReadSelection(parsed));
                   return std::string();
                 })
      .status();
}

std::vector<std::string> Workspace::Unmatched(const std::string& layout) {
  if (layout.empty()) return {};
  Selection selection = ReadSelection(ParseRequest(layout));
  selection.time.reset();
  Names sentences;
  for (const std::unique_ptr<Source>& source : sources_) {
    if (source->index == nullptr) continue;
    const std::lock_guard lock(source->mutex);
    const absl::StatusOr<Scope> scope = Scope::Open(*source->index, selection);
    const std::string why = scope.ok() ? scope->Unmatched() : std::string(scope.status().message());
    if (!why.empty()) sentences.push_back(source->name + ": " + why);
  }
  return sentences;
}

absl::StatusOr<std::string> Workspace::Render(const std::string& layout) {
  return Guarded("not a layout: ", [&] {
    const bool has_application = std::ranges::any_of(sources_, HasApplicationCode);
    json shown = layout.empty() ? json{{"panels", Overview(sources_)}} : ParseRequest(layout);
    if (layout.empty() && has_application) shown["space"] = "app";
    JsonObject answers;
    answers.Add("description", RawJson{Describe(sources_)})
        .Add("layout", RawJson{shown.dump()})
        .Add("answers", AskLayout(sources_, shown));
    if (has_application) {
      shown["space"] = ReadSelection(shown).application_only ? "whole" : "app";
      answers.Add("otherSpace", AskLayout(sources_, shown));
    }
    const std::string report = answers.Text();
    // JSON has < only inside strings, so no name can end the element.
    std::string html(PageHtml());
    return html.replace(html.find(kReportMark), kReportMark.size(),
                        R"(<script id="report" type="application/json">)" +
                            absl::StrReplaceAll(report, {{"<", "\\u003c"}}) + "</script>");
  });
}

}  // namespace startrail::viewer
