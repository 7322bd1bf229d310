#pragma once

#include <stdio.h>

#include "ps-file.h"
#include "ps-payload.h"
#include "ps-selection.h"

G_BEGIN_DECLS

/* The parts of a sample in text, as `perf script -F` calls them. A part that the recording lacks is
 * left out. */
typedef enum
{
  PS_SCRIPT_COMM = 1 << 0,
  PS_SCRIPT_PID = 1 << 1,
  PS_SCRIPT_TID = 1 << 2,
  PS_SCRIPT_CPU = 1 << 3,
  PS_SCRIPT_TIME = 1 << 4,
  PS_SCRIPT_PERIOD = 1 << 5,
  PS_SCRIPT_EVENT = 1 << 6,
  PS_SCRIPT_TRACE = 1 << 7,
  PS_SCRIPT_ADDR = 1 << 8,
  PS_SCRIPT_DATA_SRC = 1 << 9,
  PS_SCRIPT_WEIGHT = 1 << 10,
  PS_SCRIPT_IP = 1 << 11,
  PS_SCRIPT_SYM = 1 << 12,
  PS_SCRIPT_SYMOFF = 1 << 13,
  PS_SCRIPT_DSO = 1 << 14,
  PS_SCRIPT_SRCLINE = 1 << 15,
  PS_SCRIPT_BRSTACK = 1 << 16,
  PS_SCRIPT_BRSTACKSYM = 1 << 17,
  PS_SCRIPT_BPF_OUTPUT = 1 << 18,
  PS_SCRIPT_IREGS = 1 << 19,
  PS_SCRIPT_UREGS = 1 << 20,
  PS_SCRIPT_MISC = 1 << 21,
} PsScriptFields;

/* The kernel's records that can be shown among the samples. */
typedef enum
{
  PS_SCRIPT_MAPPINGS = 1 << 0,
  PS_SCRIPT_TASKS = 1 << 1,
  PS_SCRIPT_SWITCHES = 1 << 2,
  PS_SCRIPT_LOSSES = 1 << 3,
} PsScriptRecords;

typedef struct
{
  /* Which parts there are depends on the kind of event, unless `only` is set. */
  PsScriptFields only, added, removed;
  gboolean nanoseconds;
  gboolean hide_chains;
  PsTypeLayout *payload_type;           /* may be NULL */
  gboolean since_first, since_previous; /* what times count from, in place of the clock's zero */
  PsScriptRecords records;
  PsFile *file; /* the profile's, which `records` needs */
} PsScriptOptions;

/* Takes in a list such as "comm,ip" or "+pid,-period". */
gboolean ps_script_options_parse_fields (PsScriptOptions *self, const char *list, GError **error);

/* Comment lines, named as in `perf report --header`. */
void ps_script_write_header (const PsProfile *profile, FILE *out);

/* Both write the kept samples in time order, with their stacks as recorded. They stop early when
 * @out fails, which is for the caller to notice. */
gboolean ps_script_write_text (const PsSelection *selection,
                               const PsScriptOptions *options,
                               FILE *out,
                               GError **error);
gboolean ps_script_write_json (const PsSelection *selection,
                               PsTypeLayout *payload_type,
                               FILE *out,
                               GError **error);

/* Calls @func for each kept row. Wall-clock rows have no record, and get an empty one. */
gboolean ps_script_foreach (const PsSelection *selection,
                            PsTypeLayout *payload_type,
                            PsReadFlags flags,
                            PsSampleRecordFunc func,
                            gpointer data,
                            GError **error);

const char *ps_script_event_name (const PsSelection *selection, guint32 row);

/* Of wall-clock time, only the part that the query's times and spans keep. */
static inline guint64
ps_script_get_period (const PsSelection *selection, guint32 row)
{
  return selection->samples != &selection->profile->samples ? selection->periods[row]
                                                            : selection->samples->period[row];
}

G_END_DECLS
