// The classes that a Program has forgotten, in blocks in a temporary file. Their names tell a
// pattern that matched such a class from one that matches nothing. An archive that `recalls` also
// keeps their class files, and finds them by id.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "base/temporary_file.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

class ClassArchive {
 public:
  static constexpr size_t kClassesInBlock = 64;
  static constexpr size_t kKeptBlocks = 64;
  static constexpr TemporaryFile::Storage kStorage = TemporaryFile::Storage::kCompressed;

  explicit ClassArchive(bool recalls) : recalls_(recalls) {}
  // Opens one that recalls, from its file and its Directory.
  ClassArchive(std::shared_ptr<TemporaryFile> file, std::string_view directory);

  bool recalls() const { return recalls_; }
  // Fails once the file could not be read back. Some classes are then missing.
  absl::Status status() const;
  const std::shared_ptr<TemporaryFile>& file() const { return file_; }
  std::string Directory() const;

  void Add(const Program& block);
  // The block that has it, or null. That lasts until kKeptBlocks others have been found.
  const Program* Find(ClassId id) { return Find(classes_, static_cast<uint64_t>(id)); }
  const Program* Find(MethodId id) { return Find(methods_, static_cast<uint64_t>(id)); }
  // Whether the test holds for any block. Also true if the file has failed, as it might have.
  bool Any(absl::FunctionRef<bool(const Program&)> test, bool with_files = false);
  // Visits at least the blocks that have a class of that name, without their files.
  void ForEachWith(std::string_view name, absl::FunctionRef<void(const Program&)> visit);

  // Keeps all the tables that the program has now, for a reader that will come back to this time.
  TemporaryFile::Extent AddTables(const Program& program);
  FlowTables ReadTables(TemporaryFile::Extent extent);
  // The same for any bytes. A failure shows in the status.
  TemporaryFile::Extent Append(std::string_view bytes);
  std::string Read(TemporaryFile::Extent extent);

 private:
  struct Block {
    TemporaryFile::Extent names;
    TemporaryFile::Extent files = {};
    std::vector<uint32_t> name_hashes = {};  // sorted
  };
  struct IdRange {
    uint64_t first = 0;
    uint64_t block = 0;
  };
  using IdRanges = absl::btree_map<uint64_t, IdRange>;  // by last id

  void AddIds(std::vector<uint64_t> ids, IdRanges& ranges) const;
  const Program* Find(const IdRanges& ranges, uint64_t id);
  Program Load(const Block& block, bool with_files);

  const bool recalls_;
  std::shared_ptr<TemporaryFile> file_ =
      std::make_shared<TemporaryFile>(kStorage, TemporaryFile::OnFailure::kKeepInMemory);
  std::vector<Block> blocks_;
  IdRanges classes_;
  IdRanges methods_;
  mutable std::recursive_mutex mutex_;            // guards what follows
  std::list<std::pair<uint64_t, Program>> kept_;  // the latest found first
  absl::Status status_;
};

}  // namespace startrail
