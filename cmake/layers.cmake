# A source may include a header only from its own target, or from one that the target links to,
# directly or through others. So the CMakeLists.txt files are the map of the design.

set(layers ${PROJECT_BINARY_DIR}/layers)
add_custom_target(check_includes DEPENDS ${layers}.stamp)

# startrail_layer(TARGET [FILE...]): the target owns the current folder's sources and headers, and
# those files. A public header lies above its folder, as users' programs know it by that path.
function(startrail_layer target)
  file(GLOB files CONFIGURE_DEPENDS *.cc *.h ${ARGN})
  set_property(GLOBAL APPEND PROPERTY STARTRAIL_LAYERS ${target})
  set_property(TARGET ${target} APPEND PROPERTY OWNED_FILES ${files})
  add_dependencies(${target} check_includes)
endfunction()

# Comes after the last startrail_layer.
function(startrail_check_layers)
  get_property(targets GLOBAL PROPERTY STARTRAIL_LAYERS)
  list(REMOVE_DUPLICATES targets)
  set(table "set(targets ${targets})\n")
  foreach(target IN LISTS targets)
    set(reached "")
    set(waiting ${target})
    while(waiting)
      list(POP_FRONT waiting next)
      if(next MATCHES "^startrail|^${target}$" AND NOT next IN_LIST reached)
        list(APPEND reached ${next})
        get_property(own TARGET ${next} PROPERTY LINK_LIBRARIES)
        get_property(passed_on TARGET ${next} PROPERTY INTERFACE_LINK_LIBRARIES)
        list(APPEND waiting ${own} ${passed_on})
      endif()
    endwhile()
    get_property(files TARGET ${target} PROPERTY OWNED_FILES)
    string(APPEND table "set(below_${target} ${reached})\nset(files_${target} [[${files}]])\n")
    list(APPEND all_files ${files})
  endforeach()
  file(CONFIGURE OUTPUT ${layers}.cmake CONTENT "@table@" @ONLY)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  add_custom_command(OUTPUT ${layers}.stamp DEPENDS ${all_files} ${layers}.cmake ${script}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DTABLE=${layers}.cmake -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${layers}.stamp
    COMMENT "Checking the includes between folders" VERBATIM)
endfunction()
