#pragma once

#include "ps-assembly-text.h"
#include "ps-code-view.h"
#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_SOURCE_PAGE (ps_source_page_get_type ())
G_DECLARE_FINAL_TYPE (PsSourcePage, ps_source_page, PS, SOURCE_PAGE, PsPage)

struct _PsSourcePage
{
  PsPage parent_instance;

  PsCodeView *source_view, *assembly_view;
  GtkWidget *file_button, *locate_button, *function_button, *skid_button, *assembly_title;
  GtkLabel *file_label, *summary, *skid, *status;
  GtkMenuButton *lines_button;
  GtkSpinner *spinner;

  GSimpleActionGroup *actions;
  PsWorker *reader, *disassembler;

  /* The page's result is the PsFunctionInfo of `annotation`. The three results come in by
   * themselves, and each may be NULL. */
  guint32 function;
  PsAnnotation *annotation;
  PsAssemblyText *assembly; /* of `annotation` */
  PsListing *listing;
  PsSourceFile *source;

  PsSourceLine place;  /* the file to show and the line to be at; the name is interned */
  PsSourceLine wanted; /* where to open `wanted_function`, in place of its hottest line */
  guint32 wanted_function;
  GArray *stand_in_lines; /* guint32: with no source text, the line that each row stands for */
};

/* Puts the costs, and the text if it is new, in the source view. */
void ps_source_page_show_source (PsSourcePage *self);

/* Goes to @place in the source view, reading its file if need be. */
void ps_source_page_open (PsSourcePage *self, PsSourceLine place);

/* Selects @function and goes to that line of it, or with no @file to its hottest. */
void ps_source_page_choose_line (PsSourcePage *self, guint function, const char *file, guint line);

/* Highlights the instructions of `place`, and with @scroll goes to the hottest of them. */
void ps_source_page_link_assembly (PsSourcePage *self, gboolean scroll);
void ps_source_page_go_to_place (PsSourcePage *self);
void ps_source_page_update_status (PsSourcePage *self, PsCodeView *view);
void ps_source_page_follow_cursor (PsSourcePage *self, PsCodeView *view);
void ps_source_page_activate_row (PsSourcePage *self, PsCodeView *view);

G_END_DECLS
