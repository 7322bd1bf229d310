#include "config.h"

#include "ps-finding-list.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-properties.h"

#define MAX_NAME_LENGTH 48

struct _PsFindingRow
{
  GObject parent_instance;

  GArray *findings;
  guint index;
  char *source_label;
};

struct _PsFindingList
{
  GObject parent_instance;

  GListStore *rows;
  char *command;
};

G_DEFINE_FINAL_TYPE (PsFindingRow, ps_finding_row, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE (PsFindingList, ps_finding_list, G_TYPE_OBJECT)

const PsFinding *
ps_finding_row_get_finding (PsFindingRow *self)
{
  return &g_array_index (self->findings, PsFinding, self->index);
}

static const char *
get_title (PsFindingRow *self)
{
  return ps_finding_row_get_finding (self)->title;
}

static const char *
get_detail (PsFindingRow *self)
{
  return ps_finding_row_get_finding (self)->detail;
}

static char *
dup_stake (PsFindingRow *self)
{
  return ps_finding_describe_stake (ps_finding_row_get_finding (self));
}

static const char *
get_source_label (PsFindingRow *self)
{
  return self->source_label;
}

static gboolean
has_source (PsFindingRow *self)
{
  return self->source_label != NULL;
}

static void
ps_finding_row_finalize (GObject *object)
{
  g_array_unref (PS_FINDING_ROW (object)->findings);
  g_free (PS_FINDING_ROW (object)->source_label);

  G_OBJECT_CLASS (ps_finding_row_parent_class)->finalize (object);
}

static void
ps_finding_row_class_init (PsFindingRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_finding_row_finalize;

  PS_INSTALL_PROPERTIES (klass, { "title", G_TYPE_STRING, get_title },
                         { "detail", G_TYPE_STRING, get_detail },
                         { "stake", G_TYPE_STRING, dup_stake, .dups = TRUE },
                         { "source-label", G_TYPE_STRING, get_source_label },
                         { "has-source", G_TYPE_BOOLEAN, has_source });
}

static void
ps_finding_row_init (PsFindingRow *self)
{
}

PsFindingList *
ps_finding_list_new (PsSelection *selection, GCancellable *cancellable)
{
  PsFindingList *self = g_object_new (PS_TYPE_FINDING_LIST, NULL);
  g_autoptr (GArray) findings = ps_findings_search (selection, cancellable);

  for (guint i = 0; i < findings->len; i++)
    {
      g_autoptr (PsFindingRow) row = g_object_new (PS_TYPE_FINDING_ROW, NULL);
      guint32 function = g_array_index (findings, PsFinding, i).function;

      row->findings = g_array_ref (findings);
      row->index = i;
      if (function != PS_NONE && selection->profile->functions[function].file != PS_NONE)
        {
          g_autofree char *name =
              ps_format_short_name (selection->profile->functions[function].name, MAX_NAME_LENGTH);

          /* Translators: %s is a function. */
          row->source_label = g_strdup_printf (_ ("Show the Source of “%s”"), name);
        }
      g_list_store_append (self->rows, row);
    }

  self->command = ps_findings_spell_recording (selection->profile);
  return self;
}

static GListStore *
get_rows (PsFindingList *self)
{
  return self->rows;
}

static gboolean
has_rows (PsFindingList *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->rows)) > 0;
}

static const char *
get_command (PsFindingList *self)
{
  return self->command;
}

static gboolean
has_command (PsFindingList *self)
{
  return self->command != NULL;
}

static gboolean
has_any (PsFindingList *self)
{
  return has_rows (self) || has_command (self);
}

static void
ps_finding_list_finalize (GObject *object)
{
  g_object_unref (PS_FINDING_LIST (object)->rows);
  g_free (PS_FINDING_LIST (object)->command);

  G_OBJECT_CLASS (ps_finding_list_parent_class)->finalize (object);
}

static void
ps_finding_list_class_init (PsFindingListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_finding_list_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "rows", G_TYPE_LIST_MODEL, get_rows }, { "has-rows", G_TYPE_BOOLEAN, has_rows },
      { "command", G_TYPE_STRING, get_command }, { "has-command", G_TYPE_BOOLEAN, has_command },
      { "has-any", G_TYPE_BOOLEAN, has_any });
}

static void
ps_finding_list_init (PsFindingList *self)
{
  self->rows = g_list_store_new (PS_TYPE_FINDING_ROW);
}
