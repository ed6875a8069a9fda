# Fails on an include that goes against the layers. ROOT is the source folder, and TABLE the file
# that layers.cmake wrote.
cmake_minimum_required(VERSION 3.22)
include(${TABLE})

foreach(target IN LISTS targets)
  foreach(file IN LISTS files_${target})
    set("owner_${file}" ${target})
  endforeach()
endforeach()

foreach(target IN LISTS targets)
  foreach(file IN LISTS files_${target})
    file(STRINGS ${file} includes REGEX "^ *# *include *[\"<]")
    list(TRANSFORM includes REPLACE "^[^\"<]*.([^\">]*).*" "\\1")
    cmake_path(GET file PARENT_PATH folder)
    foreach(include IN LISTS includes)
      foreach(header IN ITEMS "${ROOT}/${include}" "${folder}/${include}")
        cmake_path(NORMAL_PATH header)
        if(EXISTS ${header} AND NOT "${owner_${header}}" IN_LIST below_${target})
          message(SEND_ERROR "${file} includes ${include}, but ${target} does not link to the "
            "target that owns it: '${owner_${header}}'.")
        endif()
      endforeach()
    endforeach()
  endforeach()
endforeach()
