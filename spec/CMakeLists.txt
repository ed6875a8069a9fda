startrail_library(startrail_spec startrail_container)

# The presets become string literals, so that neither binary needs a file beside it.
file(GLOB presets CONFIGURE_DEPENDS presets/*.sj)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
set(preset_entries "")
foreach(preset IN LISTS presets)
  cmake_path(GET preset STEM name)
  file(READ ${preset} text)
  string(APPEND preset_entries "Preset{\"${name}\", R\"sj(${text})sj\"},\n")
endforeach()
file(CONFIGURE OUTPUT preset_entries.inc CONTENT "@preset_entries@" @ONLY)
