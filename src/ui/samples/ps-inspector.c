#include "config.h"

#include "ps-inspector.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-part-view.h"
#include "ps-properties.h"

static const struct
{
  const char *title, *bytes_title;
} parts[PS_N_PARTS] = {
  [PS_PART_STACK] = { N_ ("Stack") },
  [PS_PART_PAYLOAD] = { N_ ("Payload"), N_ ("Payload Bytes") },
  [PS_PART_BRANCHES] = { N_ ("Branches") },
  [PS_PART_REGISTERS] = { N_ ("Registers"), N_ ("Stack Copy") },
  [PS_PART_RECORD] = { NC_ ("noun", "Record"), N_ ("Record Bytes") },
};

struct _PsInspector
{
  AdwBin parent_instance;

  GtkStack *states, *tabs;
  GtkWidget *switcher;
  GtkWidget *type_buttons, *clear_button;
  GtkWidget *views[PS_N_PARTS];

  PsSample *sample;
  PsPartKind preferred;
  gboolean switching; /* the tab changes, and not by the user's choice */
};

G_DEFINE_FINAL_TYPE (PsInspector, ps_inspector, ADW_TYPE_BIN)

static void
on_tab_changed (PsInspector *self)
{
  for (PsPartKind i = 0; i < PS_N_PARTS && !self->switching; i++)
    if (self->views[i] == gtk_stack_get_visible_child (self->tabs))
      self->preferred = i;
}

static PsSample *
get_sample (PsInspector *self)
{
  return self->sample;
}

static void
sync_tabs (PsInspector *self)
{
  PsPartKind shown =
      ps_sample_has_part (self->sample, self->preferred) ? self->preferred : PS_PART_STACK;
  guint n_parts = 0;

  self->switching = TRUE;
  gtk_stack_page_set_visible (gtk_stack_get_page (self->tabs, self->views[shown]), TRUE);
  gtk_stack_set_visible_child (self->tabs, self->views[shown]);
  for (PsPartKind i = 0; i < PS_N_PARTS; i++)
    {
      gboolean has_part = ps_sample_has_part (self->sample, i);

      gtk_stack_page_set_visible (gtk_stack_get_page (self->tabs, self->views[i]), has_part);
      n_parts += has_part != FALSE;
    }
  gtk_widget_set_visible (self->switcher, n_parts > 1);
  self->switching = FALSE;
}

static void
ps_inspector_dispose (GObject *object)
{
  PS_INSPECTOR (object)->switching = TRUE;

  G_OBJECT_CLASS (ps_inspector_parent_class)->dispose (object);
}

static void
ps_inspector_finalize (GObject *object)
{
  g_clear_object (&PS_INSPECTOR (object)->sample);

  G_OBJECT_CLASS (ps_inspector_parent_class)->finalize (object);
}

static void
ps_inspector_class_init (PsInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_inspector_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_inspector_finalize;

  PS_INSTALL_PROPERTIES (klass, { "sample", PS_TYPE_SAMPLE, get_sample, ps_inspector_set_sample });

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/samples/ps-inspector.ui");
  gtk_widget_class_bind_template_child (widget_class, PsInspector, states);
  gtk_widget_class_bind_template_child (widget_class, PsInspector, tabs);
  gtk_widget_class_bind_template_child (widget_class, PsInspector, switcher);
  gtk_widget_class_bind_template_child (widget_class, PsInspector, type_buttons);
  gtk_widget_class_bind_template_child (widget_class, PsInspector, clear_button);
  gtk_widget_class_bind_template_callback (widget_class, on_tab_changed);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
ps_inspector_init (PsInspector *self)
{
  self->switching = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));

  for (PsPartKind i = 0; i < PS_N_PARTS; i++)
    {
      const char *title =
          i == PS_PART_RECORD ? g_dpgettext2 (NULL, "noun", parts[i].title) : _ (parts[i].title);

      self->views[i] = ps_part_view_new (
          i, title, parts[i].bytes_title != NULL ? _ (parts[i].bytes_title) : NULL);
      gtk_stack_add_titled (self->tabs, self->views[i], NULL, title);
    }

  ps_part_view_add_tools (PS_PART_VIEW (self->views[PS_PART_PAYLOAD]), self->type_buttons);
  self->switching = FALSE;
}

void
ps_inspector_set_sample (PsInspector *self, PsSample *sample)
{
  if (!g_set_object (&self->sample, sample))
    return;

  for (PsPartKind i = 0; i < PS_N_PARTS; i++)
    ps_part_view_set_sample (PS_PART_VIEW (self->views[i]), sample);
  if (sample != NULL)
    sync_tabs (self);
  gtk_stack_set_visible_child_name (self->states, sample != NULL ? "sample" : "empty");
  g_object_notify (G_OBJECT (self), "sample");
}

void
ps_inspector_set_typed (PsInspector *self, gboolean typed)
{
  gtk_widget_set_visible (self->clear_button, typed);
}

void
ps_inspector_prefer (PsInspector *self, PsPartKind part)
{
  self->preferred = part;
  if (self->sample != NULL)
    sync_tabs (self);
}
