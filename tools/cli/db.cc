// startrail db list, compare, remove and query
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tools/command/command.h"
#include "tools/db/database.h"
#include "tools/db/listing.h"
#include "tools/db/run_choice.h"

namespace startrail {
namespace {

void DeclareTableFormat(Arguments& arguments, std::string& format) {
  arguments.AddChoice("--format", format, {"text", "tsv", "csv", "json"}, "How to write the rows");
}

// A command about the runs that its arguments pick.
class RunsCommand : public Command {
 protected:
  virtual db::Access access() const { return db::Access::kRead; }

  void DeclareRuns(Arguments& arguments, const char* runs_name) {
    arguments.Add("DATABASE", path_, "The SQLite file");
    arguments.Add(runs_name, choice_.runs, "Ids of runs, or globs of their benchmarks");
    arguments.Add("--jvm", choice_.jvm, "Only runs that have this glob in their JVM's name");
    arguments.Add("--tag", choice_.tags, "Only runs with this NAME or NAME=GLOB; may be repeated");
  }

  virtual int RunOn(db::Database& database, const std::vector<db::RunLabel>& runs) = 0;

 private:
  int Run() final {
    if (const absl::Status status = db::ParseTags(choice_.tags).status(); !status.ok())
      return FailUsage(status);
    absl::StatusOr<db::Database> database = db::Database::Open(path_, access());
    if (!database.ok()) return Fail(database.status());
    const absl::StatusOr<std::vector<db::RunLabel>> all = database->List();
    if (!all.ok()) return Fail(all.status());
    const absl::StatusOr<std::vector<db::RunLabel>> runs = choice_.From(*all);
    if (!runs.ok()) return Fail(runs.status());
    if (runs->empty()) Warn(choice_.WhyNone(*all));
    return RunOn(*database, *runs);
  }

  std::string path_;
  db::RunChoice choice_;
};

class DbList : public RunsCommand {
  void Declare(Arguments& arguments) override {
    DeclareRuns(arguments, "[RUN]");
    DeclareTableFormat(arguments, format_);
  }

  int RunOn(db::Database& /*database*/, const std::vector<db::RunLabel>& runs) override {
    db::WriteRuns(runs, format_, std::cout);
    return kExitOk;
  }

  std::string format_ = "text";
};

class DbCompare : public RunsCommand {
  void Declare(Arguments& arguments) override {
    DeclareRuns(arguments, "[RUN]");
    arguments.Add("--metric", options_.metrics, "Only this metric or glob; may be repeated");
    arguments.Add("--space", options_.space, "whole, app, lib, or a glob of spaces");
    DeclareTableFormat(arguments, options_.format);
  }

  int RunOn(db::Database& database, const std::vector<db::RunLabel>& labels) override {
    if (labels.empty()) return Fail(absl::NotFoundError("there is nothing to compare"));
    std::vector<db::Run> runs;
    int code = kExitOk;
    for (const db::RunLabel& label : labels) {
      absl::StatusOr<db::Run> run = database.Load(label.id);
      if (!run.ok()) return Fail(run.status());
      runs.push_back(*std::move(run));
      const std::string name = absl::StrCat("run ", label.id, ": ");
      if (!label.complete) {
        Warn(name + "its trace was cut short or damaged");
        code = kExitDamaged;
      }
      for (const absl::string_view note : absl::StrSplit(label.notes, '\n', absl::SkipEmpty())) {
        Warn(absl::StrCat(name, note));
      }
    }
    const absl::Status status = db::WriteComparison(runs, options_, std::cout);
    return status.ok() ? code : Fail(status);
  }

  db::ComparisonOptions options_;
};

class DbRemove : public RunsCommand {
  db::Access access() const override { return db::Access::kWrite; }

  void Declare(Arguments& arguments) override { DeclareRuns(arguments, "RUN"); }

  int RunOn(db::Database& database, const std::vector<db::RunLabel>& runs) override {
    std::vector<int64_t> ids;
    ids.reserve(runs.size());
    for (const db::RunLabel& run : runs) ids.push_back(run.id);
    if (const absl::Status status = database.Remove(ids); !status.ok()) return Fail(status);
    for (const int64_t id : ids) std::cout << id << '\n';
    return kExitOk;
  }
};

class DbQuery : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("DATABASE", path_, "The SQLite file");
    arguments.Add("SQL", query_.sql, "One SELECT statement");
    arguments.Add("--param", query_.parameters, "The text for the next ? in it; may be repeated");
    DeclareTableFormat(arguments, format_);
  }

  int Run() override {
    absl::StatusOr<db::Database> database = db::Database::Open(path_, db::Access::kRead);
    if (!database.ok()) return Fail(database.status());
    const absl::Status status = db::WriteAnswer(*database, query_, format_, std::cout);
    return status.ok() ? kExitOk : Fail(status);
  }

  std::string path_;
  db::Query query_;
  std::string format_ = "text";
};

const RegisterCommandGroup kDb("db", "Keep the metrics of many runs in a database");
const RegisterCommand<DbList> kDbList("db list", "List the runs");
const RegisterCommand<DbCompare> kDbCompare("db compare", "Show the metrics of runs side by side");
const RegisterCommand<DbRemove> kDbRemove("db remove", "Remove runs");
const RegisterCommand<DbQuery> kDbQuery("db query", "Answer an SQL query");

}  // namespace
}  // namespace startrail
