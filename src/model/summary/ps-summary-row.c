#include "ps-summary-row.h"

#include "ps-properties.h"

struct _PsSummaryRow
{
  GObject parent_instance;

  PsSubject subject;
  guint32 id;
  double share;
  char *key, *name, *detail, *value, *tooltip, *label;
};

G_DEFINE_FINAL_TYPE (PsSummaryRow, ps_summary_row, G_TYPE_OBJECT)

void
ps_summary_row_append (GListStore *store, const PsSummaryLine *line)
{
  g_autoptr (PsSummaryRow) self = g_object_new (PS_TYPE_SUMMARY_ROW, NULL);

  self->subject = line->subject;
  self->id = line->id;
  self->share = CLAMP (line->share, 0, 1);
  self->key = g_strdup (line->key);
  self->name = g_strdup (line->name);
  self->detail = g_strdup (line->detail);
  self->value = g_strdup (line->value);
  self->tooltip = g_strdup (line->tooltip);
  self->label = line->detail != NULL ? g_strjoin (", ", line->name, line->detail, line->value, NULL)
                                     : g_strjoin (", ", line->name, line->value, NULL);
  g_list_store_append (store, self);
}

PsSubject
ps_summary_row_get_subject (PsSummaryRow *self)
{
  return self->subject;
}

guint32
ps_summary_row_get_id (PsSummaryRow *self)
{
  return self->id;
}

const char *
ps_summary_row_get_label (PsSummaryRow *self)
{
  return self->label;
}

static const char *
get_name (PsSummaryRow *self)
{
  return self->name;
}

static const char *
get_detail (PsSummaryRow *self)
{
  return self->detail;
}

static const char *
get_value (PsSummaryRow *self)
{
  return self->value;
}

static const char *
get_tooltip (PsSummaryRow *self)
{
  return self->tooltip;
}

static double
get_share (PsSummaryRow *self)
{
  return self->share;
}

static gboolean
has_share (PsSummaryRow *self)
{
  return self->subject != PS_SUBJECT_FACT && self->subject != PS_SUBJECT_EVENT;
}

void
ps_summary_row_narrow (PsSummaryRow *self, PsQuerySpec *spec)
{
  PsFilterKind kind = self->subject == PS_SUBJECT_BINARY ? PS_FILTER_DSO
                      : self->subject == PS_SUBJECT_FILE ? PS_FILTER_FILE
                                                         : PS_FILTER_CGROUP;
  g_auto (GStrv) labels = NULL;

  switch (self->subject)
    {
    case PS_SUBJECT_BINARY:
    case PS_SUBJECT_CGROUP:
    case PS_SUBJECT_FILE:
      ps_query_spec_remove_filters (spec, kind);
      ps_query_spec_add_text (spec, kind, self->key, FALSE);
      break;
    case PS_SUBJECT_LABELS:
      labels = g_strsplit (self->key, "\n", -1);
      ps_query_spec_remove_filters (spec, PS_FILTER_LABEL);
      for (char **label = labels; *label != NULL; label++)
        ps_query_spec_add_text (spec, PS_FILTER_LABEL, *label, FALSE);
      break;
    case PS_SUBJECT_PROCESS:
      ps_query_spec_remove_filters (spec, PS_FILTER_PID);
      ps_query_spec_add_number (spec, PS_FILTER_PID, (gint32) self->id);
      break;
    case PS_SUBJECT_THREAD:
      ps_query_spec_remove_filters (spec, PS_FILTER_TID);
      ps_query_spec_add_number (spec, PS_FILTER_TID, (gint32) self->id);
      break;
    case PS_SUBJECT_EVENT:
      ps_query_spec_set_event (spec, self->key);
      spec->by_weight = FALSE;
      break;
    default:
      break;
    }
}

static void
ps_summary_row_finalize (GObject *object)
{
  PsSummaryRow *self = PS_SUMMARY_ROW (object);

  g_free (self->key);
  g_free (self->name);
  g_free (self->detail);
  g_free (self->value);
  g_free (self->tooltip);
  g_free (self->label);

  G_OBJECT_CLASS (ps_summary_row_parent_class)->finalize (object);
}

static void
ps_summary_row_class_init (PsSummaryRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_summary_row_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "name", G_TYPE_STRING, get_name }, { "detail", G_TYPE_STRING, get_detail },
      { "value", G_TYPE_STRING, get_value }, { "tooltip", G_TYPE_STRING, get_tooltip },
      { "label", G_TYPE_STRING, ps_summary_row_get_label }, { "share", G_TYPE_DOUBLE, get_share },
      { "has-share", G_TYPE_BOOLEAN, has_share });
}

static void
ps_summary_row_init (PsSummaryRow *self)
{
}
