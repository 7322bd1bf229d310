#pragma once

#include "ps-file.h"
#include "ps-test-writer.h"

G_BEGIN_DECLS

/* A recording made from a seed: random events with random fields, samples and side band. */
typedef struct
{
  PsTestWriter *writer;
  GArray *attrs;      /* PsAttr */
  GArray *samples;    /* PsTestSample */
  GArray *side_band;  /* PsSideBand */
  GPtrArray *storage; /* what those point to */
} PsTestRecording;

/* The same @seed gives the same contents in every @form. */
PsTestRecording *ps_test_recording_new (guint32 seed, PsTestForm form, guint n_records);
void ps_test_recording_free (PsTestRecording *self);

/* Every container, in one byte order. */
extern const PsTestForm ps_test_forms[];
extern const guint ps_test_n_forms;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTestRecording, ps_test_recording_free)

G_END_DECLS
