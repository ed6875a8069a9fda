#include "proto/control/live_address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr int kHighestPort = 65535;

// Takes "SCHEME:" or "SCHEME://" off the front.
bool TakeScheme(std::string& text, const std::string& scheme) {
  if (!absl::StartsWithIgnoreCase(text, scheme + ":")) return false;
  text.erase(0, scheme.size() + 1);
  if (text.starts_with("//")) text.erase(0, 2);
  return true;
}

std::optional<std::string> LoopbackHost(std::string host) {
  if (host.empty() || absl::EqualsIgnoreCase(host, "localhost")) return "127.0.0.1";
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) {
    if (ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) return host;
  }
  if (in6_addr v6{}; inet_pton(AF_INET6, host.c_str(), &v6) == 1) {
    if (IN6_IS_ADDR_LOOPBACK(&v6)) return "[::1]";
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> ParseLiveAddress(std::string_view text) {
  std::string rest(text);
  absl::StripAsciiWhitespace(&rest);
  const absl::Status unknown =
      absl::InvalidArgumentError("expected unix:PATH, or tcp:PORT with a port up to 65535");
  const bool is_tcp = TakeScheme(rest, "tcp");
  if (!is_tcp && (TakeScheme(rest, "unix") ||
                  (absl::StrContains(rest, '/') && !absl::StrContains(rest, "://")))) {
    if (rest.empty() || absl::StrContains(rest, '\0')) return unknown;
    return "unix:" + rest;
  }
  const size_t colon = rest.rfind(':');
  const bool has_host = colon != std::string::npos;
  int port = 0;
  if (!absl::SimpleAtoi(has_host ? rest.substr(colon + 1) : rest, &port) || port < 0 ||
      port > kHighestPort || absl::StrContains(rest, '/')) {
    return unknown;
  }
  const std::optional<std::string> host = LoopbackHost(has_host ? rest.substr(0, colon) : "");
  if (!host) {
    return absl::InvalidArgumentError(
        "the host must be localhost, 127.0.0.1 or [::1]; from another machine, forward the port "
        "with ssh -L");
  }
  return absl::StrCat("tcp:", *host, ":", port);
}

}  // namespace startrail
