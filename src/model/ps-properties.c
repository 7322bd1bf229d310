#include "ps-properties.h"

#define PROPERTY g_quark_from_static_string ("ps-property")
#define VALUES g_quark_from_static_string ("ps-property-values")

#define GET(type) ((type (*) (gpointer)) property->get) (object)
#define SET(type, value) ((void (*) (gpointer, type)) property->set) (object, value)

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const PsProperty *property = g_param_spec_get_qdata (pspec, PROPERTY);

  if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, GET (gboolean));
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, GET (guint));
  else if (G_VALUE_HOLDS_UINT64 (value))
    g_value_set_uint64 (value, GET (guint64));
  else if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, GET (double));
  else if (G_VALUE_HOLDS_BOXED (value))
    g_value_set_boxed (value, GET (gpointer));
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_take_string (value, property->dups ? GET (char *) : g_strdup (GET (char *)));
  else
    (property->dups ? g_value_take_object : g_value_set_object) (value, GET (gpointer));
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  const PsProperty *property = g_param_spec_get_qdata (pspec, PROPERTY);

  if (G_VALUE_HOLDS_BOOLEAN (value))
    SET (gboolean, g_value_get_boolean (value));
  else if (G_VALUE_HOLDS_UINT (value))
    SET (guint, g_value_get_uint (value));
  else if (G_VALUE_HOLDS_UINT64 (value))
    SET (guint64, g_value_get_uint64 (value));
  else if (G_VALUE_HOLDS_DOUBLE (value))
    SET (double, g_value_get_double (value));
  else
    SET (gpointer, g_value_peek_pointer (value));
}

static GParamSpec *
new_pspec (const PsProperty *property)
{
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS | G_PARAM_EXPLICIT_NOTIFY |
                      (property->set != NULL ? G_PARAM_WRITABLE : 0) |
                      (property->construct_only ? G_PARAM_CONSTRUCT_ONLY : 0);
  const char *name = property->name;

  switch (G_TYPE_FUNDAMENTAL (property->type))
    {
    case G_TYPE_BOOLEAN:
      return g_param_spec_boolean (name, NULL, NULL, FALSE, flags);
    case G_TYPE_UINT:
      return g_param_spec_uint (name, NULL, NULL, 0, G_MAXUINT, 0, flags);
    case G_TYPE_UINT64:
      return g_param_spec_uint64 (name, NULL, NULL, 0, G_MAXUINT64, 0, flags);
    case G_TYPE_DOUBLE:
      return g_param_spec_double (name, NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0, flags);
    case G_TYPE_STRING:
      return g_param_spec_string (name, NULL, NULL, NULL, flags);
    case G_TYPE_BOXED:
      return g_param_spec_boxed (name, NULL, NULL, property->type, flags);
    default:
      return g_param_spec_object (name, NULL, NULL, property->type, flags);
    }
}

void
ps_install_properties (gpointer klass, const PsProperty *properties)
{
  G_OBJECT_CLASS (klass)->get_property = get_property;
  G_OBJECT_CLASS (klass)->set_property = set_property;

  for (guint i = 0; properties[i].name != NULL; i++)
    {
      GParamSpec *pspec = new_pspec (&properties[i]);

      g_param_spec_set_qdata_full (pspec, PROPERTY, g_memdup2 (&properties[i], sizeof *properties),
                                   g_free);
      g_object_class_install_property (klass, i + 1, pspec);
    }
}

void
ps_notify_changes (gpointer object)
{
  guint n;
  g_autofree GParamSpec **pspecs = g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &n);
  GArray *values = g_object_get_qdata (object, VALUES);

  if (values == NULL)
    {
      values = g_array_new (FALSE, TRUE, sizeof (GValue));
      g_array_set_size (values, n);
      g_array_set_clear_func (values, (GDestroyNotify) g_value_unset);
      g_object_set_qdata_full (object, VALUES, values, (GDestroyNotify) g_array_unref);
    }

  g_object_freeze_notify (object);
  for (guint i = 0; i < n; i++)
    {
      const PsProperty *property = g_param_spec_get_qdata (pspecs[i], PROPERTY);
      GValue *last = &g_array_index (values, GValue, i), now = G_VALUE_INIT;

      if (property == NULL || property->by_hand)
        continue;

      get_property (object, 0, g_value_init (&now, pspecs[i]->value_type), pspecs[i]);
      if (!G_IS_VALUE (last) || g_param_values_cmp (pspecs[i], last, &now) != 0)
        g_object_notify_by_pspec (object, pspecs[i]);
      g_value_unset (last);
      *last = now;
    }
  g_object_thaw_notify (object);
}
