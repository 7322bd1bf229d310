#pragma once

#include "ps-test-writer.h"

G_BEGIN_DECLS

struct _PsTestWriter
{
  PsTestForm form;
  GArray *attrs;  /* PsAttr */
  GArray *groups; /* guint: leader, members, leader, ... */
  GByteArray *records;
  GArray *starts; /* guint: where each of `records` starts */
  GByteArray *sections[PS_HEADER_N_SECTIONS];
  GByteArray *systems; /* of the tracing data */
  guint n_systems;
  char *folder, *path;
};

/* Appends @fields, as ps_test_writer_add_record() describes them, in the writer's byte order. */
void ps_test_put (const PsTestWriter *self, GByteArray *out, const char *fields, ...);
void ps_test_put_zeros (GByteArray *out, gsize size);

/* Appends a record header to @out, then @body, which it frees. */
void ps_test_put_record (
    const PsTestWriter *self, GByteArray *out, guint32 type, guint16 misc, GByteArray *body);

/* A C bit-field declared @first bits into a word. */
guint64 ps_test_bit_field (const PsTestWriter *self, guint64 value, guint first, guint width);

/* The event as it goes into the file. */
PsAttr ps_test_writer_get_attr (const PsTestWriter *self, guint index);

G_END_DECLS
