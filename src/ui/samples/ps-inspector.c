#include "config.h"

#include "ps-inspector.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-part-view.h"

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
  GtkLabel *title, *subtitle;
  GtkWidget *type_buttons, *clear_button;
  GtkWidget *views[PS_N_PARTS];

  PsSampleDetails *details;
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

static gboolean
has_part (PsInspector *self, PsPartKind kind)
{
  return self->details->parts[kind].lines->len > 0 || self->details->parts[kind].bytes != NULL ||
         kind == PS_PART_STACK;
}

static void
sync_tabs (PsInspector *self)
{
  PsPartKind shown = has_part (self, self->preferred) ? self->preferred : PS_PART_STACK;

  self->switching = TRUE;
  gtk_stack_page_set_visible (gtk_stack_get_page (self->tabs, self->views[shown]), TRUE);
  gtk_stack_set_visible_child (self->tabs, self->views[shown]);
  for (PsPartKind i = 0; i < PS_N_PARTS; i++)
    gtk_stack_page_set_visible (gtk_stack_get_page (self->tabs, self->views[i]),
                                has_part (self, i));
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
  g_clear_pointer (&PS_INSPECTOR (object)->details, ps_sample_details_free);

  G_OBJECT_CLASS (ps_inspector_parent_class)->finalize (object);
}

static void
ps_inspector_class_init (PsInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_inspector_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_inspector_finalize;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/samples/ps-inspector.ui");
  gtk_widget_class_bind_template_child (widget_class, PsInspector, states);
  gtk_widget_class_bind_template_child (widget_class, PsInspector, tabs);
  gtk_widget_class_bind_template_child (widget_class, PsInspector, title);
  gtk_widget_class_bind_template_child (widget_class, PsInspector, subtitle);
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

      self->views[i] =
          ps_part_view_new (title, parts[i].bytes_title != NULL ? _ (parts[i].bytes_title) : NULL);
      gtk_stack_add_titled (self->tabs, self->views[i], NULL, title);
    }

  ps_part_view_add_tools (PS_PART_VIEW (self->views[PS_PART_PAYLOAD]), self->type_buttons);
  self->switching = FALSE;
}

void
ps_inspector_set_details (PsInspector *self, PsSampleDetails *details)
{
  G_GNUC_UNUSED g_autoptr (PsSampleDetails) old = self->details;

  self->details = details;
  for (PsPartKind i = 0; i < PS_N_PARTS; i++)
    ps_part_view_set_part (PS_PART_VIEW (self->views[i]),
                           details != NULL ? &details->parts[i] : NULL,
                           details != NULL && details->big_endian);

  if (details != NULL)
    {
      gtk_label_set_text (self->title, details->title);
      gtk_label_set_text (self->subtitle, details->subtitle);
      gtk_widget_set_visible (self->type_buttons, details->takes_type);
      sync_tabs (self);
    }
  gtk_stack_set_visible_child_name (self->states, details != NULL ? "sample" : "empty");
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
  if (self->details != NULL)
    sync_tabs (self);
}
