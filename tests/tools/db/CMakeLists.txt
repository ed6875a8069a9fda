find_package(nlohmann_json 3 REQUIRED)
startrail_jvm_test(db_test startrail_db startrail_metrics nlohmann_json::nlohmann_json ONCE *)
add_dependencies(db_test programs programs17)
