cmake_minimum_required(VERSION 3.22)
project(Consumer CXX)
find_package(Startrail 0.1 REQUIRED)

add_executable(producer producer.cc)
target_link_libraries(producer PRIVATE Startrail::proto)

add_executable(analyzer analyzer.cc)
target_link_libraries(analyzer PRIVATE Startrail::metrics)
