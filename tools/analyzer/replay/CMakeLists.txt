startrail_library(startrail_replay startrail_counting HEADERS operation.h replay.h)
