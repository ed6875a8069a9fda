#include "tools/viewer/index/packed_chunk.h"

#include <utility>

#include "base/varint.h"

namespace startrail::viewer {
namespace {

// A string's own memory is aligned.
template <typename T>
void AppendArray(std::string& out, std::span<const T> items) {
  AppendVarint(out, items.size());
  if (items.empty()) return;
  out.append(-out.size() % sizeof(T), '\0');
  out.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

template <typename T>
std::span<const T> TakeArray(std::string_view& in) {
  const size_t count = TakeVarint(in).value_or(0);
  if (count == 0) return {};
  in.remove_prefix(-reinterpret_cast<uintptr_t>(in.data()) % sizeof(T));
  const std::span items(reinterpret_cast<const T*>(in.data()), count);
  in.remove_prefix(items.size_bytes());
  return items;
}

}  // namespace

void AppendChunk(std::string& out, const PackedChunk& chunk) {
  for (const uint64_t number :
       {static_cast<uint64_t>(chunk.thread), chunk.time, chunk.words, chunk.book}) {
    AppendVarint(out, number);
  }
  AppendArray<char>(out, chunk.entries);
  AppendArray(out, chunk.phrases);
  AppendArray(out, chunk.spelt);
  AppendArray(out, chunk.rest);
}

PackedChunk TakePackedChunk(std::string_view& in) {
  PackedChunk chunk;
  chunk.thread = ThreadId{TakeVarint(in).value_or(0)};
  for (uint64_t* number : {&chunk.time, &chunk.words, &chunk.book}) {
    *number = TakeVarint(in).value_or(0);
  }
  const std::span<const char> entries = TakeArray<char>(in);
  chunk.entries = {entries.data(), entries.size()};
  chunk.phrases = TakeArray<uint16_t>(in);
  chunk.spelt = TakeArray<uint32_t>(in);
  chunk.rest = TakeArray<uint32_t>(in);
  return chunk;
}

void PhraseBook::Add(std::span<const uint32_t> spelt) {
  size_t start = spelt_.size();
  spelt_.insert(spelt_.end(), spelt.begin(), spelt.end());
  for (; start < spelt_.size(); start += 1 + spelt_[start]) starts_.push_back(start);
}

PackedChunk ChunkPacker::Pack(const Chunk& chunk) {
  PackEntries(chunk);
  const uint64_t book = chunk.words.segments().empty() ? 0 : chunk.words.dictionary()->serial();
  if (book != 0 && std::exchange(book_, book) != book) known_phrases_ = 0;
  phrases_.resize(chunk.words.segments().size());
  spelt_.clear();
  for (size_t i = 0; i < phrases_.size(); ++i) {
    const uint16_t number = chunk.words.segments()[i];
    const std::span<const uint32_t> words = (*chunk.words.dictionary())[number];
    phrases_[i] = number;
    // A dictionary numbers its segments as they first occur.
    if (number == known_phrases_) {
      spelt_.push_back(words.size());
      spelt_.insert(spelt_.end(), words.begin(), words.end());
      ++known_phrases_;
    }
  }
  return {chunk.thread, chunk.time, chunk.words.size(), book, entries_.bytes(),
          phrases_,     spelt_,     chunk.words.rest()};
}

void ChunkPacker::PackEntries(const Chunk& chunk) {
  entries_.Clear();
  for (const Entry& entry : chunk.entries) {
    const RecordType* type = entry.record.type;
    if (type == nullptr) {
      entries_.AddWord(entry.position, entry.word);
      continue;
    }
    values_.assign(entry.record.values.begin(), entry.record.values.end());
    for (size_t i = 0; i < values_.size() && type->kind == RecordKind::kEvent; ++i) {
      if (type->fields[i].type != FieldType::kString) values_[i].bytes = {};
    }
    entries_.AddRecord(entry.position, *type, values_);
  }
}

}  // namespace startrail::viewer
