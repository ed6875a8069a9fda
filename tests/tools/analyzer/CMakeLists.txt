# Independent readers of the JSON and the XML that we write.
find_package(nlohmann_json 3 REQUIRED)
startrail_test(analyzer_test startrail_metrics startrail_operations startrail_analyses
               startrail_graph startrail_view_index nlohmann_json::nlohmann_json pugixml)
