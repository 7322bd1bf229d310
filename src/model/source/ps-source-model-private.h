#pragma once

#include "ps-source-model.h"
#include "ps-worker.h"

G_BEGIN_DECLS

struct _PsSourceModel
{
  GObject parent_instance;

  PsSession *session; /* NULL while it is clear, as are the reader and the results */
  PsCodeReader *reader;
  GCancellable *closing;
  PsWorker *summer, *loader, *disassembler;
  PsSyntax syntax;
  gboolean shows_assembly;

  guint32 function;         /* that was asked for; the results may still be of the one before */
  PsAnnotation *annotation; /* that the assembly shows; the source follows a moment later */
  PsFunctionInfo *info;
  PsListing *listing; /* of `function` */

  PsCodePane *source, *assembly;
  PsCodePane *active; /* one of those */
  PsSourceLine place; /* the file to show and the line to be at; the name is interned */
  PsSourceLine aim;   /* interned too */
  guint32 aimed_function;
};

/* Goes to @place in the source, reading its file if need be. */
void ps_source_model_open (PsSourceModel *self, PsSourceLine place);

/* Puts the source's cursor at `place`, and with @scroll also when it is there already. */
void ps_source_model_link_source (PsSourceModel *self, gboolean scroll);

/* Highlights the instructions of `place`, and with @scroll goes to the hottest of them. */
void ps_source_model_link_assembly (PsSourceModel *self, gboolean scroll);

void ps_source_model_follow_cursor (PsSourceModel *self, PsCodePane *pane);
gboolean ps_source_model_follow_jump (PsSourceModel *self, PsCodePane *pane);

void ps_source_model_set_syntax (PsSourceModel *self, const char *name);
void ps_source_model_set_shows_assembly (PsSourceModel *self, gboolean shows);
gboolean ps_source_model_lacks_listing (PsSourceModel *self);
void ps_source_model_install_properties (PsSourceModelClass *klass);

G_END_DECLS
