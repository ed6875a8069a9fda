// A library with a handler of its own for SIGSEGV, as a garbage collector or a profiler has. It
// sets that as it loads: as a preloaded library, as an agent, or for OwnFaults in programs/.
#include <jni.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdlib>

namespace {

constexpr size_t kPage = 4096;
void* page = nullptr;
struct sigaction previous;
volatile sig_atomic_t own_faults = 0;

void OnFault(int signal, siginfo_t* info, void* context) {
  if (info->si_addr == page) {
    own_faults = own_faults + 1;
    mprotect(page, kPage, PROT_READ | PROT_WRITE);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    std::abort();
  }
}

__attribute__((constructor)) void SetHandler() {
  page = mmap(nullptr, kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct sigaction action {};
  action.sa_sigaction = OnFault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &previous);
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* /*vm*/, char* /*options*/, void* /*none*/) {
  return JNI_OK;
}

extern "C" JNIEXPORT jint JNICALL Java_OwnFaults_touchOwnPage(JNIEnv* /*jni*/, jclass /*type*/) {
  mprotect(page, kPage, PROT_NONE);
  *static_cast<volatile int*>(page) = 1;
  return own_faults;
}

extern "C" JNIEXPORT void JNICALL Java_OwnFaults_crash(JNIEnv* /*jni*/, jclass /*type*/) {
  void* const forbidden = mmap(nullptr, kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<volatile int*>(forbidden) = 1;
}
