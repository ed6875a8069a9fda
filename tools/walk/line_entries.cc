#include "tools/walk/line_entries.h"

#include <utility>

#include "tools/analyses/source_places.h"

namespace startrail {

void LineEntries::Follow(const Cursor& cursor) {
  program_ = &cursor.program();
  if (std::exchange(era_, cursor.era()) == cursor.era()) return;
  methods_.clear();
  paths_.clear();
}

const std::vector<uint32_t>& LineEntries::LinesOf(MethodId method) {
  const auto [known, added] = methods_.try_emplace(method);
  const MethodCode* const code = added ? program_->CodeOf(method) : nullptr;
  if (code != nullptr) known->second = LineNumbers(*code->file, *code);
  return known->second;
}

const std::vector<uint32_t>& LineEntries::LinesOf(Token path) {
  const auto [known, added] = paths_.try_emplace(path);
  std::vector<const Instruction*> instructions;
  if (!added || !program_->Expand(path, instructions)) return known->second;
  const MethodId method = program_->tables()[path].method;
  for (const Instruction* instruction : instructions)
    known->second.push_back(
        LinesOf(method)[instruction - program_->CodeOf(method)->instructions.data()]);
  return known->second;
}

}  // namespace startrail
