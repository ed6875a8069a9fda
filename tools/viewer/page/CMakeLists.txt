# Bundles the page, and turns it and the views' declarations into a source file.
set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${installed} DEPENDS package-lock.json
  COMMAND ${NPM_PROGRAM} ci --loglevel=error
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Installing the page's packages" VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle.cc)
add_custom_command(OUTPUT ${bundle} DEPENDS ${sources} ${installed} build.cjs
  COMMAND ${NODE_PROGRAM} build.cjs ${bundle}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Bundling the page" VERBATIM)

add_library(startrail_page STATIC ${bundle})
startrail_layer(startrail_page)
target_include_directories(startrail_page PUBLIC ${PROJECT_SOURCE_DIR})
