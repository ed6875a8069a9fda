# cmake -DSOURCE=FOLDER -DOUTPUT=FOLDER -P join_parts.cmake: copies the Java sources, with the members
# in parts/ at the end of StartrailProbes. The agent hides one class from the program, so all probes
# are in that one.
file(COPY ${SOURCE}/Class.java ${SOURCE}/Thread.java DESTINATION ${OUTPUT})
file(READ ${SOURCE}/StartrailProbes.java joined)
string(REGEX REPLACE "}\n$" "" joined "${joined}")
file(GLOB parts ${SOURCE}/parts/*.java)
foreach(part IN LISTS parts)
  file(READ ${part} members)
  string(APPEND joined "\n${members}")
endforeach()
file(WRITE ${OUTPUT}/StartrailProbes.java "${joined}}\n")
