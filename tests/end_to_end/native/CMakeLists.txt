find_package(Threads REQUIRED)
add_library(native_calls MODULE native_calls.cc)
target_link_libraries(native_calls PRIVATE jdk_headers Threads::Threads)

add_library(native_stores MODULE native_stores.cc)
target_link_libraries(native_stores PRIVATE jdk_headers)

add_library(allocation_oracle MODULE allocation_oracle.cc)
target_link_libraries(allocation_oracle PRIVATE jdk_headers)

add_library(own_handler MODULE own_handler.cc)
target_link_libraries(own_handler PRIVATE jdk_headers)

add_library(freed_memory_check MODULE freed_memory_check.cc)

add_library(hide_field MODULE hide_field.cc)
target_link_libraries(hide_field PRIVATE jdk_headers ${CMAKE_DL_LIBS})

add_library(later_jdk MODULE later_jdk.cc)
target_link_libraries(later_jdk PRIVATE jdk_headers ${CMAKE_DL_LIBS})

# These hold the agent's own readers against the JVM's answers.
add_compile_definitions(STARTRAIL_CALLS_JVM_DIRECTLY)
add_library(frame_oracle MODULE frame_oracle.cc)
target_link_libraries(frame_oracle PRIVATE startrail_hotspot_stack)

add_library(method_id_census MODULE method_id_census.cc)
target_link_libraries(method_id_census PRIVATE startrail_hotspot_vm)
