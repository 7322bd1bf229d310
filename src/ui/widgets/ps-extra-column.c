#include "ps-extra-column.h"

typedef struct
{
  char *title;
} PsExtraColumnPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (PsExtraColumn, ps_extra_column, G_TYPE_OBJECT)

static void
ps_extra_column_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, ps_extra_column_get_title (PS_EXTRA_COLUMN (object)));
}

static void
ps_extra_column_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  PsExtraColumnPrivate *priv = ps_extra_column_get_instance_private (PS_EXTRA_COLUMN (object));

  priv->title = g_value_dup_string (value);
}

static void
ps_extra_column_finalize (GObject *object)
{
  PsExtraColumnPrivate *priv = ps_extra_column_get_instance_private (PS_EXTRA_COLUMN (object));

  g_free (priv->title);

  G_OBJECT_CLASS (ps_extra_column_parent_class)->finalize (object);
}

static void
ps_extra_column_class_init (PsExtraColumnClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ps_extra_column_get_property;
  object_class->set_property = ps_extra_column_set_property;
  object_class->finalize = ps_extra_column_finalize;

  g_object_class_install_property (
      object_class, 1,
      g_param_spec_string ("title", NULL, NULL, "",
                           G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
}

static void
ps_extra_column_init (PsExtraColumn *self)
{
}

const char *
ps_extra_column_get_title (PsExtraColumn *self)
{
  return ((PsExtraColumnPrivate *) ps_extra_column_get_instance_private (self))->title;
}
