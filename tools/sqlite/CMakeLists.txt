startrail_library(startrail_sqlite startrail_base SQLite::SQLite3)
