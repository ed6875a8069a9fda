# Only libraries' headers are precompiled, so that no edit of ours compiles everything again.

# A precompiled header serves only code with its own options. Programs would otherwise have -fPIE,
# and some libraries bring -pthread.
add_compile_options(-fPIC -pthread)

# startrail_precompile(NAME [HEADER...]): a target with the common headers and those, for others to
# reuse.
function(startrail_precompile name)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE absl::statusor)
  target_compile_options(${name} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_precompile_headers(${name} PRIVATE ${ARGN}
    <algorithm> <atomic> <chrono> <condition_variable> <deque> <filesystem> <fstream> <functional>
    <map> <memory> <mutex> <optional> <set> <span> <thread> <variant>
    <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
    <absl/strings/str_cat.h> <absl/strings/str_format.h> <absl/strings/str_join.h>
    <absl/strings/str_split.h>
    <google/protobuf/extension_set.h> <google/protobuf/generated_message_util.h>)
endfunction()

startrail_precompile(product_headers)

# Comes after the product's last target. Leaves out the targets with options for the processor or
# the optimiser, and the files with any options of their own.
function(startrail_use_product_headers)
  get_property(targets GLOBAL PROPERTY STARTRAIL_LAYERS)
  list(REMOVE_DUPLICATES targets)
  foreach(target IN LISTS targets)
    get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
    if(options MATCHES "(^|;)-[mO]")
      continue()
    endif()
    target_precompile_headers(${target} REUSE_FROM product_headers)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    foreach(source IN LISTS sources)
      get_property(has_options SOURCE ${source} TARGET_DIRECTORY ${target}
        PROPERTY COMPILE_OPTIONS SET)
      if(has_options)
        set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
      endif()
    endforeach()
  endforeach()
endfunction()
