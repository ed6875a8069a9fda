# cmake -DOUT=FILE.cc -P embed.cmake: puts the files below python/ into a source file.
set(folder ${CMAKE_CURRENT_LIST_DIR}/python)
file(GLOB_RECURSE names RELATIVE ${folder} ${folder}/*.py)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${folder}/${name} text)
  string(APPEND entries "{\"${name}\", R\"startrail(${text})startrail\"},\n")
endforeach()
file(WRITE ${OUT} "#include \"tools/heap_viewer/python_files.h\"
const startrail::viewer::PythonFileMap& startrail::viewer::PythonFiles() {
static const PythonFileMap files = {\n${entries}};
return files;
}\n")
