#pragma once

#include "ps-id-map.h"
#include "ps-type-layout.h"

G_BEGIN_DECLS

/* The data that a profile's samples touched. It holds only what was touched, and never its
 * contents. Packs store the values of these enumerations. */

typedef enum
{
  PS_REGION_UNKNOWN, /* the recording has no mapping there */
  PS_REGION_FILE,    /* with the .bss of a binary */
  PS_REGION_HEAP,
  PS_REGION_STACK,
  PS_REGION_ANONYMOUS,
  PS_REGION_SHARED, /* and of no file */
  PS_REGION_KERNEL,
  PS_REGION_OTHER, /* the kernel's name for it says what it is, as "[vvar]" does */
  PS_N_REGION_KINDS,
} PsRegionKind;

/* Mappings that belong together: all those of one file, the heaps or stacks of the processes of one
 * name, or one anonymous mapping. */
typedef struct
{
  PsRegionKind kind;
  const char *name;   /* "libc.so.6", "[heap]" */
  const char *path;   /* of a FILE; else NULL */
  guint64 start, end; /* of an ANONYMOUS one; else zero */
} PsRegion;

/* A symbol for data. It is one entry however many processes have it. */
typedef struct
{
  const char *name;
  const char *place; /* where it is defined, as "cache.c:12"; or NULL */
  guint64 size;
  guint32 layout; /* PS_NONE with no debug information */
} PsVariable;

typedef enum
{
  PS_ACCESS_UNKNOWN, /* a read or a write */
  PS_ACCESS_READ,
  PS_ACCESS_WRITE, /* it may have read as well */
  PS_ACCESS_FAULT,
  PS_N_ACCESS_KINDS,
} PsAccessKind;

typedef struct
{
  guint64 address;
  guint64 offset; /* in `variable` */
  guint32 row;    /* of `samples` */
  guint32 line;   /* equal for accesses to the same cache line, in whichever process */
  guint32 region;
  guint32 variable; /* or PS_NONE */
  /* A watchpoint tells only that some of the bytes it watches were touched. This is how many it
   * watches, from `address` on, less any padding after the variable. Zero when `address` is that of
   * the access itself. */
  guint16 watched;
  guint8 kind; /* PsAccessKind */
} PsAccess;

#define PS_MAX_LINE_SIZE 256

/* Its strings are the profile's. */
typedef struct
{
  GArray *accesses;   /* PsAccess, by rising row */
  GArray *regions;    /* PsRegion */
  GArray *variables;  /* PsVariable */
  GPtrArray *layouts; /* PsTypeLayout */
  guint32 n_lines;
  guint line_size; /* a power of two */
} PsDataMap;

PsDataMap *ps_data_map_new (guint line_size);
void ps_data_map_free (PsDataMap *self);

static inline const PsAccess *
ps_data_map_get_access (const PsDataMap *self, guint32 index)
{
  return &g_array_index (self->accesses, PsAccess, index);
}

static inline const PsRegion *
ps_data_map_get_region (const PsDataMap *self, guint32 index)
{
  return &g_array_index (self->regions, PsRegion, index);
}

static inline const PsVariable *
ps_data_map_get_variable (const PsDataMap *self, guint32 index)
{
  return &g_array_index (self->variables, PsVariable, index);
}

G_END_DECLS
