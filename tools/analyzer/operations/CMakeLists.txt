startrail_library(startrail_operations startrail_analyzer startrail_table absl::time)

# The style sheet becomes a string literal, so that the command needs no file beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS metrics.xsl)
file(READ metrics.xsl sheet)
file(CONFIGURE OUTPUT metrics_xsl.inc CONTENT "R\"xsl(@sheet@)xsl\"" @ONLY)
