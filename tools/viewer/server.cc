#include "tools/viewer/server.h"

#include <httplib.h>
#include <sys/random.h>

#include <thread>

#include "base/sockets.h"
#include "tools/viewer/page/bundle.h"

namespace startrail::viewer {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr size_t kMaxRequestBytes = size_t{8} << 20;
constexpr const char* kPlainText = "text/plain; charset=utf-8";

// Any port will do, as ssh may forward another.
bool IsLoopbackHost(const std::string& host) {
  const size_t colon = host.find(':');
  const std::string name = host.substr(0, colon);
  return (name == kLoopback || name == "localhost") &&
         (colon == std::string::npos ||
          host.find_first_not_of("0123456789", colon + 1) == std::string::npos);
}

class HttpServer : public Server {
 public:
  HttpServer(std::string token, Answerer answer)
      : token_(std::move(token)), answer_(std::move(answer)) {
    http_.set_payload_max_length(kMaxRequestBytes);
    http_.set_tcp_nodelay(true);
    // The default adds SO_REUSEPORT, with which another process could share the port.
    http_.set_socket_options([](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    http_.set_default_headers({{"Cache-Control", "no-store"},
                               {"X-Content-Type-Options", "nosniff"},
                               {"X-Frame-Options", "DENY"},
                               {"Referrer-Policy", "no-referrer"}});
    http_.set_pre_routing_handler([this](const httplib::Request& in, httplib::Response& out) {
      const char* refusal = Refusal(in);
      if (refusal == nullptr) return httplib::Server::HandlerResponse::Unhandled;
      out.status = 403;
      out.set_header("Connection", "close");
      out.set_content(refusal, kPlainText);
      return httplib::Server::HandlerResponse::Handled;
    });
    http_.Get("/", [](const httplib::Request&, httplib::Response& out) {
      Send(out, std::string(PageHtml()), "text/html; charset=utf-8");
    });
    http_.Post("/api/([a-z]+)", [this](const httplib::Request& in, httplib::Response& out) {
      absl::StatusOr<std::string> json = answer_(in.matches[1], in.body);
      if (json.ok()) return Send(out, *std::move(json), "application/json");
      out.status = absl::IsNotFound(json.status()) ? 404 : 400;
      out.set_content(std::string(json.status().message()), kPlainText);
    });
  }

  ~HttpServer() override {
    if (!thread_.joinable()) return;
    http_.stop();
    thread_.join();
  }

  absl::Status Listen(uint16_t port) {
    port_ = port == 0 ? http_.bind_to_any_port(kLoopback)
                      : (http_.bind_to_port(kLoopback, port) ? port : -1);
    if (port_ < 0) return SystemError("cannot listen on port " + std::to_string(port));
    thread_ = std::thread([this] { http_.listen_after_bind(); });
    return absl::OkStatus();
  }

  std::string url() const override {
    return std::string("http://") + kLoopback + ":" + std::to_string(port_) + "/?token=" + token_;
  }

 private:
  // Through a provider, because the library would compress a plain body, which takes far longer
  // than sending it over loopback.
  static void Send(httplib::Response& out, std::string text, const char* type) {
    const auto body = std::make_shared<std::string>(std::move(text));
    out.set_content_provider(body->size(), type,
                             [body](size_t offset, size_t length, httplib::DataSink& sink) {
                               return sink.write(body->data() + offset, length);
                             });
  }

  const char* Refusal(const httplib::Request& in) const {
    // Another site's name that resolves to this machine would bring its own Host.
    const std::string host = in.get_header_value("Host");
    if (!IsLoopbackHost(host)) return "The viewer answers only as 127.0.0.1 or localhost.\n";
    if (in.has_header("Origin") && in.get_header_value("Origin") != "http://" + host) {
      return "The viewer answers only its own page.\n";
    }
    if (!IsToken(in.get_param_value("token"), token_)) {
      return "Open the whole URL that startrail view printed, with its token.\n";
    }
    return in.has_header("Range") ? "The viewer sends only whole answers.\n" : nullptr;
  }

  const std::string token_;
  const Answerer answer_;
  httplib::Server http_;
  int port_ = -1;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(uint16_t port, Answerer answer) {
  const absl::StatusOr<std::string> token = NewToken();
  if (!token.ok()) return token.status();
  auto server = std::make_unique<HttpServer>(*token, std::move(answer));
  if (absl::Status status = server->Listen(port); !status.ok()) return status;
  return std::unique_ptr<Server>(std::move(server));
}

}  // namespace startrail::viewer
