#include "ps-perf-abi.h"

static const char *const kernel_names[] = {
  "MMAP",
  "LOST",
  "COMM",
  "EXIT",
  "THROTTLE",
  "UNTHROTTLE",
  "FORK",
  "READ",
  "SAMPLE",
  "MMAP2",
  "AUX",
  "ITRACE_START",
  "LOST_SAMPLES",
  "SWITCH",
  "SWITCH_CPU_WIDE",
  "NAMESPACES",
  "KSYMBOL",
  "BPF_EVENT",
  "CGROUP",
  "TEXT_POKE",
  "AUX_OUTPUT_HW_ID",
  "CALLCHAIN_DEFERRED",
};

static const char *const perf_names[] = {
  "ATTR",          "EVENT_TYPE",  "TRACING_DATA",   "BUILD_ID",   "FINISHED_ROUND", "ID_INDEX",
  "AUXTRACE_INFO", "AUXTRACE",    "AUXTRACE_ERROR", "THREAD_MAP", "CPU_MAP",        "STAT_CONFIG",
  "STAT",          "STAT_ROUND",  "EVENT_UPDATE",   "TIME_CONV",  "FEATURE",        "COMPRESSED",
  "FINISHED_INIT", "COMPRESSED2", "BPF_METADATA",
};

static const char *const simpleperf_names[] = {
  "SIMPLEPERF_KERNEL_SYMBOL", "SIMPLEPERF_DSO",
  "SIMPLEPERF_SYMBOL",        "SIMPLEPERF_SPLIT",
  "SIMPLEPERF_SPLIT_END",     "SIMPLEPERF_EVENT_ID",
  "SIMPLEPERF_CALLCHAIN",     "SIMPLEPERF_UNWINDING_RESULT",
  "SIMPLEPERF_TRACING_DATA",  "SIMPLEPERF_DEBUG",
};

const char *
ps_record_type_name (guint32 type)
{
  if (type - PERF_RECORD_MMAP < G_N_ELEMENTS (kernel_names))
    return kernel_names[type - PERF_RECORD_MMAP];
  if (type - PS_RECORD_ATTR < G_N_ELEMENTS (perf_names))
    return perf_names[type - PS_RECORD_ATTR];
  if (type - PS_RECORD_SIMPLEPERF_KERNEL_SYMBOL < G_N_ELEMENTS (simpleperf_names))
    return simpleperf_names[type - PS_RECORD_SIMPLEPERF_KERNEL_SYMBOL];
  return NULL;
}
