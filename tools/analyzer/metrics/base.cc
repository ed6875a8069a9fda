// The totals of a run.
#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

const RegisterMetric kBaseMetrics(RegisterMetric::kRunningTotals, {
                                                                      {"base.instructions.value",
                                                                       Unit::kCount,
                                                                       "bytecodes executed",
                                                                       {kNeedInstructionTotal},
                                                                       &SpaceProfile::instructions},
                                                                      {"base.methods.value",
                                                                       Unit::kCount,
                                                                       "method entries",
                                                                       {kNeedEntryTotal},
                                                                       &SpaceProfile::entries},
                                                                      {"base.classes.value",
                                                                       Unit::kCount,
                                                                       "classes loaded",
                                                                       {kNeedClassTotal},
                                                                       &SpaceProfile::classes},
                                                                      {"base.objects.value",
                                                                       Unit::kCount,
                                                                       "objects allocated",
                                                                       {kNeedObjectTotal},
                                                                       &SpaceProfile::objects},
                                                                      {"base.bytes.value",
                                                                       Unit::kCount,
                                                                       "bytes allocated",
                                                                       {kNeedObjectSizes},
                                                                       &SpaceProfile::bytes},
                                                                  });

}  // namespace
}  // namespace startrail
