# cmake -DCLASS=FILE -DOUTPUT=FILE -P embed_class.cmake: writes the bytes as a C++ string literal.
file(READ ${CLASS} hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE ${OUTPUT} "\"${escaped}\"\n")
