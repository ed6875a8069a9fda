#include "proto/container/messages.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "proto/records/entry_codec.h"
#include "proto/trace.pb.h"

namespace startrail {
namespace {

constexpr size_t kMaxHeaderBytes = size_t{16} << 20;
constexpr size_t kMaxFooterBytes = size_t{1} << 20;
constexpr int kMaxFields = 1024;

bool ParsePacket(std::string_view body, Packet& packet) {
  return packet.ParseFromArray(body.data(), static_cast<int>(body.size()));
}

void EncodeType(const RecordType& type, Packet::RecordType& out) {
  out.set_id(type.id);
  out.set_name(type.name);
  out.set_kind(static_cast<Packet::RecordType::Kind>(type.kind));
  if (type.counted) out.set_counted(true);
  if (type.names_thread) out.set_names_thread(true);
  if (type.period != 1) out.set_period(type.period);
  for (const Field& field : type.fields) {
    Packet::Field& message = *out.add_field();
    message.set_name(field.name);
    message.set_type(static_cast<Packet::Field::Type>(field.type));
    message.set_role(static_cast<Packet::Field::Role>(field.role));
    if (!field.entity.empty()) message.set_entity(field.entity);
    if (field.relative) message.set_relative(true);
  }
}

absl::StatusOr<Schema> DecodeSchema(const Packet::Header& header) {
  Schema schema;
  std::set<uint32_t> ids;
  for (const Packet::RecordType& message : header.record_type()) {
    if (message.id() == 0 || message.id() > EntryDecoder::kMaxTypeId ||
        !ids.insert(message.id()).second) {
      return absl::DataLossError("a record type's id is used twice, or is not from 1 to 65,535");
    }
    if (message.field_size() > kMaxFields) {
      return absl::DataLossError("a record type is over the limit of 1,024 fields");
    }
    RecordType& type = schema.types.emplace_back();
    type.id = message.id();
    type.name = message.name();
    type.kind = static_cast<RecordKind>(message.kind());
    type.counted = message.counted();
    type.names_thread = message.names_thread();
    type.period = message.period();
    for (const Packet::Field& field : message.field()) {
      type.fields.push_back({field.name(), static_cast<FieldType>(field.type()),
                             static_cast<FieldRole>(field.role()), field.entity(),
                             field.relative()});
    }
    if (type.kind == RecordKind::kEntity && type.fields.empty()) {
      return absl::DataLossError("an entity type has no id field");
    }
  }
  return schema;
}

}  // namespace

std::string EncodeHeader(const TraceHeader& header, uint64_t repeated_packets) {
  Packet packet;
  Packet::Header& message = *packet.mutable_header();
  message.set_version(header.version);
  message.set_producer(header.producer);
  message.set_jvm(header.jvm);
  for (const std::string& argument : header.command_line) message.add_command_line(argument);
  message.set_engine(header.engine);
  message.set_expanded_spec(header.expanded_spec);
  for (const RecordType& type : header.schema.types) EncodeType(type, *message.add_record_type());
  message.set_process_id(header.process_id);
  message.set_start_unix_nanos(header.start_unix_nanos);
  message.set_part(header.part);
  message.set_keep_parts(header.keep_parts);
  message.set_repeated_packets(repeated_packets);
  return packet.SerializeAsString();
}

absl::StatusOr<PartHeader> DecodeHeader(std::string_view body) {
  if (body.size() > kMaxHeaderBytes) {
    return absl::DataLossError("the header is over the limit of 16 MiB");
  }
  Packet packet;
  if (!ParsePacket(body, packet) || packet.header().version() == 0) {
    return absl::DataLossError("the header is malformed");
  }
  const Packet::Header& message = packet.header();
  if (message.version() > kFormatVersion) {
    return absl::UnimplementedError(absl::StrCat("the trace has format version ", message.version(),
                                                 ", and this Startrail reads up to ", "version ",
                                                 kFormatVersion, "; use a newer Startrail"));
  }
  absl::StatusOr<Schema> schema = DecodeSchema(message);
  if (!schema.ok()) return schema.status();
  return PartHeader{{.version = message.version(),
                     .producer = message.producer(),
                     .jvm = message.jvm(),
                     .command_line = {message.command_line().begin(), message.command_line().end()},
                     .engine = message.engine(),
                     .expanded_spec = message.expanded_spec(),
                     .schema = *std::move(schema),
                     .process_id = message.process_id(),
                     .start_unix_nanos = message.start_unix_nanos(),
                     .part = message.part(),
                     .keep_parts = message.keep_parts()},
                    message.repeated_packets()};
}

std::string EncodeCheckpoint(const Checkpoint& checkpoint) {
  Packet packet;
  Packet::Checkpoint& message = *packet.mutable_checkpoint();
  message.set_thread(static_cast<uint64_t>(checkpoint.thread));
  for (const Frame& frame : checkpoint.state.stack) {
    message.add_method(static_cast<uint64_t>(frame.method));
    message.add_token(frame.last);
    message.add_reached(frame.reached);
  }
  message.set_awaiting_operands(checkpoint.state.awaiting_operands);
  message.set_first_operand(checkpoint.state.first_operand);
  return packet.SerializeAsString();
}

absl::StatusOr<Checkpoint> DecodeCheckpoint(std::string_view body) {
  Packet packet;
  const bool parsed = ParsePacket(body, packet);
  const Packet::Checkpoint& message = packet.checkpoint();
  const int depth = message.method_size();
  if (!parsed || message.token_size() != depth || message.reached_size() != depth ||
      static_cast<size_t>(depth) > FlowDecoder::kMaxDepth) {
    return absl::DataLossError("a checkpoint is malformed");
  }
  Checkpoint checkpoint;
  checkpoint.thread = static_cast<ThreadId>(message.thread());
  for (int i = 0; i < depth; ++i) {
    checkpoint.state.stack.push_back(
        {static_cast<MethodId>(message.method(i)), message.token(i), message.reached(i)});
  }
  checkpoint.state.awaiting_operands = message.awaiting_operands();
  checkpoint.state.first_operand = message.first_operand();
  return checkpoint;
}

std::string EncodeFooter(const std::optional<TraceFooter>& footer) {
  Packet packet;
  Packet::Footer& message = *packet.mutable_footer();
  if (!footer) {
    message.set_continued(true);
    return packet.SerializeAsString();
  }
  message.set_time(footer->time);
  message.set_chunks(footer->chunks);
  message.set_words(footer->words);
  message.set_entries(footer->entries);
  message.set_dropped_words(footer->dropped_words);
  message.set_dropped_records(footer->dropped_records);
  message.set_peak_buffer_bytes(footer->peak_buffer_bytes);
  for (const auto& [event, count] : footer->counted) {
    Packet::Footer::Total& total = *message.add_counted();
    total.set_event(event);
    total.set_count(count);
  }
  return packet.SerializeAsString();
}

absl::StatusOr<std::optional<TraceFooter>> DecodeFooter(std::string_view body) {
  Packet packet;
  if (body.size() > kMaxFooterBytes || !ParsePacket(body, packet)) {
    return absl::DataLossError("the footer is malformed, or over the limit of 1 MiB");
  }
  const Packet::Footer& message = packet.footer();
  if (message.continued()) return std::optional<TraceFooter>();
  TraceFooter footer;
  footer.time = message.time();
  footer.chunks = message.chunks();
  footer.words = message.words();
  footer.entries = message.entries();
  footer.dropped_words = message.dropped_words();
  footer.dropped_records = message.dropped_records();
  footer.peak_buffer_bytes = message.peak_buffer_bytes();
  for (const Packet::Footer::Total& total : message.counted()) {
    footer.counted[total.event()] = total.count();
  }
  return std::optional(std::move(footer));
}

}  // namespace startrail
