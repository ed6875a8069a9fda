# What `cmake --install` and CPack put where. The tree may be moved afterwards.
include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${generated}/startrail.1 ${generated}/startrail.bash DEPENDS startrail
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND startrail manual > ${generated}/startrail.1
  COMMAND startrail completion > ${generated}/startrail.bash
  COMMENT "Writing the manual page and the completion script" VERBATIM)
add_custom_target(installables ALL DEPENDS ${generated}/startrail.1 ${generated}/startrail.bash)
add_dependencies(installables startrail_agent startrail_metrics)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
set(data ${CMAKE_INSTALL_DATADIR}/startrail)
set(docs ${CMAKE_INSTALL_DATADIR}/doc/startrail)
install(TARGETS startrail startrail_agent COMPONENT runtime)
install(FILES ${generated}/startrail.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/startrail.bash RENAME startrail
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# The presets are built in; these copies are to read, and to start a spec from.
install(DIRECTORY spec/presets DESTINATION ${data})
install(FILES proto/trace.proto DESTINATION ${data})
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION ${docs})
install(DIRECTORY docs DESTINATION ${docs})
install(FILES LICENSE RENAME copyright DESTINATION ${docs})
# The licences of others' code that is compiled in.
install(FILES ${PROJECT_BINARY_DIR}/tools/viewer/page/licences.txt RENAME viewer-page.txt
  DESTINATION ${docs}/licences)
if(STARTRAIL_STATIC_LIBRARIES)
  install(DIRECTORY ${STARTRAIL_STATIC_LIBRARIES}/licences DESTINATION ${docs})
else()
  foreach(package IN ITEMS libcli11-dev nlohmann-json3-dev)
    install(FILES /usr/share/doc/${package}/copyright OPTIONAL RENAME ${package}.txt
      DESTINATION ${docs}/licences)
  endforeach()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
foreach(name IN ITEMS base records flow container heap_format control proto classfile spec model
    counting replay pipeline analyzer table operations metrics analyses graph_format graph)
  set_target_properties(startrail_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS startrail_${name} EXPORT Startrail
    ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/startrail
    OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/startrail
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/startrail)
endforeach()
# The headers that the docs show. Those that they include are installed with them.
set(public_headers
  proto/flow_decoder.h proto/heap_dump.h proto/layout_codec.h proto/live_client.h
  proto/trace_reader.h proto/trace_writer.h classfile/class_file.h spec/spec_builder.h
  tools/analyzer/escape.h tools/analyzer/operation.h tools/analyzer/pipeline.h
  tools/analyzer/replay.h tools/analyzer/operations/metric_formats.h
  tools/analyzer/replay/event_operation.h tools/analyzer/replay/trigger.h)
install(CODE "
  set(ROOT [[${PROJECT_SOURCE_DIR}]])
  set(HEADERS ${public_headers})
  set(DESTINATION [[${CMAKE_INSTALL_INCLUDEDIR}/startrail]])")
install(SCRIPT cmake/install_headers.cmake)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Startrail)
install(EXPORT Startrail NAMESPACE Startrail:: FILE StartrailTargets.cmake DESTINATION ${package})
write_basic_package_version_file(${generated}/StartrailConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/StartrailConfig.cmake ${generated}/StartrailConfigVersion.cmake
  DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Startrail authors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME startrail)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS "default-jre-headless | java11-runtime-headless")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "python3, bash-completion")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The JVMTI agent, and the startrail command with its viewer.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libstartrail-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
  "libabsl-dev, libprotobuf-dev, libxxhash-dev, libzstd-dev, zlib1g-dev, pkg-config")
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "C++ libraries to write and analyse traces with.")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${PROJECT_DESCRIPTION})
include(CPack)
