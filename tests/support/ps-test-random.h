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

/* One of every header section that is read, and of every record type that is not side band. */
void ps_test_writer_add_extras (PsTestWriter *writer);

/* Adds to @seeds a GBytes of a small recording in each form and byte order. */
void ps_test_add_recording_seeds (GPtrArray *seeds);

/* Every container, in one byte order. */
extern const PsTestForm ps_test_forms[];
extern const guint ps_test_n_forms;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTestRecording, ps_test_recording_free)

G_END_DECLS
