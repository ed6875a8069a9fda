# A build with the toolchain of packaging/, which links every library but glibc into the product.
if(NOT STARTRAIL_STATIC_LIBRARIES)
  return()
endif()
add_compile_options(-ffunction-sections -fdata-sections
  -fmacro-prefix-map=${STARTRAIL_STATIC_LIBRARIES}/=)
# Debian's pyconfig.h includes a header from there.
add_compile_options(-idirafter/usr/include)
# A program may load other versions of the same libraries, so no symbol of theirs is exported.
add_link_options(-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL -Wl,--gc-sections)
# Before glibc 2.34 these are libraries of their own.
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -pthread -ldl")
set(CMAKE_SKIP_RPATH ON)
