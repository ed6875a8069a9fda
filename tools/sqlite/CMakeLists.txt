startrail_library(startrail_sqlite absl::status absl::statusor absl::strings SQLite::SQLite3)
